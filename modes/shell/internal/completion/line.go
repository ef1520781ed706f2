// Package completion splits a command that is being typed, and finds what may complete it without a shell.
package completion

import (
	"strings"
)

// special is what needs a backslash in a word, in any of the shells.
const special = " \t\\'\"`$&|;<>()[]{}*?!#"

// Line is the simple command that ends at the cursor.
type Line struct {
	Start, WordStart int
	Words            []string // unquoted; the last is being completed, and may be empty
}

// Word is the one being completed.
func (l Line) Word() string { return l.Words[len(l.Words)-1] }

// SplitLine finds the last command of text, which may end inside a quote.
func SplitLine(text string) Line {
	var (
		l       Line
		word    []byte
		inQuote byte
	)
	for at := 0; at < len(text); at++ {
		switch c := text[at]; {
		case c == inQuote:
			inQuote = 0
		case c == '\\' && inQuote != '\'' && at+1 < len(text):
			at++
			word = append(word, text[at])
		case inQuote != 0:
			word = append(word, c)
		case c == '\'' || c == '"':
			inQuote = c
		case strings.IndexByte(";|&(`\n", c) >= 0:
			l = Line{Start: at + 1, WordStart: at + 1}
			word = nil
		case strings.IndexByte(" \t<>", c) >= 0:
			if name, _, assigns := strings.Cut(string(word), "="); assigns && len(l.Words) == 0 && !strings.Contains(name, "/") {
				l.Start = at + 1
			} else if at > l.WordStart {
				l.Words = append(l.Words, string(word))
			}
			l.WordStart = at + 1
			word = nil
		default:
			word = append(word, c)
		}
	}
	l.Words = append(l.Words, string(word))
	return l
}

// Quote makes text one word in bash, zsh and fish alike.
func Quote(text string) string {
	var word strings.Builder
	for _, c := range []byte(text) {
		switch {
		case c == '\n':
			word.WriteString("'\n'")
		case strings.IndexByte(special, c) >= 0:
			word.Write([]byte{'\\', c})
		default:
			word.WriteByte(c)
		}
	}
	return word.String()
}
