package drive

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/term"
	"workbench/transcript/vt"
	"workbench/transcript/width"
)

// Screen is a program on a terminal. Each wait fails the test with the screen as it then is.
type Screen struct {
	*term.Term
	t    testing.TB
	home *Home
}

// Start opens the full screen at 120x40, and waits for its first frame.
func (h *Home) Start(args ...string) *Screen {
	h.T.Helper()
	return h.StartSized(120, 40, args...)
}

// StartSized is Start at another size.
func (h *Home) StartSized(cols, rows int, args ...string) *Screen {
	h.T.Helper()
	s := h.Spawn(h.Command(Binary(h.T), args...), cols, rows)
	s.WaitFor("─")
	return s
}

// Spawn runs any Command on a terminal, and waits for nothing.
func (h *Home) Spawn(cmd *exec.Cmd, cols, rows int) *Screen {
	h.T.Helper()
	t, err := term.Start(cmd, cols, rows)
	require.NoError(h.T, err)
	h.T.Cleanup(func() {
		t.Close()
		if _, report, raced := strings.Cut(t.Raw(), "DATA RACE"); raced {
			h.T.Errorf("data race:%s", report)
		}
	})
	return &Screen{t, h.T, h}
}

// Type sends text as typed keys.
func (s *Screen) Type(text string) {
	s.t.Helper()
	require.NoError(s.t, s.Send(text))
}

// Key presses keys by their names in the key table, such as "alt-s", "ctrl-C", "F3" or "h".
func (s *Screen) Key(names ...string) {
	s.t.Helper()
	for _, name := range names {
		s.Type(term.Key(name))
	}
}

// Submit types a line and presses enter.
func (s *Screen) Submit(line string) {
	s.t.Helper()
	s.Type(line + "\r")
}

// Paste pastes text.
func (s *Screen) Paste(text string) {
	s.t.Helper()
	s.Type("\x1b[200~" + text + "\x1b[201~")
}

// Click clicks a cell, counted from 0.
func (s *Screen) Click(x, y int) {
	s.t.Helper()
	s.Type(fmt.Sprintf("\x1b[<0;%d;%dM\x1b[<0;%[1]d;%[2]dm", x+1, y+1))
}

// Drag presses in one cell and lets go in another.
func (s *Screen) Drag(fromX, fromY, toX, toY int) {
	s.t.Helper()
	s.Type(fmt.Sprintf("\x1b[<0;%d;%dM\x1b[<32;%d;%dM\x1b[<0;%[3]d;%[4]dm", fromX+1, fromY+1, toX+1, toY+1))
}

// Wheel turns the wheel over a cell: down, or up for a negative count.
func (s *Screen) Wheel(x, y, notches int) {
	s.t.Helper()
	button := 65
	if notches < 0 {
		button = 64
	}
	s.Type(strings.Repeat(fmt.Sprintf("\x1b[<%d;%d;%dM", button, x+1, y+1), max(notches, -notches)))
}

// Resize changes the terminal's size.
func (s *Screen) Resize(cols, rows int) {
	s.t.Helper()
	require.NoError(s.t, s.Term.Resize(cols, rows))
}

// Until waits for a condition, on the screen's text or on anything else, and returns that text.
func (s *Screen) Until(what string, holds func(text string) bool) string {
	s.t.Helper()
	text, err := s.Await(Patience, holds)
	if err != nil {
		s.t.Fatalf("waiting for %s: %v. The screen:\n%s", what, err, text)
	}
	return text
}

// WaitFor waits until the screen shows all the texts at once.
func (s *Screen) WaitFor(texts ...string) string {
	s.t.Helper()
	return s.Until(fmt.Sprintf("%q", texts), func(screen string) bool {
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(screen, text) })
	})
}

// WaitGone waits until the screen does not show a text.
func (s *Screen) WaitGone(text string) string {
	s.t.Helper()
	return s.Until(fmt.Sprintf("%q to go", text), func(screen string) bool { return !strings.Contains(screen, text) })
}

// WaitDone waits until an exchange's input is on screen, and has ended.
func (s *Screen) WaitDone(exchange int) string {
	s.t.Helper()
	return s.Until(fmt.Sprintf("exchange %d to end", exchange), func(screen string) bool {
		return slices.ContainsFunc(strings.Split(screen, "\n"), func(row string) bool {
			before, _, found := strings.Cut(row+" ", fmt.Sprintf(" #%d ", exchange))
			return found && !strings.ContainsFunc(before, func(r rune) bool { return r >= '⠀' && r <= '⣿' })
		})
	})
}

// Find waits for a text, and returns the cell where it first starts.
func (s *Screen) Find(text string) (x, y int) {
	s.t.Helper()
	return locate(s.WaitFor(text), text)
}

func locate(screen, text string) (x, y int) {
	before, _, _ := strings.Cut(screen, text)
	return width.String(before[strings.LastIndexByte(before, '\n')+1:]), strings.Count(before, "\n")
}

// StyleOf waits for a text, and returns how its first cell looks.
func (s *Screen) StyleOf(text string) (style vt.Style) {
	s.t.Helper()
	s.Until(fmt.Sprintf("%q", text), func(frame string) (found bool) {
		s.Look(func(screen *vt.Screen) {
			// The next frame may have moved it.
			found = strings.Contains(frame, text) && strings.Join(screen.Lines(), "\n") == frame
			if found {
				style = screen.Cell(locate(frame, text)).Style
			}
		})
		return found
	})
	return style
}

// Exit waits for the program to end, and returns its status.
func (s *Screen) Exit() int {
	s.t.Helper()
	status, err := s.Wait(Patience)
	require.NoError(s.t, err, s.Text())
	return status
}
