package redact

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// cell is a field of a row, without its padding and quotes.
type cell struct {
	text  string
	start int // in the whole text
}

// tables finds the cells under a secret's name. It remembers the last table, so that no row is read as a head.
type tables struct {
	headEnd, end int
	// The last head that was tried, so that the same line is not tried again within its own rows.
	lastHead           string
	lastPlace, lastEnd int
}

// column lists the secrets in the column that a mention heads, if it heads one.
func (t *tables) column(m mention) []Match {
	text := m.text
	before, after := byteAt(text, m.start-1), byteAt(text, m.end)
	if m.secrecy == someKey && (m.name() == "KEY" || !m.isVariable()) || m.start > t.headEnd && m.start < t.end {
		return nil
	}
	if cells, rowsEnd := listedColumn(m); cells != nil {
		t.headEnd, t.end = m.end, rowsEnd
		return secretCells(m, cells)
	}
	if !bordersCell(before) || !bordersCell(after) {
		return nil
	}
	if cells := seriesAbove(m); cells != nil {
		return secretCells(m, cells)
	}
	start, end := lineStart(text, m.start), lineEnd(text, m.end)
	if end-start >= longestLine || text[start:end] == t.lastHead && m.start-start == t.lastPlace && m.start < t.lastEnd {
		return nil
	}
	cells, rowsEnd := insertedColumn(m, start)
	if cells == nil {
		cells, rowsEnd = copiedColumn(m, start, end)
	}
	if cells == nil {
		cells, rowsEnd = htmlColumn(m)
	}
	if cells == nil {
		if byteAt(text, start-1) > '\n' || byteAt(text, end) > '\r' || !mayBeHead(text[start:end]) {
			return nil
		}
		cells, rowsEnd = printedColumn(m, start, end)
	}
	matches := secretCells(m, cells)
	t.lastHead = text[start:end]
	t.lastPlace = m.start - start
	t.lastEnd = rowsEnd
	if matches != nil {
		t.headEnd, t.end = end, rowsEnd
	}
	return matches
}

func bordersCell(c byte) bool {
	return c <= ' ' || c >= 0x80 || strings.IndexByte("|,;\"`()<>", c) >= 0
}

// mayBeHead is false for a line of code.
func mayBeHead(line string) bool {
	isCall := strings.Contains(line, "(") && !strings.Contains(line, " (")
	return !isCall && !strings.ContainsAny(line, "={'") && !strings.HasSuffix(line, ",") && !strings.HasSuffix(line, ";")
}

func (m mention) inCell(c cell) value {
	return value{text: c.text, name: m.name(), start: c.start, secrecy: max(m.secrecy, credential), place: beside, quoted: true}
}

func (m mention) isEvident(c cell) bool {
	return m.inCell(c).isSecret() && !isExpression(c.text) && !strings.ContainsAny(c.text, quotes) && !strings.HasSuffix(c.text, ",")
}

// secretCells judges a column as a whole: where many cells are secrets, a plain word among them is a weak password.
func secretCells(m mention, cells []cell) (matches []Match) {
	evident := 0
	for _, c := range cells {
		v := m.inCell(c)
		isEvident := m.isEvident(c)
		if isEvident {
			evident++
		}
		if isEvident || len(c.text) >= Shortest && !isSetting(c.text) && !isReference(c.text) && classesOf(c.text)&space == 0 {
			match := v.match()
			match.Why = "in the column " + m.name()
			matches = append(matches, match)
		}
	}
	if evident == 0 || evident*3 < len(matches) {
		return nil
	}
	return matches
}

