package ui

import (
	"slices"
	"time"

	"github.com/charmbracelet/x/ansi"

	"workbench/app"
	"workbench/app/config"
	"workbench/ui/console"
	"workbench/ui/pane"
	"workbench/ui/tty"
)

// briefWork would only make the title flicker.
const briefWork = time.Second

// titleMarks begin the window's title, where a narrow tab still shows them.
var titleMarks = map[ansi.ProgramState]string{
	ansi.ProgramStateWorking: "… ", ansi.ProgramStateBlocked: "? ", ansi.ProgramStateDone: "✓ ", ansi.ProgramStateError: "✗ ",
}

// attention tells a user who is looking elsewhere how the session stands.
type attention struct {
	screen   *pane.Screen
	terminal Terminal
	console  *console.Router
	// unseen is how work ended since the user last looked, or empty.
	unseen ansi.ProgramState
}

func (a *attention) setting() config.Notify { return config.Notify(a.screen.Session.Settings().Notify) }

// notify is called on any goroutine, and does not wait for the screen's, which may be lent to an editor.
func (a *attention) notify(n app.Notification) {
	s := a.screen
	switch setting := a.setting(); {
	case setting.Is(config.NotifyAuto):
		go a.terminal.Notify(s.Context, "workbench · "+s.Session.Title(), n.Text)
	case setting.Is(config.NotifyBell):
		go a.terminal.Bell()
	}
	s.Post(func() {
		switch n.Reason {
		case app.WorkDone:
			a.unseen = ansi.ProgramStateDone
		case app.WorkFailed:
			a.unseen = ansi.ProgramStateError
		}
	})
}

// update is called for each frame.
func (a *attention) update() {
	if a.unseen != "" && a.terminal.Watched() {
		a.unseen = ""
	}
	var status tty.Status
	if !a.setting().Is(config.NotifyOff) {
		status.State, status.Waiting = a.state()
	}
	status.Title = titleMarks[status.State] + a.screen.Session.Title() + " · workbench"
	a.terminal.SetStatus(status)
}

func (a *attention) state() (ansi.ProgramState, ansi.ProgramStatusKind) {
	s := a.screen
	for _, question := range s.Session.Questions() {
		if question.Call != nil {
			return ansi.ProgramStateBlocked, ansi.ProgramStatusKindPermission
		}
		if question.Mode != "" {
			return ansi.ProgramStateBlocked, ansi.ProgramStatusKindQuestion
		}
	}
	isLong := func(work app.Activity) bool { return !work.Since.IsZero() && time.Since(work.Since) > briefWork }
	switch {
	case a.unseen != "":
		return a.unseen, ""
	case a.console.FullScreen() == nil && slices.ContainsFunc(s.Activities, isLong):
		return ansi.ProgramStateWorking, ""
	}
	return ansi.ProgramStateIdle, ""
}
