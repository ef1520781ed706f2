// Package vi edits a field with vi's modes, motions and operators. In insert mode the field takes its
// keys as ever.
package vi

import (
	"strings"
	"unicode/utf8"

	"workbench/ui/field"
)

// Mode says what a character's key does.
type Mode int

// The modes.
const (
	Insert Mode = iota
	Normal
	Visual
	VisualLine
)

// anyColumn is for a caret that is in the column where it wants to be.
const anyColumn = -1

// Editor is the state of vi for one field.
type Editor struct {
	// Beyond, if set, is called for a j or k that finds no line, with its direction.
	Beyond func(by int)

	field *field.Field
	mode  Mode
	// pending are the keys of a command that is not yet whole.
	pending string
	// anchor is the end of the selection that does not move.
	anchor int
	// column is where j and k aim, for as long as the caret stays at columnAt.
	column, columnAt int
	register         register
	lastFind         command
	last             change
	insertion        insertion
}

// change is a command with what was then typed, for the dot to repeat.
type change struct {
	command
	// sized is set if the count is that of a selection, which a new count does not replace.
	sized bool
	// erased counts the characters that were deleted before the place of insertion.
	erased int
	typed  register
}

// insertion is the field as insert mode began.
type insertion struct {
	text text
	at   int
	// by is the command that began it, if one did.
	by    command
	sized bool
}

// New returns an editor in insert mode.
func New(f *field.Field) *Editor { return &Editor{field: f, column: anyColumn} }

// Mode is the mode in force.
func (e *Editor) Mode() Mode { return e.mode }

// Resting reports whether the editor is in normal mode, with no command begun.
func (e *Editor) Resting() bool { return e.mode == Normal && e.pending == "" }

// Reset goes to insert mode, for a text that has been set from outside.
func (e *Editor) Reset() {
	e.field.EndStep()
	e.pending = ""
	e.insertAt(e.field.Cursor())
}

// Settle puts the caret on a character again, after something else has moved it.
func (e *Editor) Settle() {
	if e.mode == Normal {
		e.place(e.text().onCharacter(e.field.Cursor()))
	}
}

// Escape goes to normal mode, and drops any command that has been begun.
func (e *Editor) Escape() {
	if e.mode == Insert {
		e.endInsertion()
	}
	if e.pending == "" {
		e.mode = Normal
	}
	e.pending = ""
	e.field.Unfold()
	e.Settle()
}

// Key takes a character that was typed outside insert mode.
func (e *Editor) Key(character string) {
	e.pending += character
	c, whole := parse(e.pending, e.visual())
	if !whole {
		return
	}
	e.pending = ""
	e.field.Unfold()
	e.field.BeginStep()
	e.run(c)
	if e.mode != Insert {
		e.field.EndStep()
	}
	e.Settle()
	e.columnAt = e.field.Cursor()
}

// Redo repeats the last change that was undone.
func (e *Editor) Redo() { e.travel(e.field.Redo) }

func (e *Editor) text() text { return text(e.field.Text()) }
func (e *Editor) place(at int) {
	e.field.Move(func(*field.Field) int { return min(at, len(e.text())) })
}

func (e *Editor) run(c command) {
	e.Settle()
	if e.field.Cursor() != e.columnAt {
		e.column = anyColumn
	}
	alone := c.operator == ""
	switch {
	case alone && (c.name == "v" || c.name == "V"):
		e.toggleVisual(c.name)
	case e.visual():
		e.runVisual(c)
	case alone && c.name == "u":
		for range c.times() {
			e.travel(e.field.Undo)
		}
	case alone && c.name == ".":
		e.repeatChange(c.count)
	default:
		e.runNormal(c.spelledOut())
	}
}

func (e *Editor) runNormal(c command) {
	switch {
	case c.operator != "":
		if s, found := e.operand(c); found {
			e.operate(c.operator, s)
			e.changed(c)
		}
	case e.edit(c):
		e.changed(c)
	default:
		e.move(c)
	}
}

