package tty

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/gdamore/tcell/v2"

	"workbench/modes"
	"workbench/transcript"
	"workbench/ui/tty/emulator"
)

const (
	// awayAfter is how long without a key counts as looking elsewhere, on a terminal that reports no focus.
	awayAfter = time.Minute
	// focusLife is the same for a terminal in focus. Its user may have left the desk, or its link may be dead.
	focusLife = 3 * time.Minute
	// progressLife is how often a progress bar is sent again, since Ghostty drops one after 15 seconds.
	progressLife = 5 * time.Second
)

// presence follows whether the user is looking at the terminal.
type presence struct {
	mu sync.Mutex
	// reported is set once the terminal has told of its focus.
	reported, focused bool
	lastInput         time.Time
}

// note reports whether an event was about the focus.
func (p *presence) note(event tcell.Event) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch event := event.(type) {
	case *tcell.EventFocus:
		p.reported = true
		p.focused = event.Focused
		if event.Focused {
			p.lastInput = time.Now()
		}
		return true
	case *tcell.EventKey:
		p.focused = true
		p.lastInput = time.Now()
	case *tcell.EventMouse:
		p.lastInput = time.Now()
	}
	return false
}

func (t *Terminal) followFocus() {
	t.presence.lastInput = time.Now()
	t.EnableFocus()
}

func (t *Terminal) notePresence(event tcell.Event) {
	if t.presence.note(event) {
		modes.Poke(t.changed)
	}
}

// Watched reports whether the user is looking at the terminal, as far as is known. Any goroutine may call it.
func (t *Terminal) Watched() bool {
	p := &t.presence
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.reported && !t.suspended.Load() {
		return p.focused && time.Since(p.lastInput) < focusLife
	}
	return time.Since(p.lastInput) < awayAfter
}

// Bell rings the terminal's bell. Any goroutine may call it.
func (t *Terminal) Bell() { t.send("\a") }

// Notify shows a notification in the way that the terminal supports, or else rings the bell.
// It may start a program, so call it off the screen's goroutine.
func (t *Terminal) Notify(ctx context.Context, title, text string) {
	if !inTmux(t.front) {
		if sequence := emulator.Notification(emulator.Describe(t.front.Getenv), title, text); sequence != "" {
			t.send(sequence)
		} else {
			t.Bell()
		}
		return
	}
	// The bell marks the window, and is all that gets out of a pane that is out of sight or may not pass through.
	t.Bell()
	ctx, cancel := context.WithTimeout(ctx, helperTimeout)
	defer cancel()
	outer, _ := t.front.Output(ctx, "tmux", "display-message", "-p", "#{client_termname} #{client_termtype}") // the bell has rung
	if sequence := emulator.Notification(outer, title, text); sequence != "" {
		t.send(ansi.TmuxPassthrough(sequence))
	}
}

// Status is what a terminal shows of a program outside its cells.
type Status struct {
	Title string
	// State is empty for none. Waiting says what a blocked program waits for.
	State   ansi.ProgramState
	Waiting ansi.ProgramStatusKind
}

// shownStatus is the last Status that was sent. The terminal's mu guards it.
type shownStatus struct {
	Status
	progress string
	sent     time.Time
}

// SetStatus sends what has changed of the title, the progress bar and the program's status.
func (t *Terminal) SetStatus(status Status) { t.unlessSuspended(func() { t.sendStatus(status) }) }

// clearStatus leaves the title to tcell, which puts back the one that it found.
func (t *Terminal) clearStatus() { t.sendStatus(Status{Title: t.status.Title}) }

func (t *Terminal) sendStatus(status Status) {
	last := &t.status
	if status.Title != last.Title {
		t.SetTitle(strings.ReplaceAll(transcript.Inert(status.Title), "$<", "$ <")) // terminfo reads $< as a delay
	}
	changed := status.State != last.State || status.Waiting != last.Waiting
	last.Status = status
	if changed && emulator.TakesStatus(t.front.Getenv) {
		t.send(emulator.ProgramStatus(status.State, status.Waiting))
	}
	progress := emulator.Progress(status.State)
	isDue := progress != last.progress || progress != "" && time.Since(last.sent) > progressLife
	if !isDue || !emulator.TakesProgress(t.front.Getenv) {
		return
	}
	last.progress = progress
	last.sent = time.Now()
	if progress == "" {
		progress = ansi.ResetProgressBar
	}
	t.send(progress)
}
