package ui

import (
	"context"
	"fmt"
	"slices"

	"workbench/modes"
	"workbench/ui/console"
	"workbench/ui/field"
	"workbench/ui/keys"
	"workbench/ui/pane"
	"workbench/ui/pane/grid"
	"workbench/ui/pane/review"
	"workbench/ui/pane/split"
	"workbench/ui/pane/zoom"
)

// KeyReference is every table of keys, as markdown.
func KeyReference() string {
	return newWorkspace(context.Background(), nil, nil, nil).Keys.Reference()
}

// allKeys is in the order of the palette and the reference. A pane that comes and goes is listed
// through an empty one of its kind.
func (w *workspace) allKeys() keys.Tables {
	return slices.Concat(
		keys.Tables{w.anywhereKeys},
		w.composer.AllKeys(),
		keys.Tables{w.editingKeys},
		w.layout.browser.AllKeys(),
		w.layout.side.AllKeys(),
		review.AllKeys(w.Screen),
		split.AllKeys(w.Screen),
		zoom.New(w.Screen, 0).Keys(),
		grid.AllKeys(w.Screen),
		keys.Tables{w.layout.paneKeys, w.dialogs.Keys()},
	).Distinct()
}

func (w *workspace) anywhereTable() *keys.Table {
	var actions []keys.Action
	for _, mode := range modes.All {
		help := fmt.Sprintf("Switch to %s mode", mode)
		actions = append(actions, keys.New(pane.ModeAction(mode), "alt-"+string(mode[:1]), help, func() { w.SwitchMode(mode) }))
	}
	l := w.layout
	page := func(by int) { w.View.Scroll(by * w.View.Page()) }
	anyHeld := func() bool { return len(w.Session.Held()) > 0 }
	return &keys.Table{Title: "Anywhere", Actions: append(actions,
		keys.New("palette", "F1", "Open the palette of actions", w.openPalette),
		keys.New("side-pane", "F3", "Open or close the side pane", l.toggleSide),
		keys.New("next-pane", "F6", "Move the keyboard to the next pane or waiting question", l.focusNext),
		keys.New("browser", "ctrl-T", "Open or close the browser", l.toggleBrowser),
		keys.New("fold-last", "ctrl-O", "Fold or open the last block, or open a folded paste", w.foldLast),
		keys.New("zoom-last", "F4", "Zoom the last image to the full screen", func() { zoom.Latest(w.Screen) }),
		keys.Digits("fold", "alt-", 0, "Fold or open the block with that digit", func(digit int) { w.View.ToggleDigit(digit) }),
		keys.Step("page-up", "pgup", "Scroll up a page", page, -1),
		keys.Step("page-down", "pgdn", "Scroll down a page", page, 1),
		keys.New("scroll-start", "ctrl-home", "Scroll to the start", w.scrollToStart),
		keys.New("scroll-end", "ctrl-end", "Scroll to the end", func() { w.View.Follow() }),
		keys.Step("side-narrower", "ctrl-shift-right", "Narrow the side pane", l.resizeColumn, -1),
		keys.Step("side-wider", "ctrl-shift-left", "Widen the side pane", l.resizeColumn, 1),
		keys.Step("split-shorter", "ctrl-shift-up", "Shorten the split above the side pane", l.resizeSplit, -1),
		keys.Step("split-taller", "ctrl-shift-down", "Lengthen the split above the side pane", l.resizeSplit, 1),
		keys.New("clear-view", "ctrl-L", "Clear the view, but not the transcript", w.clearView),
		keys.New(console.SwitchAction, `ctrl-\`, "Leave a running command, or go back to it; twice sends the key itself", w.console.Join),
		keys.New(console.NewShellAction, "alt-n", "Run the commands that wait for a busy shell in a new one", w.console.RunInNewShell).Only(w.console.CanRunInNewShell),
		keys.New("run-held", "ctrl-X", "Run the inputs that a failure has held back", func() { w.Session.RunHeld() }).Only(anyHeld),
		keys.New("interrupt", "ctrl-C", "Cancel the turn, else interrupt, else clear the input", w.interrupt),
		keys.New("escape", "esc", "Close what is open, else cancel the turn", w.escape),
		keys.New("quit", "ctrl-D", "Quit, when the composer is empty", w.requestQuit).Only(w.composer.Empty),
	)}
}

func (w *workspace) editingTable() *keys.Table {
	outside := keys.New("editor", "F2", "Edit in $VISUAL or $EDITOR", w.editOutside)
	return &keys.Table{Title: "Editing", Reach: func() { w.layout.Focus(nil) }, Actions: append([]keys.Action{outside}, field.Actions(w.edit)...)}
}

func (w *workspace) foldLast() {
	if !w.composer.Field.Unfold() {
		w.View.ToggleLast()
	}
}

func (w *workspace) scrollToStart() {
	if blocks := w.Snapshot.Blocks; len(blocks) > 0 {
		w.View.Reveal(blocks[0].ID)
	}
}

func (w *workspace) clearView() {
	w.View.Clear(w.Snapshot)
	w.terminal.Sync()
}

// interrupt stops one thing. Work that the user has turned away from, such as a server, is the last.
func (w *workspace) interrupt() {
	for _, queue := range []modes.Name{modes.Prompt, w.Mode, w.LastQueue} {
		if w.Session.Cancel(queue) {
			return
		}
	}
	if !w.composer.Empty() {
		w.composer.Clear()
		w.dialogs.FocusIfIdle()
		return
	}
	if !w.Session.Interrupt(w.Mode) {
		w.Say("%s quits", w.Keys.Key("quit"))
	}
}

// escape takes back the one thing that is nearest to the user.
func (w *workspace) escape() {
	l := w.layout
	if w.composer.CancelSuggestion() || w.composer.CancelRedo() {
		return
	}
	if l.browser.IsOpen() {
		l.Focus(l.browser)
		return
	}
	if w.Session.Cancel(modes.Prompt) {
		return
	}
	switch {
	case !w.View.Following():
		w.View.Follow()
	case l.sideOpen:
		l.toggleSide()
	case l.split != nil:
		l.Close(l.split)
	}
}