// operand finds what an operator acts on, and puts the caret at its start.
func (e *Editor) operand(c command) (s span, found bool) {
	t, at := e.text(), e.field.Cursor()
	if c.name == "i" || c.name == "a" {
		s, found = object(t, at, c)
		at = s.start
	} else {
		to := e.motion(c)
		s, found = t.spanTo(at, to), to.reach != nowhere
		at = min(at, to.at)
	}
	if !found {
		return s, false
	}
	e.place(at)
	// A deletion over several lines leaves no line of mere spaces behind.
	if c.operator == "d" && t.lineEnd(s.start) < s.end && s.start <= t.indentEnd(s.start) && t.endsLine(t.afterBlanks(s.end)) {
		s = t.wholeLines(s.start, s.end)
	}
	return s, true
}

func (e *Editor) changed(c command) {
	e.column = anyColumn
	if e.mode == Insert {
		e.insertion.by = c
	} else if c.operator != "y" {
		e.last = change{command: c}
	}
}

func (e *Editor) wantedColumn() int {
	if e.column == anyColumn {
		return e.text().column(e.field.Cursor())
	}
	return e.column
}

func (e *Editor) move(c command) {
	to := e.motion(c)
	vertical := c.name == "j" || c.name == "k"
	if to.reach == nowhere {
		if vertical && e.mode == Normal && e.Beyond != nil {
			e.field.EndStep()
			e.Beyond(map[string]int{"j": 1, "k": -1}[c.name])
		}
		return
	}
	stuck := (c.name == "h" || c.name == "l") && (to.at == e.field.Cursor() || !e.visual() && e.text().onCharacter(to.at) == e.field.Cursor())
	switch {
	case vertical || stuck:
		e.column = e.wantedColumn()
	case c.name == "$":
		e.column = endOfLine
	case c.name == "|":
		e.column = c.times() - 1
	default:
		e.column = anyColumn
	}
	e.place(to.at)
}

// travel undoes or redoes, and puts the caret where the text changed.
func (e *Editor) travel(step func()) {
	before := e.text()
	step()
	after, at := e.text(), 0
	if after == before {
		return
	}
	for at < min(len(before), len(after)) && before[at] == after[at] {
		at++
	}
	e.place(after.previous(min(at+1, len(after))))
	e.Settle()
}

func (e *Editor) insertAt(at int) {
	e.place(at)
	e.mode = Insert
	e.insertion = insertion{text: e.text(), at: at}
}

// endInsertion works out what was typed from the text itself, so that completions and erasing count too.
func (e *Editor) endInsertion() {
	began := e.insertion
	t, at := e.text(), e.field.Cursor()
	e.last = change{command: began.by, sized: began.sized}
	if t[at:] == began.text[began.at:] {
		kept := 0
		for kept < min(at, began.at) && t[kept:t.next(kept)] == began.text[kept:began.text.next(kept)] {
			kept = t.next(kept)
		}
		e.last.erased = utf8.RuneCountInString(string(began.text[kept:began.at]))
		e.last.typed = register{text: string(t[kept:at]), pasted: e.field.HasPaste(kept, at)}
	}
	if by, typed := began.by, e.last.typed; by.operator == "" && by.count > 1 {
		if strings.EqualFold(by.name, "o") {
			typed.text = "\n" + string(began.text[began.text.lineStart(began.at):began.at]) + typed.text
		}
		e.field.Insert(at, repeat(typed.text, by.count-1), typed.pasted)
	}
	e.field.EndStep()
	e.mode = Normal
	e.column = anyColumn
	if at := e.field.Cursor(); !e.text().startsLine(at) {
		e.place(e.text().previous(at))
	}
}

func (e *Editor) repeatChange(count int) {
	last, lastFind := e.last, e.lastFind
	if count > 0 && !last.sized {
		last.count = count
	}
	e.runNormal(last.command)
	if e.mode == Insert {
		for range last.erased {
			e.field.Delete(field.Left)
		}
		e.field.Insert(e.field.Cursor(), last.typed.text, last.typed.pasted)
		e.endInsertion()
	}
	e.last, e.lastFind = last, lastFind
}
