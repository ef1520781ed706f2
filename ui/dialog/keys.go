package dialog

import (
	"io"
	"slices"
	"time"

	"github.com/gdamore/tcell/v2"

	"workbench/modes"
	"workbench/ui/field"
	"workbench/ui/keys"
	"workbench/ui/pane"
)

// Keys is the table in force while a question has the keyboard.
func (st *Stack) Keys() *keys.Table { return st.table }

func (st *Stack) keyTable() *keys.Table {
	move := func(by int) { st.focused().move(by) }
	recall := func(by int) { st.stdinHistory.Step(&st.focused().field, by) }
	newline := func() { st.focused().field.Newline(false) }
	endInput := func() { st.close(st.focused(), modes.Answer{}, io.EOF) }
	expand := func() { st.focused().expanded = !st.focused().expanded }
	canExpand := func() bool { return st.focused().canExpand() }
	multiline := func() bool { return st.focused().Multiline }
	emptyStdin := func() bool { return st.focused().Stdin && st.focused().field.Text() == "" }
	completes := func() bool { return st.focused().Complete != nil }
	hasHistory := func() bool { return st.focused().Stdin && !st.focused().Masked }
	return &keys.Table{Title: "Questions and pickers", Actions: []keys.Action{
		keys.New("question-accept", "enter", "Take the row or the text; it never approves", st.accept),
		keys.New("question-newline", "ctrl-J alt-enter shift-enter", "Insert a newline", newline).Only(multiline),
		keys.New("question-end-input", "ctrl-D", "End the input of a cell that asks", endInput).Only(emptyStdin),
		keys.New("question-complete", "tab", "Complete a name in the debugger", st.complete).Only(completes),
		keys.Step("question-older", "up", "Recall an older answer to a cell", recall, 1).Only(hasHistory),
		keys.Step("question-newer", "down", "Recall a newer answer to a cell", recall, -1).Only(hasHistory),
		keys.Step("question-up", "up ctrl-P ctrl-S shift-tab", "Move or scroll up", move, -1),
		keys.Step("question-down", "down ctrl-N ctrl-R tab", "Move or scroll down", move, 1),
		keys.Step("question-page-up", "pgup", "Move or scroll up a page", move, -pane.PageRows),
		keys.Step("question-page-down", "pgdn", "Move or scroll down a page", move, pane.PageRows),
		keys.New("question-expand", "ctrl-O", "Show the diff, command or plan full-screen, or go back", expand).Only(canExpand),
		keys.New("question-dismiss", "esc ctrl-C", "Dismiss, and interrupt the work that asked", st.dismiss),
	}}
}

func (st *Stack) accept() {
	d := st.focused()
	d.refilter()
	switch {
	case d.pendingKey != 0:
		st.answer(d, modes.Answer{Key: d.pendingKey})
	case len(d.matches) > 0:
		st.answer(d, modes.Answer{Index: d.matches[min(d.items.Selected, len(d.matches)-1)]})
	case d.Items == nil && d.takesText():
		if d.Stdin && !d.Masked {
			st.stdinHistory.Add(field.Entry{Text: d.field.Text()})
		}
		st.answer(d, modes.Answer{Text: d.field.Text()})
	}
}

func (st *Stack) dismiss() {
	d := st.focused()
	if d.Mode != "" && !d.Aside {
		st.screen.Session.Cancel(d.Mode)
	}
	st.close(d, modes.Answer{}, modes.ErrDismissed)
}

// Key takes the keys that the question itself defines, and reports whether it did. It gives up the
// keyboard for a key that is meant for somewhere else.
func (st *Stack) Key(key *tcell.EventKey, name string) bool {
	s, d := st.screen, st.focused()
	if d == nil {
		return false
	}
	if !d.modal() && (s.Keys.Means(name, "next-pane", "side-pane", "browser") || s.IsModeKey(name)) {
		d.focused, d.pendingKey = false, 0
		return s.Keys.Means(name, "next-pane")
	}
	if !keys.IsText(key) || d.filtering || d.field.Text() != "" && d.takesText() {
		return false
	}
	char := key.Rune()
	isChoice := slices.ContainsFunc(d.Choices, func(c modes.Choice) bool { return c.Key == char })
	switch {
	case d.pendingKey != 0 || !d.modal() && !d.takesText() && !isChoice:
		// The user is writing something, not answering.
		d.focused = false
		if d.pendingKey != 0 {
			st.host.Type(string(d.pendingKey))
		}
		d.pendingKey = 0
		return false
	case isChoice && !d.modal() && time.Since(d.opened) < firstMoments:
		st.answerUnlessTyping(d, char)
	case isChoice:
		st.answer(d, modes.Answer{Key: char})
	case d.numbered() && char >= '1' && char <= '9' && int(char-'1') < len(d.Items):
		st.answer(d, modes.Answer{Index: int(char - '1')})
	case d.numbered() && char == '/':
		d.filtering = true
	default:
		return !d.takesText()
	}
	return true
}

func (st *Stack) answerUnlessTyping(d *dialog, key rune) {
	d.pendingKey = key
	time.AfterFunc(wordGap, func() {
		st.screen.Post(func() {
			if d.pendingKey == key {
				st.answer(d, modes.Answer{Key: key})
			}
		})
	})
}
