package ui

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"workbench/app"
	"workbench/modes"
	"workbench/transcript"
	"workbench/ui/canvas"
	"workbench/ui/composer"
	"workbench/ui/editor"
	"workbench/ui/render"
	"workbench/ui/tty"
	"workbench/ui/view"
)

// flashTime is how long a passing message stays, unless a key comes first.
const flashTime = 5 * time.Second

// focus is the part of the screen that has the keyboard, when no dialog or command has.
type focus int

const (
	inComposer focus = iota
	inBrowser
	inSplit
	inSide
)

// workspace is the whole screen, as one tview primitive.
type workspace struct {
	*tview.Box
	application *tview.Application
	terminal    *tty.Terminal
	session     *app.Session
	client      *app.Client
	bindings    []binding

	ctx           context.Context // ends when the user quits
	quit          context.CancelFunc
	workers       sync.WaitGroup
	mailboxMu     sync.Mutex
	mailbox       []func()
	posted, keyed chan struct{}
	frameCost     atomic.Int64

	// The session, as of this key or frame.
	log        *transcript.Log
	snapshot   *transcript.Snapshot
	activities []app.Activity

	canvas   canvas.Canvas
	renderer *render.Renderer
	view     *view.View
	redraw   *time.Timer
	redrawAt time.Time
	// dragging is the target of the mouse button that is down.
	dragging  canvas.Target
	lastMouse *tcell.EventMouse

	mode       modes.Name
	focus      focus
	flash      render.Span
	flashEnd   time.Time
	warnedQuit bool
	// abandoned are the inputs that were still waiting when the user quit.
	abandoned  []*app.Job
	scratchDir string

	theming
	typing
	asking
	consoleState
	browser browser
	panes   panes
}

func newWorkspace(ctx context.Context, quit context.CancelFunc) *workspace {
	w := &workspace{Box: tview.NewBox(), ctx: ctx, quit: quit, posted: make(chan struct{}, 1), keyed: make(chan struct{}, 1)}
	w.bindings, w.darkBackground = w.keyTable(), guessDarkBackground()
	w.history = map[modes.Name]*composer.History{modes.Code: {}, modes.Prompt: {}, modes.Shell: {}}
	return w
}

// prepare settles what the first frame shows.
func (w *workspace) prepare(opts Options) {
	w.canvas.NoColor = w.terminal.Colors() == 0
	w.mode = opts.Mode
	if w.mode == "" {
		w.mode = modes.Name(w.session.Settings().Mode)
	}
	if w.mode == modes.Code {
		if err := w.session.KernelMissing(); err != nil {
			w.session.Tell("%v\nOpening in shell mode.", err)
			w.mode = modes.Shell
		}
	}
}

// begin starts what must not delay the first frame.
func (w *workspace) begin(opts Options) {
	if opts.Pick {
		// A kernel started now would stand in the way of the one that the chosen session left running.
		inBackground(w, func() error { return w.session.PickSession(w.ctx) }, func(err error) {
			w.session.Warm(w.mode)
			if err != nil {
				w.session.Warn(err)
			}
		})
	} else {
		w.session.Warm(w.mode)
	}
	for _, in := range opts.Submit {
		w.client.Submit(in)
	}
	inBackground(w, w.session.PastInputs, w.extendHistory)
}

// refresh catches up with the session.
func (w *workspace) refresh() {
	log := w.session.Log()
	w.restyle(log != w.log)
	if log != w.log {
		w.log, w.view = log, view.New(w.renderer)
		w.browser, w.redoing, w.panes.split = browser{outlineWidth: w.browser.outlineWidth}, nil, nil
		w.focus = inComposer
	}
	w.snapshot, w.activities = log.Snapshot(), w.session.Activities()
	w.view.Renderer = w.renderer
	w.view.Show(w.snapshot, w.panes.main)
}

// redrawIn asks, from Draw, for another frame within some time.
func (w *workspace) redrawIn(wait time.Duration) {
	if at := time.Now().Add(wait); w.redrawAt.IsZero() || at.Before(w.redrawAt) {
		w.redrawAt = at
	}
}

// say shows a passing message above the composer.
func (w *workspace) say(format string, args ...any) {
	w.flash, w.flashEnd = render.Styled(fmt.Sprintf(format, args...), w.renderer.Theme.Warning), time.Now().Add(flashTime)
}

func (w *workspace) switchMode(mode modes.Name) {
	w.mode, w.lastQueue, w.popup, w.attached = mode, mode, nil, nil
	if mode == modes.Shell {
		w.detached = nil
	}
	w.returnToTyping()
	w.session.Warm(mode)
	for _, d := range w.dialogs {
		d.focused = d.Mode == "" || d.Mode == mode
	}
}

// returnToTyping gives the composer the keyboard. An open browser stays open, and gets it back on enter.
func (w *workspace) returnToTyping() { w.focus = inComposer }

// intend is called by the session, on any goroutine.
func (w *workspace) intend(intent app.Intent) {
	w.post(func() {
		switch intent := intent.(type) {
		case app.Compose:
			w.offer(intent.Input)
		case app.SwitchMode:
			w.switchMode(intent.Mode)
		case app.EditFile:
			w.lendTerminal(func() {
				err := editor.File(intent.Path)
				w.workers.Go(func() { intent.Done(err) })
			})
		case app.ClearView:
			w.view.Clear(w.log.Snapshot())
		case app.Quit:
			w.requestQuit()
		}
	})
}

// requestQuit quits, unless that would end or lose something and the user has not been told.
func (w *workspace) requestQuit() {
	warning := w.session.QuitWarning()
	if err := w.session.Unsaved(); err != nil {
		warning = err.Error()
	} else if warning == "" && (w.session.Busy(modes.Code) || w.session.Busy(modes.Prompt)) {
		warning = "Work is still running"
	}
	if waiting := len(w.waiting()); waiting > 0 && warning != "" {
		warning = fmt.Sprintf("%s, and %s will not run", strings.TrimSuffix(warning, "."), transcript.Count(waiting, "waiting input"))
	}
	if warning == "" || w.warnedQuit {
		w.abandoned = w.waiting()
		w.quit()
		return
	}
	w.warnedQuit = true
	w.say("%s · ctrl-D again quits", strings.TrimSuffix(warning, "."))
}

// waiting lists the submissions that have not begun.
func (w *workspace) waiting() []*app.Job {
	var jobs []*app.Job
	for _, a := range w.activities {
		if a.Since.IsZero() {
			jobs = append(jobs, a.Job)
		}
	}
	return jobs
}

func (w *workspace) copyText(text string) {
	inBackground(w, func() string { return w.terminal.Copy(w.ctx, text) }, func(where string) {
		w.say("Copied %s %s", transcript.Count(len([]rune(text)), "character"), where)
	})
}
