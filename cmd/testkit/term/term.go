// Package term runs a program on a pty and keeps its screen, for tests, benchmarks and pictures.
package term

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/creack/pty"

	"workbench/kernel/sys"
	"workbench/transcript/vt"
)

// keptOutput is how much of what the program wrote is kept as written.
const keptOutput = 8 << 20

// Term is a running program and its screen.
type Term struct {
	Cmd *exec.Cmd
	Pty *os.File

	mu      sync.Mutex
	screen  *vt.Screen
	raw     bytes.Buffer
	drawing bool          // inside a synchronised update, when the screen is half drawn
	changed chan struct{} // closed and replaced at each change
	ended   chan struct{} // closed when the program has exited and its output is read
}

// Start runs a command on a new pty.
func Start(cmd *exec.Cmd, cols, rows int) (*Term, error) {
	master, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: uint16(cols), Rows: uint16(rows)})
	if err != nil {
		return nil, err
	}
	t := &Term{Cmd: cmd, Pty: master, screen: vt.New(cols, rows), changed: make(chan struct{}), ended: make(chan struct{})}
	t.screen.Answers = master
	go func() {
		defer close(t.ended)
		for buffer := make([]byte, 64<<10); ; {
			n, err := master.Read(buffer)
			t.show(buffer[:n])
			if err != nil {
				_ = cmd.Wait() // ProcessState has the result
				return
			}
		}
	}()
	return t, nil
}

func (t *Term) show(output []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, _ = t.screen.Write(output)
	t.raw.Write(output)
	if t.raw.Len() > keptOutput {
		t.raw.Next(keptOutput / 2)
	}
	recent := t.raw.Bytes()[max(t.raw.Len()-len(output)-8, 0):]
	if at := max(bytes.LastIndex(recent, []byte("\x1b[?2026h")), bytes.LastIndex(recent, []byte("\x1b[?2026l"))); at >= 0 {
		t.drawing = recent[at+7] == 'h'
	}
	close(t.changed)
	t.changed = make(chan struct{})
}

// Send writes bytes as if typed.
func (t *Term) Send(keys string) error {
	_, err := t.Pty.WriteString(keys)
	return err
}

// Resize changes the terminal's size.
func (t *Term) Resize(cols, rows int) error {
	t.Look(func(screen *vt.Screen) { screen.Resize(cols, rows) })
	return pty.Setsize(t.Pty, &pty.Winsize{Cols: uint16(cols), Rows: uint16(rows)})
}

// Look calls fn with the screen, which holds still meanwhile.
func (t *Term) Look(fn func(*vt.Screen)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	fn(t.screen)
}

// Text is the screen's rows.
func (t *Term) Text() (text string) {
	t.Look(func(screen *vt.Screen) { text = strings.Join(screen.Lines(), "\n") })
	return text
}

// Raw is what the program has lately written, escapes and all.
func (t *Term) Raw() (raw string) {
	t.Look(func(*vt.Screen) { raw = t.raw.String() })
	return raw
}

// Await returns the first whole frame whose text meets a condition. The condition may also look at
// things off the screen, so it is tried again every so often.
func (t *Term) Await(limit time.Duration, holds func(text string) bool) (string, error) {
	deadline := time.After(limit)
	for over := false; ; {
		t.mu.Lock()
		text := strings.Join(t.screen.Lines(), "\n")
		changed := t.changed
		drawing := t.drawing
		t.mu.Unlock()
		if (!drawing || over) && holds(text) {
			return text, nil
		}
		if over {
			return text, fmt.Errorf("the program ended with %v", t.Cmd.ProcessState)
		}
		select {
		case <-changed:
		case <-time.After(50 * time.Millisecond):
		case <-t.ended:
			over = true
		case <-deadline:
			return text, fmt.Errorf("still not so after %v", limit)
		}
	}
}

// Wait returns the exit status, or -1 for a signal.
func (t *Term) Wait(limit time.Duration) (int, error) {
	select {
	case <-t.ended:
		return t.Cmd.ProcessState.ExitCode(), nil
	case <-time.After(limit):
		return 0, errors.New("the program is still running")
	}
}

// Close hangs up on the program, and kills it if it stays.
func (t *Term) Close() {
	for _, signal := range []os.Signal{sys.HangUp, sys.Kill} {
		_ = t.Cmd.Process.Signal(signal) // it may have ended
		if _, err := t.Wait(10 * time.Second); err == nil {
			break
		}
	}
	_ = t.Pty.Close()
}

// Key is the bytes that a terminal sends for a key, named as in the key table.
func Key(name string) string {
	named := map[string]string{
		"enter": "\r", "tab": "\t", "shift-tab": "\x1b[Z", "backspace": "\x7f", "delete": "\x1b[3~", "space": " ",
		// Unlike a bare ESC, this cannot run together with the next key.
		"esc":  "\x1b[27u",
		"pgup": "\x1b[5~", "pgdn": "\x1b[6~", "shift-enter": "\x1b[13;2u",
		"F1": "\x1bOP", "F2": "\x1bOQ", "F3": "\x1bOR", "F4": "\x1bOS", "F6": "\x1b[17~",
	}
	if keys, ok := named[name]; ok {
		return keys
	}
	parts := strings.Split(name, "-")
	last, held := parts[len(parts)-1], func(modifier string) bool { return slices.Contains(parts, modifier) }
	if final, ok := map[string]string{"up": "A", "down": "B", "right": "C", "left": "D", "end": "F", "home": "H"}[last]; ok {
		code := 1
		for bit, modifier := range []string{"shift", "alt", "ctrl"} {
			if held(modifier) {
				code += 1 << bit
			}
		}
		return strings.Replace(fmt.Sprintf("\x1b[1;%d%s", code, final), "1;1", "", 1)
	}
	switch {
	case held("ctrl"):
		return string(rune(last[0] & 0x1f))
	case held("shift") && last[0] >= '1' && last[0] <= '9':
		return "\x1b" + string("!@#$%^&*("[last[0]-'1'])
	case held("alt"):
		return "\x1b" + Key(last)
	}
	return name
}
