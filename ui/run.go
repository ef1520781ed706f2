// Package ui is the full screen: its layout, and the way of each key to a pane, a question, a command
// or the composer. One goroutine owns all of a screen's state, and others reach it only through its
// mailbox. A process may run any number of screens.
package ui

import (
	"cmp"
	"context"
	"image"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"workbench/app"
	"workbench/modes"
	"workbench/ui/canvas"
	"workbench/ui/composer"
	"workbench/ui/render"
	"workbench/ui/tty"
)

// Terminal is all that a screen knows of the world outside its session. A tty.Terminal is one.
type Terminal interface {
	// Screen has been started, and is not ended by this package.
	tcell.Screen
	// Events are the keys, the mouse and the resizes.
	Events() <-chan tcell.Event
	// Pasted returns the paste that a key stands for, if it stands for one.
	Pasted(*tcell.EventKey) (tty.Paste, bool)
	// Changed receives when the terminal needs a frame for a reason of its own.
	Changed() <-chan struct{}
	// LostCells reports whether the terminal may have lost some of what it showed since the last call.
	LostCells() bool
	DarkBackground() bool
	// Picture is a render.Graphics. Its lines are of no use once the generation has changed.
	Picture(picture image.Image, columns, rows int) []render.Line
	// UsePictures takes the images setting, and returns the pixels in a cell, if they matter.
	UsePictures(setting string) (cell image.Point, generation int)
	// Place says which parts of pictures the next Show is to paint.
	Place([]canvas.Patch)

	// Watched reports whether the user is looking at the terminal. Any goroutine may call it, Notify and Bell.
	Watched() bool
	Notify(ctx context.Context, title, text string)
	Bell()
	// SetStatus keeps the window's title and progress true. It is cheap when nothing has changed.
	SetStatus(tty.Status)
	// Scrollback writes text outside the full screen, and waits for a key.
	Scrollback(ctx context.Context, text string)

	// Edit lends the terminal to the user's editor, for one file.
	Edit(path string) error
	// Copy puts text on the clipboard, and says where it went. Any goroutine may call it.
	Copy(ctx context.Context, text string) string
	// ClipboardImage returns the picture on the clipboard. Any goroutine may call it.
	ClipboardImage(ctx context.Context) ([]byte, error)
	// OpenFile shows a file on the user's desktop. Any goroutine may call it.
	OpenFile(ctx context.Context, path string) error
}

// Options says how the screen opens.
type Options struct {
	// Mode is the mode in front. Empty follows the settings.
	Mode modes.Name
	// Pick opens the picker of this directory's sessions.
	Pick bool
	// Submit is run first.
	Submit []app.Input
	// Seat is where an earlier screen left off.
	Seat Seat
	// Typed, if set, gets the seat after each key. It runs on the screen's goroutine.
	Typed func(Seat) `json:"-"`
}

// Seat is what a screen holds that its session does not.
type Seat struct {
	// Draft is the composer's text, in the mode that was in front.
	Draft app.Input
	// LastQueue is where the last input went, and so whose program may have the keyboard.
	LastQueue modes.Name
}

// Exit is how a screen ended.
type Exit struct {
	// Quit is set if the user quit for good, and Detach if they asked the session to stay.
	Quit, Detach bool
	// Attach is the id of the live session that they chose in place of this one.
	Attach string
	Seat   Seat
	// NotRun are the inputs that were then waiting or held, as typed.
	NotRun []app.Input
}

// Run shows a session on a terminal until the user quits or ctx ends. It closes neither.
func Run(ctx context.Context, session *app.Session, terminal Terminal, opts Options) (Exit, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	w := newWorkspace(ctx, stop, session, terminal)
	defer w.desktop.removeFiles()
	w.Client = session.Join(app.ClientOptions{Screen: true, Ask: w.dialogs.Await, Intend: w.intend, Watched: terminal.Watched})
	defer w.Client.Leave()
	w.chooseMode(cmp.Or(opts.Mode, opts.Seat.Draft.Mode))
	w.LastQueue = cmp.Or(opts.Seat.LastQueue, w.LastQueue)
	w.composer.Field.Set(opts.Seat.Draft.Text, opts.Seat.Draft.Pasted)
	if !opts.Pick && len(opts.Submit) == 0 {
		w.firstPage.Open()
	}
	application := tview.NewApplication().SetScreen(&borrowedScreen{terminal, make(chan struct{})}).SetRoot(w, true)
	// Capturing every key keeps tview from quitting on ctrl-C.
	application.SetInputCapture(func(key *tcell.EventKey) *tcell.EventKey {
		if ctx.Err() == nil { // keys still arrive after a quit
			w.HandleKey(key)
		}
		if opts.Typed != nil {
			opts.Typed(w.seat())
		}
		return nil
	})
	go func() {
		application.QueueUpdateDraw(func() { w.begin(opts) })
		w.pacer.run(w.Screen, terminal, func() { application.QueueUpdateDraw(w.runPosted) })
		application.QueueUpdate(application.Stop)
	}()
	err := application.Run()
	w.exit.Seat = w.seat()
	return w.exit, err
}

func (w *workspace) seat() Seat { return Seat{Draft: w.composer.Input(), LastQueue: w.LastQueue} }

// borrowedScreen keeps tview from starting, clearing and ending the terminal.
type borrowedScreen struct {
	Terminal
	returned chan struct{}
}

func (b *borrowedScreen) Init() error { return nil }
func (b *borrowedScreen) Fini()       { close(b.returned) }

// Clear does nothing. tview calls it for every frame, which would resend the whole screen.
func (b *borrowedScreen) Clear() {}

func (b *borrowedScreen) PollEvent() tcell.Event {
	select {
	case event := <-b.Events():
		return event
	case <-b.returned:
		return nil
	}
}

// asTyped lists submissions for the user to copy, without those that may hold a credential.
func asTyped(jobs []*app.Job) []app.Input {
	var inputs []app.Input
	for _, job := range jobs {
		if !composer.HoldsCredential(job) {
			inputs = append(inputs, job.Typed)
		}
	}
	return inputs
}
