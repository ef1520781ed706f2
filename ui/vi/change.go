package vi

import (
	"strings"
	"unicode"

	"workbench/ui/field"
)

// maxRepeated is the most bytes that a count may insert.
const maxRepeated = 8 << 20

// register is what was last yanked or deleted. pasted is set if the user did not type all of it.
type register struct {
	text          string
	lines, pasted bool
}

// operate applies an operator to a span. The caret stands where the span began, before it was made whole lines.
func (e *Editor) operate(operator string, s span) {
	t, at := e.text(), e.field.Cursor()
	taken := string(t[s.start:s.end])
	if (s.lines || taken != "" || operator == "y") && strings.Contains("dcy", operator) {
		e.register = register{taken, s.lines, e.field.HasPaste(s.start, s.end)}
	}
	switch operator {
	case "d":
		e.remove(s)
	case "c":
		if s.lines {
			s.start = t.indentEnd(s.start)
		}
		e.field.Replace(s.start, s.end, "")
		e.insertAt(s.start)
	case ">", "<":
		e.shift(t.wholeLines(s.start, s.end), operator)
	case "g~", "gu", "gU":
		recase := map[string]func(string) string{"g~": swapCase, "gu": strings.ToLower, "gU": strings.ToUpper}[operator]
		e.field.Alter(s.start, s.end, recase(taken))
		e.place(at)
	}
}

func (e *Editor) remove(s span) {
	switch {
	case !s.lines:
		e.field.Replace(s.start, s.end, "")
		return
	case s.end < len(e.text()):
		s.end++
	case s.start > 0:
		s.start--
	}
	e.field.Replace(s.start, s.end, "")
	e.place(e.text().indentEnd(s.start))
}

func (e *Editor) shift(s span, direction string) {
	lines := strings.Split(string(e.text()[s.start:s.end]), "\n")
	for i, line := range lines {
		switch {
		case line == "":
		case direction == ">" && line[0] == '\t':
			lines[i] = "\t" + line
		case direction == ">":
			lines[i] = field.Indent + line
		case line[0] == '\t':
			lines[i] = line[1:]
		default:
			lines[i] = line[min(len(line)-len(strings.TrimLeft(line, " ")), len(field.Indent)):]
		}
	}
	e.field.Alter(s.start, s.end, strings.Join(lines, "\n"))
	e.place(e.text().indentEnd(s.start))
}

func swapCase(text string) string {
	return strings.Map(func(char rune) rune {
		if unicode.IsUpper(char) {
			return unicode.ToLower(char)
		}
		return unicode.ToUpper(char)
	}, text)
}

func repeat(text string, count int) string {
	return strings.Repeat(text, min(count, max(maxRepeated/max(len(text), 1), 1)))
}

// edit carries out the commands of normal mode that change the text without a motion.
func (e *Editor) edit(c command) bool {
	t, at := e.text(), e.field.Cursor()
	switch c.name {
	case "i":
		e.insertAt(at)
	case "a":
		e.insertAt(t.moveInLine(at, 1))
	case "I":
		e.insertAt(t.indentEnd(at))
	case "A":
		e.insertAt(t.lineEnd(at))
	case "o", "O":
		e.openLine(c.name == "O")
	case "p", "P":
		e.put(e.register, c.name == "P", c.times())
	case "J":
		return e.join(max(c.times()-1, 1))
	case "~":
		end := t.moveInLine(at, c.times())
		e.field.Alter(at, end, swapCase(string(t[at:end])))
		return end > at
	case "r":
		if t.endsLine(t.moveInLine(at, c.times()-1)) {
			return false
		}
		e.field.Replace(at, t.moveInLine(at, c.times()), strings.Repeat(c.character, c.times()))
		e.place(e.text().previous(e.field.Cursor()))
	default:
		return false
	}
	return true
}

func (e *Editor) openLine(above bool) {
	t, at := e.text(), e.field.Cursor()
	indent := string(t[t.lineStart(at):t.indentEnd(at)])
	if above {
		e.field.Replace(t.lineStart(at), t.lineStart(at), indent+"\n")
		e.insertAt(e.field.Cursor() - 1)
		return
	}
	e.field.Replace(t.lineEnd(at), t.lineEnd(at), "\n"+indent)
	e.insertAt(e.field.Cursor())
}

func (e *Editor) put(from register, before bool, count int) {
	t, at := e.text(), e.field.Cursor()
	switch {
	case from.lines && before:
		e.field.Insert(t.lineStart(at), repeat(from.text+"\n", count), from.pasted)
		e.place(e.text().indentEnd(t.lineStart(at)))
	case from.lines:
		e.field.Insert(t.lineEnd(at), repeat("\n"+from.text, count), from.pasted)
		e.place(e.text().indentEnd(t.lineEnd(at) + 1))
	case from.text != "":
		if !before {
			at = t.moveInLine(at, 1)
		}
		e.field.Insert(at, repeat(from.text, count), from.pasted)
		if !strings.Contains(from.text, "\n") {
			at = e.text().previous(e.field.Cursor())
		}
		e.place(at)
	}
}

// join joins so many lines to the caret's, with one space where neither side has any.
func (e *Editor) join(count int) (joined bool) {
	for ; count > 0; count-- {
		t := e.text()
		end := t.lineEnd(e.field.Cursor())
		if end == len(t) {
			break
		}
		next, gap := t.afterBlanks(end+1), " "
		if t.startsLine(end) || t.isBlank(end-1) || t.endsLine(next) || t[next] == ')' {
			gap = ""
		}
		e.field.Replace(end, next, gap)
		e.place(end)
		joined = true
	}
	return joined
}