// printedColumn reads the rows under a head, up to the first line that does not fit.
func printedColumn(m mention, start, end int) (cells []cell, rowsEnd int) {
	const patience = 12 // rows without a secret, before the first one
	text := m.text
	separator := separatorOf(text[start:end])
	head := split(text, start, end, separator)
	place := slices.IndexFunc(head, func(c cell) bool { return c.start <= m.start && m.start < c.start+len(c.text) })
	if place < 0 || !isHeadOf(head[place].text, m) || separator == "" && !isAlignedHead(text[start:end], head) {
		return nil, 0
	}
	if len(head) == 1 && (m.name() == "pass" || separator != "" && strings.Contains(",;", separator)) {
		return nil, 0
	}
	left := utf8.RuneCountInString(text[start:head[place].start])
	right := left + len(head[place].text)
	found := false
	for rows := 0; found || rows < patience; rows++ {
		start = skipAny(text, end, "\r") + 1
		if byteAt(text, start-1) != '\n' {
			break
		}
		end = lineEnd(text, start)
		line := text[start:end]
		if strings.TrimSpace(line) == "" || separator != "" && classesOf(line)&alphanumeric != 0 && !strings.Contains(line, rowSeparator(separator)) {
			break
		}
		row := split(text, start, end, rowSeparator(separator))
		if len(head) == 1 && len(row) > 2 {
			break
		}
		c, ok := cellAt(text, row, place, len(head))
		if separator == "" {
			c, ok = cellUnder(text, start, row, left, right)
		}
		if !ok && separator == "" && len(row) == len(head) {
			c, ok = row[place], true
		}
		if ok && classesOf(c.text)&alphanumeric != 0 {
			cells = append(cells, c)
			found = found || m.isEvident(c)
		}
	}
	return cells, end
}

// isHeadOf reports whether a cell is little more than the name, or a few words that end in it.
func isHeadOf(head string, m mention) bool {
	const mostWords = 3
	return len(head) <= 2*len(m.name()) || strings.HasSuffix(head, " "+m.name()) && len(strings.Fields(head)) <= mostWords
}

// seriesAbove reads the rows of a pandas Series, whose name is in its last line.
func seriesAbove(m mention) (cells []cell) {
	text := m.text
	start := m.start - len("Name: ")
	if start < 1 || text[start-1:m.start] != "\nName: " || byteAt(text, m.end) != ',' {
		return nil
	}
	for start > 0 && text[start-1] == '\n' {
		start = lineStart(text, start-1)
		line := text[start:lineEnd(text, start)]
		gap := strings.LastIndex(line, "   ")
		if gap < 0 || strings.HasPrefix(line, "Name: ") {
			break
		}
		cells = append(cells, cell{line[gap+3:], start + gap + 3})
	}
	return cells
}

// separatorOf is what stands between a head's names. It is empty where they are lined up with blanks.
func separatorOf(head string) string {
	for _, separator := range []string{"┆", "┃", "│", "|", "\t", ",", ";"} {
		if strings.Contains(head, separator) {
			return separator
		}
	}
	return ""
}

// rowSeparator allows for a head that is drawn with heavier lines than its rows.
func rowSeparator(ofHead string) string { return strings.ReplaceAll(ofHead, "┃", "│") }

// isAlignedHead tells names that are lined up from a sentence.
func isAlignedHead(line string, head []cell) bool {
	return !strings.ContainsAny(line, "(:#*`") && (len(head) <= 4 || strings.Contains(strings.TrimSpace(line), "  "))
}

// split cuts a line into cells. A separator within double quotes does not count.
func split(text string, start, end int, separator string) (cells []cell) {
	for at := start; at < end; {
		at = min(end, skipAny(text, at, " "))
		length := 0
		if byteAt(text, at) == '"' && separator != "" {
			length = max(0, strings.Index(text[at+1:max(end, at+1)], `"`+separator)+1)
		}
		next := separator
		if next == "" {
			next = " "
		}
		rest, _, _ := strings.Cut(text[at+length:end], next)
		field := text[at : at+length+len(rest)]
		content := strings.Trim(field, " \"│")
		if content != "" || separator != "" {
			cells = append(cells, cell{content, at + strings.Index(field, content)})
		}
		at += len(field) + len(next)
	}
	return cells
}

// cellAt takes the cell at a place. Surplus cells are parts of a password that holds the separator.
func cellAt(text string, row []cell, place, columns int) (cell, bool) {
	if place >= len(row) {
		return cell{}, false
	}
	first, last := row[place], row[place+max(0, len(row)-columns)]
	joined := text[first.start : last.start+len(last.text)]
	if classesOf(joined)&space != 0 {
		return first, true
	}
	return cell{joined, first.start}, true
}

// cellUnder takes the cell that is lined up with a name, on the left or the right.
func cellUnder(text string, lineStart int, row []cell, left, right int) (cell, bool) {
	column, counted := 0, lineStart
	for _, c := range row {
		column += utf8.RuneCountInString(text[counted:c.start])
		counted = c.start
		if column < right && column+utf8.RuneCountInString(c.text) > left {
			return c, true
		}
	}
	return cell{}, false
}
