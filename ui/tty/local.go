package tty

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gdamore/tcell/v2"
	"golang.org/x/term"

	"workbench/kernel/sys"
	"workbench/ui/editor"
)

const (
	// stallWait is how long a terminal may hold up the end that a signal has asked for.
	stallWait = time.Second
	// killWait is how long after a shell's `kill` its other signal may come.
	killWait = 100 * time.Millisecond
)

// ThisProcess is the Front of the terminal that this process was started on.
type ThisProcess struct{}

func (ThisProcess) Getenv(name string) string { return os.Getenv(name) }

func (ThisProcess) Edit(path string) error {
	// With the terminal in line mode, ctrl-\ signals this process too.
	quits := make(chan os.Signal, 1)
	signal.Notify(quits, sys.Quit)
	defer signal.Stop(quits)
	return editor.File(path)
}

func (ThisProcess) Run(ctx context.Context, input string, command ...string) error {
	helper := exec.CommandContext(ctx, command[0], command[1:]...)
	if input != "" {
		helper.Stdin = strings.NewReader(input)
	}
	return sys.Run(helper, sys.Attached)
}

func (ThisProcess) Output(ctx context.Context, command ...string) (string, error) {
	output, err := sys.Output(exec.CommandContext(ctx, command[0], command[1:]...))
	return string(output), err
}

// controllingDevice is the terminal that this process was started on.
type controllingDevice struct{ tcell.Tty }

func (controllingDevice) HasInput() bool { return sys.HasInput(os.Stdout, 0) }

// Local is the terminal that this process was started on, with the process's signals.
type Local struct {
	*Terminal
	device Device
	guard  *guard
	// ending is done after a signal to end, or a hang-up.
	ending  context.Context
	stalled atomic.Bool
}

// WatchSignals returns a context that a signal to end the process ends. After stop, such a signal kills it.
func WatchSignals() (ctx context.Context, stop context.CancelFunc) {
	// An editor gets ctrl-C as a signal, and so then does this process.
	signal.Notify(make(chan os.Signal, 1), sys.Interrupt)
	return signal.NotifyContext(context.Background(), sys.Terminate, sys.HangUp)
}

// OpenLocal takes over this process's terminal. ctx and stop are from WatchSignals. Once ctx has
// ended, a terminal that takes no output cannot block a caller for long.
func OpenLocal(ctx context.Context, stop context.CancelFunc) (*Local, error) {
	if !term.IsTerminal(int(os.Stdout.Fd())) {
		return nil, ErrNoTerminal
	}
	device, err := tcell.NewDevTty()
	if err != nil {
		return nil, fmt.Errorf("cannot open the terminal: %w", err)
	}
	l := &Local{device: controllingDevice{device}, ending: ctx}
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, sys.Continue)
	l.Terminal, err = Open(l.device, ThisProcess{}, stop)
	if err != nil {
		signal.Stop(continued)
		return nil, err
	}
	// Or a job that `kill` has continued would be stopped by its next read, before it could end.
	signal.Notify(make(chan os.Signal, 1), sys.BackgroundRead)
	l.guard = startGuard()
	go l.retakeAfterStops(continued)
	context.AfterFunc(ctx, l.breakStall)
	return l, nil
}

func (l *Local) retakeAfterStops(continued chan os.Signal) {
	defer signal.Stop(continued)
	for {
		select {
		case <-continued:
		case <-l.closed:
			return
		}
		if sys.InForeground(os.Stdout) || l.suspended.Load() {
			l.Retake()
			continue
		}
		// `kill` continues a stopped job so that it can end. After `bg`, it stops again until `fg`.
		select {
		case <-l.ending.Done():
			return
		case <-time.After(killWait):
		}
		if !sys.InForeground(os.Stdout) {
			_ = sys.Signal(os.Getpid(), sys.Freeze) // a process may always signal itself
		} else {
			l.Retake()
		}
	}
}

// breakStall waits for Close. If that does not come, it closes the device, which fails the write
// that blocks it.
func (l *Local) breakStall() {
	for {
		select {
		case <-l.closed:
			return
		case <-time.After(stallWait):
		}
		if !l.suspended.Load() { // an editor may hold unsaved work
			l.stalled.Store(true)
			_ = l.device.Close()
			return
		}
	}
}

// Close gives the terminal back, even from the background. One that has stalled is left to the guard,
// which resets it when it wakes.
func (l *Local) Close() {
	signal.Ignore(sys.BackgroundRead, sys.BackgroundWrite)
	l.Terminal.Close()
	if !l.stalled.Load() {
		l.guard.dismiss()
	}
}

// Print writes text after Close. It does not let a stalled terminal outlast a signal.
func (l *Local) Print(text string) {
	if l.stalled.Load() {
		return
	}
	written := make(chan struct{})
	go func() {
		defer close(written)
		_, _ = io.WriteString(os.Stdout, text) // there is nowhere else to say it
	}()
	select {
	case <-written:
		return
	case <-l.ending.Done():
	}
	select {
	case <-written:
	case <-time.After(stallWait):
	}
}
