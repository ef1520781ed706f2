package code

import (
	"strconv"
	"strings"
)

// stringEnd returns the quote that opens text, and the offset after the one that closes it.
// That is -1 for a string that is still open, at the end of the text or of its only line.
func stringEnd(text string) (quote string, end int) {
	quote = text[:1]
	if strings.HasPrefix(text, quote+quote+quote) {
		quote = text[:3]
	}
	for i := len(quote); i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case strings.HasPrefix(text[i:], quote):
			return quote, i + len(quote)
		case text[i] == '\n' && len(quote) == 1:
			return quote, -1
		}
	}
	return quote, -1
}

// noteText returns the value of a cell that is one string and nothing else.
func noteText(cell string) (string, bool) {
	literal := strings.TrimSpace(cell)
	raw := strings.HasPrefix(literal, "r") || strings.HasPrefix(literal, "R")
	if raw {
		literal = literal[1:]
	}
	if literal == "" || literal[0] != '"' && literal[0] != '\'' {
		return "", false
	}
	quote, end := stringEnd(literal)
	if end != len(literal) {
		return "", false
	}
	text := literal[len(quote) : end-len(quote)]
	if !raw {
		text = unescape(text)
	}
	text = dedent(text)
	return text, text != ""
}

// unescape leaves an escape that it does not know as it is, as Python does.
func unescape(text string) string {
	var value strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		value.WriteString(before)
		if !found || after == "" {
			return value.String()
		}
		r, _, rest, err := strconv.UnquoteChar(text[len(before):], after[0])
		switch {
		case after[0] == '\n':
			text = after[1:]
		case err != nil:
			value.WriteByte('\\')
			text = after
		default:
			value.WriteRune(r)
			text = rest
		}
	}
}

// dedent removes the margin of the lines after the first, which markdown would take for code.
func dedent(text string) string {
	lines := strings.Split(text, "\n")
	margin := len(text)
	for _, line := range lines[1:] {
		if strings.TrimSpace(line) != "" {
			margin = min(margin, len(indentOf(line)))
		}
	}
	// Under a first line with text, a small margin is a nested list's.
	if strings.TrimSpace(lines[0]) == "" {
		for i, line := range lines {
			lines[i] = line[min(margin, len(indentOf(line))):]
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// scan reports whether code ends inside brackets or a long string, and its last character outside
// strings and comments.
func scan(code string) (open bool, last byte) {
	depth := 0
	for i := 0; i < len(code); i++ {
		switch c := code[i]; c {
		case ' ', '\t', '\r', '\n':
			continue
		case '#':
			i += lineLength(code[i:])
			continue
		case '"', '\'':
			quote, end := stringEnd(code[i:])
			if end < 0 && len(quote) == 3 {
				return true, c
			}
			last = c
			if end < 0 {
				end = lineLength(code[i:]) // a syntax error, for the kernel to report
			}
			i += end - 1
			continue
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		}
		last = code[i]
	}
	return depth > 0, last
}

func lineLength(text string) int {
	line, _, _ := strings.Cut(text, "\n")
	return len(line)
}

// guessReady is Ready without a kernel. It follows IPython's rules for Python.
func guessReady(code, language string) (whole bool, indent string) {
	line := code[strings.LastIndexByte(code, '\n')+1:]
	indent = indentOf(line)
	open, last := scan(code)
	blank := strings.TrimSpace(line) == ""
	switch {
	case language != "python":
		return !open, indent
	case strings.HasPrefix(code, "%%"):
		return blank, indent
	case code == line && (strings.HasPrefix(code, "%") || strings.HasPrefix(code, "!")):
		return last != '\\', indent
	case open || last == '\\' && !blank:
		return false, indent
	case last == ':' && !blank:
		return false, indent + "    "
	}
	inBlock := indent != "" && code != line && !strings.ContainsAny(line[len(indent):min(len(indent)+1, len(line))], ")]}")
	return blank || !inBlock && !strings.HasPrefix(line, "@"), indent
}
