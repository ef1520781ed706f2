// Package pane is what the parts of a screen have in common: the Pane interface, and the Screen
// that they draw on. Each pane is a package under this one.
package pane

import (
	"workbench/app"
	"workbench/modes"
	"workbench/transcript"
	"workbench/ui/canvas"
	"workbench/ui/field"
	"workbench/ui/keys"
	"workbench/ui/render"
)

// Pane is a part of the screen that can have the keyboard. Only the screen's goroutine calls it.
type Pane interface {
	// Draw draws the pane, and offers the canvas what the mouse can do there.
	Draw(area canvas.Rect, focused bool)
	// Keys are the tables in force while the pane has the keyboard, the first winning.
	Keys() keys.Tables
	// Hint names the most useful of those keys, with " · " between them.
	Hint() string
	// Focus is called when the pane is given the keyboard.
	Focus()
}

// Tab is a pane within the side pane.
type Tab interface {
	Pane
	Title() string
}

// Typist is a pane that at times takes a line of text, such as a search.
type Typist interface {
	// Entry is the line being typed, or nil.
	Entry() *Entry
}

// Entry is a line of text that stands in the composer's place. While it does, only the pane's own
// keys and the editing keys are in force.
type Entry struct {
	Field *field.Field
	Mark  render.Span
	// Edited is called after each change.
	Edited func()
}

// Reporter is a pane with something to say above the composer while it has the keyboard.
type Reporter interface{ Report() string }

// Place is where a pane that comes and goes is shown. Each place holds one pane.
type Place int

const (
	// Split is beside the transcript, above the side pane.
	Split Place = iota
	// TallSplit is Split, with most of the side pane's height.
	TallSplit
	// FullScreen covers the transcript and all beside it, for as long as the pane has the keyboard.
	FullScreen
)

// Layout places the panes, and says which has the keyboard.
type Layout interface {
	Show(Pane, Place)
	// Shown is the pane in a place, or nil.
	Shown(Place) Pane
	Close(Pane)
	// Focus gives a pane or a tab the keyboard. With nil, the composer gets it.
	Focus(Pane)
	// Browse opens the browser at a block.
	Browse(*transcript.Block)
}

// Dialogs asks the screen's own questions.
type Dialogs interface {
	// Ask does not call use if the question is dismissed.
	Ask(q modes.Question, use func(modes.Answer))
}

// Composer takes text for the user to edit and submit.
type Composer interface {
	Compose(app.Input)
	// Offer is Compose that never disturbs typing, and Input is what is typed now.
	Offer(app.Input)
	Input() app.Input
	// Redo recalls an input, so that submitting it replaces that exchange.
	Redo(input *transcript.Block)
}

// Desktop reaches the programs around the terminal.
type Desktop interface {
	Copy(text string)
	// ClipboardImage calls use with the picture on the clipboard, or says why there is none.
	ClipboardImage(use func([]byte))
	// OpenImage shows an image block in the desktop's viewer.
	OpenImage(*transcript.Block)
	// OpenPage shows a block in the live page, or over ssh says how to.
	OpenPage(*transcript.Block)
	// Edit lends the terminal to the user's editor, at a line of a file.
	Edit(path string, line int) error
}
