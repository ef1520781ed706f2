package vi

import (
	"strings"

	"workbench/transcript"
)

// Selection is what visual mode has selected. It is empty in any other mode.
func (e *Editor) Selection() transcript.Span {
	if !e.visual() {
		return transcript.Span{}
	}
	s := e.selected(e.mode == VisualLine)
	return transcript.Span{Start: s.start, End: s.end}
}

func (e *Editor) visual() bool { return e.mode == Visual || e.mode == VisualLine }

func (e *Editor) selected(lines bool) span {
	t, at := e.text(), e.field.Cursor()
	anchor := min(e.anchor, len(t))
	if lines {
		return t.wholeLines(min(at, anchor), max(at, anchor))
	}
	return span{start: min(at, anchor), end: t.next(max(at, anchor))}
}

func (e *Editor) toggleVisual(name string) {
	mode := Visual
	if name == "V" {
		mode = VisualLine
	}
	if !e.visual() {
		e.anchor = e.field.Cursor()
	} else if e.mode == mode {
		mode = Normal
	}
	e.mode = mode
}

func (e *Editor) runVisual(c command) {
	at := e.field.Cursor()
	switch c.name {
	case "o", "O":
		e.place(e.anchor)
		e.anchor = at
		e.column = anyColumn
	case "i", "a":
		if s, found := object(e.text(), at, c); found && s.start < s.end {
			e.mode, e.anchor = Visual, s.start
			if s.lines {
				e.mode = VisualLine
			}
			e.place(e.text().previous(s.end))
			e.column = anyColumn
		}
	case "", "x", "s", "~", "u", "U", "X", "D", "C", "S", "R", "Y", "J", "r", "p", "P":
		e.changeSelection(c)
	default:
		e.move(c)
	}
}

func (e *Editor) changeSelection(c command) {
	t := e.text()
	s := e.selected(e.mode == VisualLine || c.name != "" && strings.Contains("XDCSRY", c.name))
	// Over whole lines, the caret keeps its column if it is at the upper end.
	if !s.lines || t.lineEnd(e.field.Cursor()) >= e.anchor {
		e.place(s.start)
	}
	e.mode = Normal
	short := map[string]string{"x": "d", "X": "d", "D": "d", "s": "c", "C": "c", "S": "c", "R": "c", "Y": "y", "~": "g~", "u": "gu", "U": "gU"}
	operator := c.operator + short[c.name]
	lines := strings.Count(string(t[s.start:max(s.start, s.end-1)]), "\n") + 1
	if s.lines {
		lines = strings.Count(string(t[s.start:s.end]), "\n") + 1
	}
	again := command{operator: operator, name: wholeLine, count: lines}
	if !s.lines && lines == 1 {
		again = command{operator: operator, name: "l", count: len([]rune(string(t[s.start:s.end])))}
	}
	switch {
	case c.name == "J":
		again = command{name: "J", count: lines}
		e.edit(again)
	case c.name == "r":
		e.fill(s, c.character)
		again = command{}
	case c.name == "p" || c.name == "P":
		e.putOver(s, c)
		again = command{}
	case operator == ">" || operator == "<":
		for range min(c.times(), 20) {
			e.shift(span{t.lineStart(s.start), e.text().lineEnd(e.text().moveLines(t.lineStart(s.start), lines-1)), true}, operator)
			e.place(e.text().indentEnd(t.lineStart(s.start)))
		}
	default:
		e.operate(operator, s)
	}
	if !s.lines && lines > 1 && operator != "" && !strings.Contains("<>y", operator) {
		again = command{} // no motion would take the same amount
	}
	e.changed(again)
	e.insertion.sized = true
	e.last.sized = e.last.sized || operator != "y"
}

// fill puts one character in the place of each in a span.
func (e *Editor) fill(s span, character string) {
	t := e.text()
	var filled strings.Builder
	for at := s.start; at < s.end; at = t.next(at) {
		if t.endsLine(at) {
			filled.WriteByte('\n')
		} else {
			filled.WriteString(character)
		}
	}
	e.field.Alter(s.start, s.end, filled.String())
	e.place(s.start)
}

// putOver puts the register in the place of a span, which p then leaves in it.
func (e *Editor) putOver(s span, c command) {
	from := e.register
	if c.name == "p" {
		e.operate("y", s)
	}
	e.field.Replace(s.start, s.end, "")
	switch {
	case s.lines:
		e.field.Insert(s.start, repeat(from.text+"\n", c.times()-1)+from.text, from.pasted)
		e.place(e.text().indentEnd(s.start))
	case from.lines:
		e.field.Insert(s.start, "\n"+repeat(from.text+"\n", c.times()), from.pasted)
		e.place(e.text().indentEnd(s.start + 1))
	default:
		e.place(s.start)
		e.put(from, true, c.times())
	}
}
