// Package ui is the full screen. The tview goroutine owns all its state; other goroutines reach it
// only through post.
package ui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"workbench/app"
	"workbench/modes"
	"workbench/transcript"
	"workbench/ui/tty"
)

const (
	// frameTime is the least time between the frames of a continuing stream.
	frameTime = 50 * time.Millisecond
	// After a slow frame, the pause is this many times its cost, which leaves the rest for keys and streams.
	pausePerCost = 4
)

// Options says how the screen opens.
type Options struct {
	Session app.Options
	// Mode is the mode in front. Empty follows the settings.
	Mode modes.Name
	// Pick opens the picker of this directory's sessions.
	Pick bool
	// Submit is run first.
	Submit []app.Input
}

// Run shows the screen until the user quits.
func Run(opts Options) (err error) {
	ctx, quit := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer quit()
	// An editor gets ctrl-C as a signal, and so then does this process.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT)
	w := newWorkspace(ctx, quit)
	opts.Session.Interactive = true
	if w.session, err = app.Open(opts.Session); err != nil {
		return err
	}
	w.client = w.session.Join(app.ClientOptions{Screen: true, Ask: w.ask, Intend: w.intend})
	defer func() { err = errors.Join(err, w.close()) }()
	onBackground := func(dark bool) { w.post(func() { w.darkBackground = dark }) }
	if w.terminal, err = tty.Open(onBackground, quit); err != nil {
		return err
	}
	defer w.terminal.Fini()
	w.prepare(opts)
	w.application = tview.NewApplication().SetScreen(w.terminal).SetRoot(w, true)
	// Capturing every key keeps tview from quitting on ctrl-C.
	w.application.SetInputCapture(func(key *tcell.EventKey) *tcell.EventKey {
		if ctx.Err() == nil { // keys still arrive after a quit
			w.handleKey(key)
		}
		return nil
	})
	go w.pace(func() { w.begin(opts) })
	return w.application.Run()
}

func (w *workspace) close() error {
	w.quit()
	err := w.session.Close()
	w.workers.Wait()
	if w.scratchDir != "" {
		_ = os.RemoveAll(w.scratchDir) // it is in the system's temporary folder in any case
	}
	// They are in no session, so this is the user's only copy.
	for _, job := range w.abandoned {
		if !holdsKey(job) {
			fmt.Printf("Not run: %s\n", transcript.Inert(job.Typed.Mode.Mark()+job.Typed.Text))
		}
	}
	if err == nil && w.terminal != nil && w.session.Log().Snapshot().Exchanges() > 0 {
		fmt.Printf("Resume with: workbench -r %s\n", w.session.ID())
	}
	return err
}

// pace draws after changes, and stops the application when the user quits. The first change after
// a pause is drawn at once, and so is the end of a run; only a continuing stream waits.
func (w *workspace) pace(afterFirstFrame func()) {
	// On the screen's own goroutine, since tcell loops for ever on a redraw that follows its end.
	defer w.application.QueueUpdate(w.application.Stop)
	w.application.QueueUpdateDraw(afterFirstFrame)
	for pause := time.Duration(0); w.awaitFrame(pause); {
		select {
		case <-w.client.Changed(): // this frame will show it
		default:
		}
		w.application.QueueUpdateDraw(w.runPosted)
		pause = max(frameTime, pausePerCost*time.Duration(w.frameCost.Load()))
	}
}

// awaitFrame waits for a reason to draw, and returns false if the user quits. A change to the
// session is no reason until the pause is over.
func (w *workspace) awaitFrame(pause time.Duration) bool {
	var changed <-chan struct{}
	rested := time.After(pause)
	for {
		select {
		case <-w.ctx.Done():
			return false
		case <-rested:
			changed = w.client.Changed()
		case <-w.keyed: // what a key causes, such as a program's echo, is no stream
			changed = w.client.Changed()
		case <-changed:
			return true
		case <-w.client.Ended():
			return true
		case <-w.posted:
			return true
		}
	}
}

// post has the screen's goroutine call fn, and draw. It never blocks.
func (w *workspace) post(fn func()) {
	w.mailboxMu.Lock()
	w.mailbox = append(w.mailbox, fn)
	w.mailboxMu.Unlock()
	modes.Poke(w.posted)
}

func (w *workspace) runPosted() {
	w.mailboxMu.Lock()
	posted := w.mailbox
	w.mailbox = nil
	w.mailboxMu.Unlock()
	w.refresh()
	for _, fn := range posted {
		fn()
	}
	w.deliverEarlyKeys()
}

// inBackground does slow work off the screen's goroutine, and hands its result back there.
func inBackground[T any](w *workspace, work func() T, done func(T)) {
	w.workers.Go(func() {
		result := work()
		w.post(func() { done(result) })
	})
}

// derived is a value that is too slow to work out for a frame, and may lag a little behind.
type derived[T any] struct {
	value T
	known bool
	from  any
	busy  bool
	next  time.Time
}

// derivedPause is the least time between two workings-out of a value while work is running.
const derivedPause = time.Second

// get returns the latest value, and works out a new one if what it came from has changed.
func (d *derived[T]) get(w *workspace, from any, work func() T) T {
	if from == d.from || d.busy {
		return d.value
	}
	if wait := time.Until(d.next); wait > 0 && len(w.activities) > 0 {
		w.redrawIn(wait)
		return d.value
	}
	d.from, d.busy, d.next = from, true, time.Now().Add(derivedPause)
	inBackground(w, work, func(value T) { d.value, d.known, d.busy = value, true, false })
	return d.value
}
