package ui

import (
	"slices"

	"workbench/transcript"
	"workbench/ui/console"
	"workbench/ui/dialog"
	"workbench/ui/keys"
	"workbench/ui/pane"
	"workbench/ui/pane/browser"
	"workbench/ui/pane/side"
)

const resizeStep = 4

// layout is a pane.Layout. The browser's outline stands left of the transcript. On its right is one
// column, with the split above the side pane.
type layout struct {
	screen  *pane.Screen
	dialogs *dialog.Stack
	console *console.Router
	// paneKeys are in force in any pane.
	paneKeys *keys.Table

	browser           *browser.Pane
	side              *side.Pane
	sideOpen          bool
	split, fullScreen pane.Pane
	// focused is the pane that has the keyboard, unless a question has. It is nil for the composer.
	focused pane.Pane

	sizes
}

func newLayout(s *pane.Screen, sidePane *side.Pane, dialogs *dialog.Stack, router *console.Router) *layout {
	l := &layout{screen: s, dialogs: dialogs, console: router, browser: browser.New(s), side: sidePane}
	l.paneKeys = &keys.Table{Title: "Any pane", Actions: []keys.Action{
		keys.New("type", "i", "Type, and leave the pane open", func() { l.Focus(nil) }),
		keys.Step("pane-narrower", "<", "Narrow the pane", l.resizeFocused, -1),
		keys.Step("pane-wider", ">", "Widen the pane", l.resizeFocused, 1),
	}}
	return l
}

func (l *layout) Show(p pane.Pane, place pane.Place) {
	if place == pane.FullScreen {
		l.fullScreen = p
		l.Focus(p)
		return
	}
	if place == pane.TallSplit {
		const sideRows = 8
		l.splitHeight = max(l.splitHeight, l.screen.Canvas.Area.H-chromeRows-sideRows)
	}
	replacesFocused := l.split != nil && l.focused == l.split
	l.split = p
	if l.narrow() || replacesFocused {
		l.Focus(p)
	}
}

func (l *layout) Shown(place pane.Place) pane.Pane {
	if place == pane.FullScreen {
		return l.fullScreen
	}
	return l.split
}

func (l *layout) Close(p pane.Pane) {
	switch p {
	case l.browser:
		l.browser.Close()
	case l.side:
		l.sideOpen = false
	case l.split:
		l.split = nil
	case l.fullScreen:
		l.fullScreen = nil
	}
	if l.focused != p {
		return
	}
	l.focused = nil
	if l.browser.IsOpen() {
		l.focused = l.browser
	} else if p == l.browser {
		l.dialogs.FocusIfIdle()
	}
}

func (l *layout) Focus(p pane.Pane) {
	if p == l.side || l.side.Raise(p) {
		p = l.side
		l.sideOpen = true
	}
	if p != nil && p != l.focused {
		p.Focus()
	}
	l.focused = p
}

func (l *layout) Browse(b *transcript.Block) {
	l.Focus(l.browser)
	l.browser.Select(b)
}

// returnToBrowser gives an open browser the keyboard back after a submission, at the tail.
func (l *layout) returnToBrowser() {
	if l.browser.IsOpen() {
		l.Focus(l.browser)
		l.browser.Follow()
	}
}

// forgetTranscript closes all that showed a part of the last transcript.
func (l *layout) forgetTranscript() {
	l.browser.Close()
	l.split, l.fullScreen = nil, nil
	l.focused = nil
}

func (l *layout) toggleBrowser() {
	if l.focused == l.browser {
		l.Close(l.browser)
	} else {
		l.Focus(l.browser)
	}
}

func (l *layout) toggleSide() {
	// On a narrow terminal an open pane is out of sight without the keyboard.
	if l.sideOpen && (!l.narrow() || l.focused == l.side) {
		l.Close(l.side)
	} else {
		l.Focus(l.side)
	}
}

// focusNext goes to a waiting question, or else round the composer and the open panes.
func (l *layout) focusNext() {
	if l.dialogs.Focus() {
		return
	}
	round := []pane.Pane{nil}
	if l.fullScreen != nil {
		round = append(round, l.fullScreen)
	}
	if l.browser.IsOpen() {
		round = append(round, l.browser)
	}
	if l.split != nil {
		round = append(round, l.split)
	}
	if l.sideOpen {
		round = append(round, l.side)
	}
	l.Focus(round[(slices.Index(round, l.focused)+1)%len(round)])
}

// entry is the line being typed in the pane that has the keyboard, or nil.
func (l *layout) entry() *pane.Entry {
	if typist, ok := l.focused.(pane.Typist); ok {
		return typist.Entry()
	}
	return nil
}

func (l *layout) resizeFocused(by int) {
	if l.focused == l.browser {
		l.outlineWidth = max(l.outlineWidth+by*resizeStep, 1)
	} else {
		l.resizeColumn(by)
	}
}

func (l *layout) resizeColumn(by int) { l.columnWidth = max(l.columnWidth+by*resizeStep, 1) }
func (l *layout) resizeSplit(by int)  { l.splitHeight = max(l.splitHeight+by, 1) }
