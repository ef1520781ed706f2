package ui

import (
	"context"
	"image"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gdamore/tcell/v2"
	"github.com/stretchr/testify/require"

	"workbench/app"
	"workbench/modes"
	"workbench/transcript"
	"workbench/ui/canvas"
	"workbench/ui/render"
	"workbench/ui/tty"
)

// simulated is a Terminal with nothing behind it.
type simulated struct {
	tcell.SimulationScreen
	events chan tcell.Event
	// frames has the text of the newest frame.
	frames chan string
	copied chan string
}

func newSimulated(t *testing.T, cols, rows int) *simulated {
	screen := tcell.NewSimulationScreen("UTF-8")
	require.NoError(t, screen.Init())
	screen.SetSize(cols, rows)
	t.Cleanup(screen.Fini)
	return &simulated{screen, make(chan tcell.Event, 64), make(chan string, 1), make(chan string, 1)}
}

func (s *simulated) Events() <-chan tcell.Event                  { return s.events }
func (s *simulated) Pasted(*tcell.EventKey) (tty.Paste, bool)    { return tty.Paste{}, false }
func (s *simulated) Changed() <-chan struct{}                    { return nil }
func (s *simulated) LostCells() bool                             { return false }
func (s *simulated) DarkBackground() bool                        { return true }
func (s *simulated) Picture(image.Image, int, int) []render.Line { return nil }
func (s *simulated) UsePictures(string) (image.Point, int)       { return image.Point{}, 0 }
func (s *simulated) Place([]canvas.Patch)                        {}
func (s *simulated) OpenFile(context.Context, string) error      { return nil }
func (s *simulated) Watched() bool                               { return true }
func (s *simulated) Notify(context.Context, string, string)      {}
func (s *simulated) Bell()                                       {}
func (s *simulated) SetStatus(tty.Status)                        {}
func (s *simulated) Scrollback(context.Context, string)          {}
func (s *simulated) Edit(path string) error {
	return os.WriteFile(path, []byte("from the editor\n"), 0o600)
}

func (s *simulated) ClipboardImage(ctx context.Context) ([]byte, error) { return nil, ctx.Err() }

func (s *simulated) Copy(_ context.Context, text string) string {
	s.copied <- text
	return "to the test"
}

func (s *simulated) Show() {
	select {
	case <-s.frames:
	default:
	}
	s.frames <- s.text()
}

func (s *simulated) text() string {
	var text strings.Builder
	cols, rows := s.Size()
	for y := range rows {
		for x := range cols {
			char, _, _ := s.Get(x, y)
			text.WriteString(char)
		}
		text.WriteString("\n")
	}
	return text.String()
}

// await returns the first frame that has a text.
func (s *simulated) await(t *testing.T, want string) string {
	t.Helper()
	var frame string
	for !strings.Contains(frame, want) {
		select {
		case frame = <-s.frames:
		case <-time.After(time.Minute):
			t.Fatalf("no frame has %q. The last:\n%s", want, frame)
		}
	}
	return frame
}

func keyEvent(name string) *tcell.EventKey {
	for key, known := range tcell.KeyNames {
		if strings.EqualFold(known, name) {
			return tcell.NewEventKey(key, 0, 0)
		}
	}
	if char, ok := strings.CutPrefix(name, "alt-"); ok {
		return tcell.NewEventKey(tcell.KeyRune, rune(char[0]), tcell.ModAlt)
	}
	return tcell.NewEventKey(tcell.KeyRune, []rune(name)[0], 0)
}

// openSession has an exchange for each word, and starts no process.
func openSession(t *testing.T, words ...string) *app.Session {
	for _, variable := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"} {
		t.Setenv(variable, t.TempDir())
	}
	session, err := app.Open(app.Options{Dir: t.TempDir(), Interactive: true})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, session.Close()) })
	for _, word := range words {
		input := session.Log().Add(transcript.Block{Kind: transcript.Shell, Text: "echo " + word})
		session.Log().Add(transcript.Block{Kind: transcript.Output, Parent: input, Text: word + "\n"})
	}
	return session
}

// stepped is a screen that the test's own goroutine runs, a key and a frame at a time.
type stepped struct {
	*workspace
	terminal *simulated
}

func newStepped(t *testing.T, cols int, words ...string) stepped {
	ctx, stop := context.WithCancel(t.Context())
	t.Cleanup(stop)
	terminal := newSimulated(t, cols, 24)
	w := newWorkspace(ctx, stop, openSession(t, words...), terminal)
	w.Client = w.Session.Join(app.ClientOptions{Screen: true})
	w.chooseMode(modes.Prompt)
	s := stepped{w, terminal}
	s.frame()
	return s
}

func (s stepped) frame() string {
	s.runPosted()
	s.Draw(s.terminal)
	return s.terminal.text()
}

// press presses keys, with spaces between their names, and returns the last frame.
func (s stepped) press(names string) (frame string) {
	for _, name := range strings.Fields(names) {
		s.HandleKey(keyEvent(name))
		frame = s.frame()
	}
	return frame
}

// write types text, and returns the frame.
func (s stepped) write(text string) string {
	for _, char := range text {
		s.HandleKey(tcell.NewEventKey(tcell.KeyRune, char, 0))
	}
	return s.frame()
}
