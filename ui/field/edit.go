package field

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"workbench/ui/render"
)

// Indent is one level of indentation.
const Indent = "    "

// A Motion finds a place, starting from the caret.
type Motion func(*Field) int

// Move puts the caret where a motion leads.
func (f *Field) Move(to Motion) { f.cursor = f.reach(to) }

// Delete removes the text between the caret and where a motion leads.
func (f *Field) Delete(to Motion) {
	end := f.reach(to)
	f.Replace(min(f.cursor, end), max(f.cursor, end), "")
}

// Kill is Delete, and keeps the text for Yank.
func (f *Field) Kill(to Motion) {
	if end := f.reach(to); end != f.cursor {
		kept := Field{state: f.state}
		kept.splice(max(f.cursor, end), len(f.text), "", false)
		kept.splice(0, min(f.cursor, end), "", false)
		f.killed = kept.state
		f.Delete(to)
	}
}

// Yank inserts what was last killed.
func (f *Field) Yank() {
	f.saveForUndo()
	f.splice(f.cursor, f.cursor, f.killed.text, len(f.killed.pastes) > 0)
}

// reach follows a motion, and goes on to the far side of a folded paste.
func (f *Field) reach(to Motion) int {
	offset := to(f)
	for _, p := range f.pastes {
		if p.folded && offset > p.Start && offset < p.End {
			if offset < f.cursor {
				return p.Start
			}
			return p.End
		}
	}
	return offset
}

// Left is one whole character back.
func Left(f *Field) int { return CharacterBefore(f.text, f.cursor) }

// CharacterBefore is where the character starts that holds the byte before an offset.
func CharacterBefore(text string, offset int) int {
	// Characters are found forward, from a place where one surely starts.
	at := max(offset-1, 0)
	for at > 0 && offset-at < 1024 && text[at] >= utf8.RuneSelf {
		at--
	}
	for at < offset {
		size, _ := render.Next(text[at:])
		if at+size >= offset {
			break
		}
		at += size
	}
	return at
}

// Right is one whole character on.
func Right(f *Field) int {
	if f.AtEnd() {
		return f.cursor
	}
	size, _ := render.Next(f.text[f.cursor:])
	return f.cursor + size
}

// Unindent is Left, or a whole level when only spaces stand before the caret.
func Unindent(f *Field) int {
	if before := f.BeforeCaret(); before != "" && strings.Trim(before, " ") == "" {
		return f.cursor - (len(before)-1)%len(Indent) - 1
	}
	return Left(f)
}

// LineStart is the start of the caret's line.
func LineStart(f *Field) int { return strings.LastIndexByte(f.text[:f.cursor], '\n') + 1 }

// LineEnd is the end of the caret's line.
func LineEnd(f *Field) int {
	line, _, _ := strings.Cut(f.text[f.cursor:], "\n")
	return f.cursor + len(line)
}

// RestOfLine is LineEnd, or the next line's start when the caret is already there.
func RestOfLine(f *Field) int { return max(LineEnd(f), Right(f)) }

func inWord(r rune) bool     { return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) }
func notInWord(r rune) bool  { return !inWord(r) }
func isNotSpace(r rune) bool { return !unicode.IsSpace(r) }

// WordLeft is the start of the word before the caret.
func WordLeft(f *Field) int {
	return len(strings.TrimRightFunc(strings.TrimRightFunc(f.text[:f.cursor], notInWord), inWord))
}

// WordRight is the end of the word after the caret.
func WordRight(f *Field) int {
	return len(f.text) - len(strings.TrimLeftFunc(strings.TrimLeftFunc(f.text[f.cursor:], notInWord), inWord))
}

// SpaceLeft is WordLeft, for words that only spaces divide.
func SpaceLeft(f *Field) int {
	return len(strings.TrimRightFunc(strings.TrimRightFunc(f.text[:f.cursor], unicode.IsSpace), isNotSpace))
}

// BeforeCaret is the caret's line up to the caret.
func (f *Field) BeforeCaret() string { return f.text[LineStart(f):f.cursor] }

// Newline breaks the line, and indents the new one like it. After a colon, code goes one level
// deeper, and after the end of a block, one level back.
func (f *Field) Newline(code bool) {
	before := f.BeforeCaret()
	indent := before[:len(before)-len(strings.TrimLeft(before, " \t"))]
	if code && strings.HasSuffix(strings.TrimRight(before, " "), ":") {
		indent += Indent
	} else if code && f.EndsBlock() {
		indent = strings.TrimSuffix(indent, Indent)
	}
	f.Replace(f.cursor, f.cursor, "\n"+indent)
}

// EndsBlock reports whether the line before the caret is a whole Python statement that nothing can follow.
func (f *Field) EndsBlock() bool {
	line := strings.TrimSpace(f.BeforeCaret())
	keyword, _, _ := strings.Cut(line, " ")
	open := 0
	for _, pair := range []string{"()", "[]", "{}"} {
		open += strings.Count(line, pair[:1]) - strings.Count(line, pair[1:])
	}
	return slices.Contains([]string{"return", "raise", "pass", "break", "continue"}, keyword) && open == 0 && !strings.HasSuffix(line, `\`)
}
