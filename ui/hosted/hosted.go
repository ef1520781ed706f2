// Package hosted runs a screen in a host for each front that lends its terminal.
package hosted

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"workbench/app"
	"workbench/app/host"
	"workbench/app/host/live"
	"workbench/modes"
	"workbench/transcript"
	"workbench/ui"
	"workbench/ui/tty"
)

// draftFact keeps a draft in the file of a session that ends without the user's quitting.
const draftFact = "draft"

// Arrival is the details of a front's Hello.
type Arrival struct {
	Environ []string   `json:"environ"`
	Screen  ui.Options `json:"screen"`
	// Command is how the user starts workbench in the same folder.
	Command string `json:"command"`
	// HasFlags is set if the command line had flags that only a new host would apply.
	HasFlags bool `json:"has_flags,omitempty"`
}

// Screens are all the screens of one session, past and present. Any goroutine may use it.
type Screens struct {
	session *app.Session
	seats   seats
}

// New takes up any draft that the session ended with.
func New(session *app.Session) *Screens {
	s := &Screens{session: session}
	var seat ui.Seat
	if json.Unmarshal([]byte(session.Log().Fact(draftFact)), &seat.Draft) == nil {
		s.seats.left = append(s.seats.left, seat)
		session.Log().Set(draftFact, "")
	}
	return s
}

// SaveDraft records the newest draft that no screen has taken up.
func (s *Screens) SaveDraft() {
	draft, found := s.seats.draftToKeep()
	if !found {
		return
	}
	if encoded, err := json.Marshal(draft); err == nil {
		s.session.Log().Set(draftFact, string(encoded))
	}
}

// takeSeat is where a new screen starts.
func (s *Screens) takeSeat() (*sitter, ui.Seat) {
	sitter, seat := s.seats.take()
	console := s.session.Console()
	if seat.Draft.Text == "" && seat.LastQueue == "" && console != nil && console.FullScreen() {
		seat.Draft.Mode = modes.Shell
	}
	return sitter, seat
}

// Serve shows the session on a front's terminal, until one of them ends.
func (s *Screens) Serve(visit *host.Visit) {
	var arrival Arrival
	err := json.Unmarshal(visit.Hello.Details, &arrival)
	if err != nil || visit.File == nil {
		visit.Leave(host.Lost)
		return
	}
	s.welcome(visit, arrival)
	remote := tty.Borrow(visit.Ending, visit.Conn, visit.File, arrival.Environ)
	sitter, seat := s.takeSeat()
	arrival.Screen.Seat = seat
	arrival.Screen.Typed = func(now ui.Seat) { s.seats.update(sitter, now) }
	exit := ui.Exit{Seat: seat}
	err = remote.Show(func(ctx context.Context, terminal *tty.Terminal) (err error) {
		exit, err = ui.Run(ctx, s.session, terminal, arrival.Screen)
		return err
	})

	how := host.Lost
	switch {
	case exit.Quit:
		how = host.Quit
		exit.Seat = ui.Seat{}
	case exit.Detach:
		how = host.Detached
	}
	s.seats.leave(sitter, exit.Seat)
	// A session has no file before its first exchange.
	if _, hasDraft := s.seats.draftToKeep(); hasDraft && how != host.Quit && s.session.Log().Snapshot().Exchanges() == 0 {
		how = host.Unsaved
	}
	stopped := visit.Ending.Err() != nil
	outcome := visit.Leave(how)
	farewell := tty.Farewell{Attach: exit.Attach}
	if err = errors.Join(err, outcome.Err); err != nil {
		farewell.Error = err.Error()
	}
	farewell.Text = s.lastWords(arrival.Command, exit, outcome, stopped)
	remote.Farewell(farewell)
}

func (s *Screens) welcome(visit *host.Visit, arrival Arrival) {
	if visit.First {
		go s.mentionOthers()
		return
	}
	s.session.SetLogin(arrival.Environ)
	if arrival.HasFlags {
		s.session.Tell("This session was already running, so it keeps its own model, permissions and other settings. /set changes them.")
	}
}

func (s *Screens) mentionOthers() {
	if line := live.Mention(s.session.ID()); line != "" && s.session.Log().Snapshot().Exchanges() == 0 {
		s.session.Tell("%s", line)
	}
}

// lastWords say how to come back.
func (s *Screens) lastWords(command string, exit ui.Exit, outcome host.Outcome, stopped bool) string {
	var words strings.Builder
	command += " -r " + s.session.ID()
	if !outcome.Ended {
		return fmt.Sprintf("The session runs on. Come back with: %s\n", command)
	}
	// They are in no session, so this is the user's only copy.
	for _, in := range exit.NotRun {
		fmt.Fprintf(&words, "Not run: %s\n", transcript.Inert(in.Mode.Mark()+in.Text))
	}
	if stopped {
		words.WriteString("The session was stopped.\n")
	}
	if outcome.Err == nil && s.session.Log().Snapshot().Exchanges() > 0 {
		fmt.Fprintf(&words, "Resume with: %s\n", command)
	}
	return words.String()
}
