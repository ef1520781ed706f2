package redact

import (
	"iter"
	"strings"
)

// mixed reports whether text has both letters and digits, as generated secrets do.
func mixed(text string) bool {
	classes := classesOf(text)
	return classes&digit != 0 && classes&letter != 0
}

type class uint8

const (
	lower class = 1 << iota
	upper
	digit
	joiner // _ and -
	dot
	space
	other

	letter       = lower | upper
	alphanumeric = letter | digit
	word         = alphanumeric | joiner | dot
)

var classOf = func() (table [256]class) {
	for c := range table {
		switch {
		case c >= 'a' && c <= 'z':
			table[c] = lower
		case c >= 'A' && c <= 'Z':
			table[c] = upper
		case c >= '0' && c <= '9':
			table[c] = digit
		case c == '_' || c == '-':
			table[c] = joiner
		case c == '.':
			table[c] = dot
		case c <= ' ':
			table[c] = space
		default:
			table[c] = other
		}
	}
	return table
}()

func classesOf(text string) (classes class) {
	for i := range len(text) {
		classes |= classOf[text[i]]
	}
	return classes
}

// skip returns the end of the run of these classes that starts at i.
func skip(text string, i int, classes class) int {
	for i < len(text) && classOf[text[i]]&classes != 0 {
		i++
	}
	return i
}

// skipBack returns the start of the run of these classes that ends at i.
func skipBack(text string, i int, classes class) int {
	for i > 0 && classOf[text[i-1]]&classes != 0 {
		i--
	}
	return i
}

// skipAny returns the end of the run of these bytes that starts at i, within the reach of a name.
func skipAny(text string, i int, set string) int {
	end := min(len(text), i+longestName)
	for i < end && strings.IndexByte(set, text[i]) >= 0 {
		i++
	}
	return i
}

// byteAt is zero outside the text.
func byteAt(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

func isQuote(c byte) bool { return c == '"' || c == '\'' || c == '`' }

// longestLine bounds the look around a position.
const longestLine = 1000

// lineStart is where the line with position i begins, or as far back as is looked.
func lineStart(text string, i int) int {
	from := max(0, i-longestLine)
	return from + strings.LastIndexByte(text[from:i], '\n') + 1
}

// lineEnd is where the line with position i ends, before any CR, or as far ahead as is looked.
func lineEnd(text string, i int) int {
	line, _, _ := strings.Cut(text[i:min(len(text), i+longestLine)], "\n")
	return i + len(strings.TrimRight(line, "\r"))
}

// occurrences yields each position at which sign begins.
func occurrences(text, sign string) iter.Seq[int] {
	// A search is quickest for a rare first byte, so it leaves out a leading blank.
	rare := strings.TrimPrefix(sign, " ")
	return func(yield func(int) bool) {
		for at := 0; ; at += len(rare) {
			i := strings.Index(text[at:], rare)
			if i < 0 {
				return
			}
			at += i
			if end := at + len(rare); strings.HasSuffix(text[:end], sign) && !yield(end-len(sign)) {
				return
			}
		}
	}
}
