package redact

import (
	"slices"
	"strings"
)

// insertedColumn reads INSERT INTO t (a, password) VALUES ('x', '…'), ('y', '…').
func insertedColumn(m mention, lineStart int) (cells []cell, end int) {
	text := m.text
	open := strings.LastIndexByte(text[lineStart:m.start], '(')
	length := strings.IndexByte(text[m.end:lineEnd(text, m.end)], ')')
	if open < 0 || length < 0 {
		return nil, 0
	}
	at := skipAny(text, m.end+length+1, blanks+"\r\n")
	if !strings.EqualFold(text[at:skip(text, at, letter)], "values") {
		return nil, 0
	}
	place := strings.Count(text[lineStart+open:m.start], ",")
	column, depth := 0, 0
	for at += len("values"); at < len(text); at++ {
		switch c := text[at]; {
		case c == '\'' || c == '"':
			closing := quoteEnd(text, at+1, c)
			if column == place {
				cells = append(cells, cell{text[at+1 : closing], at + 1})
			}
			at = closing
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == ',' && depth == 1:
			column++
		case c == ',' && depth == 0:
			column = 0
		case c == ';' || depth <= 0 && c > ' ':
			return cells, at
		}
	}
	return cells, len(text)
}

// copiedColumn reads the rows of a dump, after COPY t (a, password) FROM stdin;
func copiedColumn(m mention, start, end int) (cells []cell, rowsEnd int) {
	text := m.text
	if !strings.HasPrefix(text[start:end], "COPY ") || !strings.HasSuffix(text[start:end], "FROM stdin;") {
		return nil, 0
	}
	place := strings.Count(text[start:m.start], ",")
	for {
		start = skipAny(text, end, "\r") + 1
		if byteAt(text, start-1) != '\n' {
			return cells, end
		}
		end = lineEnd(text, start)
		row := split(text, start, end, "\t")
		if place >= len(row) || row[0].text == `\.` || row[0].text == "COPY" || strings.HasSuffix(text[start:end], "FROM stdin;") {
			return cells, start
		}
		cells = append(cells, row[place])
	}
}

// htmlColumn reads the rows after <th>password</th>, up to the next head of that name.
func htmlColumn(m mention) (cells []cell, end int) {
	text := m.text
	if !strings.HasPrefix(text[m.end:], "</th>") {
		return nil, 0
	}
	head := text[max(0, m.start-longestValue):m.start]
	head = head[max(0, strings.LastIndex(head, "<tr")):]
	place := strings.Count(head, "</th>") + strings.Count(head, "</td>")
	column := place
	for at := range occurrences(text[m.end:], "</t") {
		at += m.end
		start := m.end + strings.LastIndexByte(text[m.end:at], '>') + 1
		switch tag := byteAt(text, at+len("</t")); {
		case tag == 'a' || text[start:at] == m.name():
			return cells, start - 1
		case tag == 'r':
			column = 0
		case byteAt(text, at+len("</td")) == '>':
			if tag == 'd' && column == place {
				cells = append(cells, cell{text[start:at], start})
			}
			column++
		}
	}
	return cells, len(text)
}

// listedColumn reads rows that are lists, after a list of names: [("user", "password"), ("ann", "…")].
func listedColumn(m mention) (cells []cell, end int) {
	const mostBetween = len(`], "values": [[`)
	text := m.text
	if !isQuote(byteAt(text, m.start-1)) || byteAt(text, m.end) != text[m.start-1] {
		return nil, 0
	}
	start := lineStart(text, m.start)
	head, end := listItems(text, start+strings.LastIndexAny(text[start:m.start], "[(")+1)
	place := slices.IndexFunc(head, func(c cell) bool { return c.start == m.start })
	for place >= 0 && len(head) > 1 {
		from := skipAny(text, end, "]), \r\n")
		open := strings.IndexAny(text[from:min(len(text), from+mostBetween)], "[(")
		if open < 0 {
			break
		}
		row, rowEnd := listItems(text, skipAny(text, from+open, "[( \r\n"))
		if len(row) != len(head) {
			break
		}
		cells = append(cells, row[place])
		end = rowEnd
	}
	return cells, end
}

// listItems reads strings and plain words up to a closing bracket. Anything else makes it no list.
func listItems(text string, at int) (items []cell, end int) {
	for limit := at + longestLine; at < limit; at++ {
		at = skipAny(text, at, blanks)
		item := cell{start: at}
		if quote := byteAt(text, at); isQuote(quote) {
			closing := quoteEnd(text[:min(len(text), at+longestLine)], at+1, quote)
			item = cell{text[at+1 : closing], at + 1}
			at = closing + 1
		} else {
			at = skip(text, at, word)
		}
		items = append(items, item)
		if c := byteAt(text, at); c == ']' || c == ')' {
			return items, at
		} else if c != ',' {
			break
		}
	}
	return nil, at
}
