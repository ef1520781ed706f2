package vi

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"workbench/ui/field"
	"workbench/ui/render"
)

// text is the field's text. A place in it is an offset in bytes, and the end of each line is a place too.
type text string

// span is text[start:end]. With lines set it is whole lines, without the last one's newline.
type span struct {
	start, end int
	lines      bool
}

func (t text) next(at int) int {
	if at >= len(t) {
		return len(t)
	}
	size, _ := render.Next(string(t[at:]))
	return at + size
}

func (t text) previous(at int) int { return field.CharacterBefore(string(t), at) }

func (t text) lineStart(at int) int { return strings.LastIndexByte(string(t[:at]), '\n') + 1 }

func (t text) lineEnd(at int) int {
	line, _, _ := strings.Cut(string(t[at:]), "\n")
	return at + len(line)
}

func (t text) startsLine(at int) bool  { return at == 0 || t[at-1] == '\n' }
func (t text) endsLine(at int) bool    { return at == len(t) || t[at] == '\n' }
func (t text) onEmptyLine(at int) bool { return t.startsLine(at) && t.endsLine(at) }
func (t text) isBlank(at int) bool     { return at < len(t) && (t[at] == ' ' || t[at] == '\t') }

func (t text) afterBlanks(at int) int {
	return len(t) - len(strings.TrimLeft(string(t[at:]), " \t"))
}

func (t text) beforeBlanks(at int) int { return len(strings.TrimRight(string(t[:at]), " \t")) }

// indentEnd is where a line's text begins.
func (t text) indentEnd(at int) int { return t.afterBlanks(t.lineStart(at)) }

// onCharacter moves back from the end of a line, where normal mode cannot stand.
func (t text) onCharacter(at int) int {
	if t.endsLine(at) && !t.startsLine(at) {
		return t.previous(at)
	}
	return at
}

func (t text) wholeLines(start, end int) span { return span{t.lineStart(start), t.lineEnd(end), true} }

// moveLines returns the start of the line so many on or back, or of the last that there is.
func (t text) moveLines(at, by int) int {
	at = t.lineStart(at)
	for ; by < 0 && at > 0; by++ {
		at = t.lineStart(at - 1)
	}
	for ; by > 0 && t.lineEnd(at) < len(t); by-- {
		at = t.lineEnd(at) + 1
	}
	return at
}

// moveInLine goes so many characters on, but not past the end of the line.
func (t text) moveInLine(at, count int) int {
	for ; count > 0 && !t.endsLine(at); count-- {
		at = t.next(at)
	}
	return at
}

func (t text) column(at int) int { return render.Width(string(t[t.lineStart(at):at])) }

func (t text) atColumn(start, column int) int {
	for !t.endsLine(start) {
		size, cells := render.Next(string(t[start:]))
		if cells > column {
			break
		}
		start, column = start+size, column-cells
	}
	return start
}

// class says which characters make one word.
type class int

const (
	space class = iota
	punctuation
	letter
)

// words is a text as the word motions see it. Only spaces divide big words.
type words struct {
	text
	big bool
}

func (w words) class(at int) class {
	char, _ := utf8.DecodeRuneInString(string(w.text[at:]))
	switch {
	case at == len(w.text) || unicode.IsSpace(char):
		return space
	case w.big || char == '_' || unicode.In(char, unicode.Letter, unicode.Digit):
		return letter
	}
	return punctuation
}

// runStart and runEnd bound the characters of one class around a place, within its line.
func (w words) runStart(at int) int {
	for kind := w.class(at); !w.startsLine(at) && w.class(w.previous(at)) == kind; {
		at = w.previous(at)
	}
	return at
}

func (w words) runEnd(at int) int {
	for kind := w.class(at); !w.endsLine(at) && w.class(at) == kind; {
		at = w.next(at)
	}
	return at
}

// nextStart is the start of the next word, where an empty line counts as one. With inLine it stops at
// the end of the line.
func (w words) nextStart(at int, inLine bool) int {
	if w.endsLine(at) {
		at = w.next(at)
		if inLine {
			return at
		}
	} else if w.class(at) != space {
		at = w.runEnd(at)
	}
	for at < len(w.text) && w.class(at) == space && !w.onEmptyLine(at) && (!inLine || !w.endsLine(at)) {
		at = w.next(at)
	}
	return at
}

// nextEnd is the last character of the first word that goes on past a place, or the end of the text.
func (w words) nextEnd(at int) int {
	at = w.next(at)
	for at < len(w.text) && w.class(at) == space {
		at = w.next(at)
	}
	if at == len(w.text) {
		return at
	}
	return w.previous(w.runEnd(at))
}

// backOverSpace is the first place at or before another that is in a word or on an empty line.
func (w words) backOverSpace(at int) int {
	for at > 0 && w.class(at) == space && !w.onEmptyLine(at) {
		at = w.previous(at)
	}
	return at
}

func (w words) previousStart(at int) int { return w.runStart(w.backOverSpace(w.previous(at))) }

func (w words) previousEnd(at int) int {
	if w.class(at) != space {
		at = w.runStart(at)
	}
	return w.backOverSpace(w.previous(at))
}
