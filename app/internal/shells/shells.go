// Package shells is the user's shells, as the rest of a session uses them. One is in front: it takes new
// commands, and the kernel and the model's commands follow its directory.
package shells

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"workbench/app/slash"
	"workbench/modes"
	"workbench/modes/shell"
	"workbench/transcript"
)

// most is how many shells may be open at once.
const most = 32

// LoginVariables lead to the user's ssh agent and display, and change with each login.
var LoginVariables = []string{"SSH_AUTH_SOCK", "SSH_AGENT_PID", "SSH_CONNECTION", "SSH_CLIENT", "SSH_TTY", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY"}

// Options is what a Set needs.
type Options struct {
	Host slash.Host
	// First describes the first shell. Its Cleared is called only for the shell in front.
	First shell.Options
}

// Set is shell mode: a modes.Mode and a modes.Helper with one shell or more. Any goroutine may use it.
type Set struct {
	opts Options
	// programs owns what runs beside the shells, so that closing one ends none of it. It starts no shell.
	programs *shell.Mode
	// closing counts the shells that are being hung up on.
	closing sync.WaitGroup

	// mu is never held while calling the session or a shell.
	mu sync.Mutex
	// open is in the order of the numbers, none of which is used twice. It is replaced, and never written to.
	open       []*numbered
	front      *numbered
	lastNumber int
	login      []string
	closed     bool
}

type numbered struct {
	*shell.Mode
	number int
	// running is the scope of the command that runs, or zero. The set's mu guards it.
	running transcript.Scope
}

// New starts no shell.
func New(opts Options) *Set {
	s := &Set{opts: opts, programs: shell.New(opts.First), lastNumber: 1, login: ofLogin(opts.First.Environ)}
	s.front = &numbered{Mode: shell.New(s.optionsOf(1)), number: 1}
	s.open = []*numbered{s.front}
	return s
}

func (s *Set) optionsOf(number int) shell.Options {
	opts := s.opts.First
	opts.Label = func() int { return s.Label(number) }
	opts.Ended = func() bool { return s.remove(number) == nil }
	opts.Cleared = func() {
		if s.Front() == number {
			s.opts.First.Cleared()
		}
	}
	return opts
}

func (s *Set) all() []*numbered {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.open
}

func (s *Set) inFront() *numbered {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.front
}

func (s *Set) find(number int) (*numbered, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.findLocked(number)
}

func (s *Set) findLocked(number int) (*numbered, error) {
	if at := slices.IndexFunc(s.open, func(sh *numbered) bool { return sh.number == number }); at >= 0 {
		return s.open[at], nil
	}
	if number >= 1 && number <= s.lastNumber {
		return nil, fmt.Errorf("shell %d has been closed", number)
	}
	return nil, fmt.Errorf("there is no shell %d; /shells lists them", number)
}

// Front is the number of the shell in front.
func (s *Set) Front() int { return s.inFront().number }

// Label is a shell's number as blocks and the status bar show it: zero while the first is alone.
func (s *Set) Label(number int) int {
	if number == 1 && len(s.all()) == 1 {
		return 0
	}
	return number
}

// Open brings a new shell to the front, with the directory and the exported variables of another.
func (s *Set) Open(like int) (number int, err error) {
	parent, err := s.find(like)
	if err != nil {
		return 0, err
	}
	s.mu.Lock()
	s.lastNumber++
	number = s.lastNumber
	s.mu.Unlock()
	opened := &numbered{Mode: parent.Sibling(s.optionsOf(number)), number: number}
	if err := s.add(opened); err != nil {
		return 0, err
	}
	// A command that began while its shell was alone now has to say which that is.
	if running := s.runningIn(parent); running.Log != nil {
		running.Log.Describe(running.Parent, func(meta *transcript.Meta) { meta.Shell = like })
	}
	s.announce("Shell %d is new, and in front.", number)
	opened.Warm()
	return number, nil
}

func (s *Set) add(opened *numbered) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return modes.ErrSessionEnded
	}
	if len(s.open) >= most {
		return fmt.Errorf("%d shells are open, which is the limit; /shells close N closes one", most)
	}
	s.open = append(slices.Clone(s.open), opened)
	s.front = opened
	return nil
}

func (s *Set) bringToFront(number int) error {
	s.mu.Lock()
	chosen, err := s.findLocked(number)
	if err == nil {
		s.front = chosen
	}
	s.mu.Unlock()
	if err == nil {
		s.announce("Shell %d is in front.", number)
	}
	return err
}

var errOnlyShell = errors.New("that is the only shell; `exit` in it starts it afresh")

// remove hangs up on a shell, and does not wait for its end.
func (s *Set) remove(number int) error {
	s.mu.Lock()
	removed, err := s.findLocked(number)
	switch {
	case err != nil:
	case s.closed:
		err = modes.ErrSessionEnded
	case len(s.open) == 1:
		err = errOnlyShell
	default:
		s.open = slices.DeleteFunc(slices.Clone(s.open), func(sh *numbered) bool { return sh == removed })
		if s.front == removed {
			s.front = s.open[len(s.open)-1]
		}
		s.closing.Go(func() { _ = removed.Close() }) // it never fails
	}
	front := s.front.number
	s.mu.Unlock()
	if err == nil {
		s.announce("Shell %d is closed. Shell %d is in front.", number, front)
	}
	return err
}

// announce tells the model too, since its commands follow the shell in front.
func (s *Set) announce(format string, args ...any) {
	s.opts.Host.Log().Add(transcript.Block{Kind: transcript.Event, Text: fmt.Sprintf(format, args...), Private: s.opts.First.Private()})
}

// SetLogin gives every shell the ssh agent and the display of an environment, where they differ from the last login's.
func (s *Set) SetLogin(environ []string) {
	login := ofLogin(environ)
	s.mu.Lock()
	changes := shell.Differences(s.login, login)
	s.login = login
	s.mu.Unlock()
	for _, sh := range s.all() {
		sh.Export(changes)
	}
}

func ofLogin(environ []string) []string {
	return slices.DeleteFunc(slices.Clone(environ), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !slices.Contains(LoginVariables, name)
	})
}
