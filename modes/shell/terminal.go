package shell

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

const (
	ctrlC = "\x03"
	ctrlD = "\x04"
	// maxUnsent bounds the input that waits for a program that does not read.
	maxUnsent = 32 << 20
	// maxAfterExit bounds what is read from a leftover job once the program itself has ended.
	maxAfterExit = 1 << 20
	// grace is how long a process has to end by itself before it is killed.
	grace = time.Second
	// pieceSize is how much input is sent at a time.
	pieceSize = 512
)

// Size is a terminal's size in cells.
type Size struct{ Cols, Rows int }

// terminal is a pty and the process that leads its session. Any goroutine may use it.
type terminal struct {
	cmd    *exec.Cmd
	master *os.File
	// slave is our own non-blocking view of the program's side.
	slave *os.File
	// exited closes when the leader has ended, and done when its output has been delivered too.
	exited, done chan struct{}

	mu      sync.Mutex
	unsent  []byte
	sending bool
}

// startTerminal starts cmd on a new pty. The caller must then call pump.
func startTerminal(cmd *exec.Cmd, size Size) (*terminal, error) {
	blocking, tty, err := pty.Open()
	if err != nil {
		return nil, fmt.Errorf("no terminal could be opened: %w", err)
	}
	defer blocking.Close()
	defer tty.Close()
	t := &terminal{cmd: cmd, exited: make(chan struct{}), done: make(chan struct{})}
	if t.master, err = interruptible(blocking); err != nil {
		return nil, err
	}
	if t.slave, err = os.OpenFile(tty.Name(), os.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK, 0); err != nil {
		return nil, errors.Join(err, t.master.Close())
	}
	t.resize(size)
	modes := t.modes()
	modes.Iflag |= unix.IUTF8 // backspace takes a whole character
	t.setModes(modes)

	if cmd.Stdout, cmd.Stderr = tty, tty; cmd.Stdin == nil {
		cmd.Stdin = tty
	}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setsid, cmd.SysProcAttr.Setpgid = true, false
	cmd.SysProcAttr.Setctty, cmd.SysProcAttr.Ctty = true, 1
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, t.master.Close(), t.slave.Close())
	}
	return t, nil
}

// interruptible duplicates a file into one whose reads end at a deadline or at Close.
func interruptible(f *os.File) (*os.File, error) {
	fd, err := -1, os.ErrClosed
	withFD(f, func(original int) { fd, err = unix.FcntlInt(uintptr(original), unix.F_DUPFD_CLOEXEC, 0) })
	if err == nil {
		err = unix.SetNonblock(fd, true)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name(), err)
	}
	return os.NewFile(uintptr(fd), f.Name()), nil
}

// pump delivers output until the leader ends, then hangs up, and calls finish with its exit status.
func (t *terminal) pump(deliver func([]byte), finish func(exit int)) {
	go func() {
		_ = t.cmd.Wait() // the status is in ProcessState
		close(t.exited)
		_ = t.master.SetReadDeadline(time.Now())
	}()
	buffer := make([]byte, 64<<10)
	for {
		n, err := t.master.Read(buffer)
		if err != nil {
			break
		}
		deliver(buffer[:n])
	}
	<-t.exited
	deliver(readReady(t.master, maxAfterExit))
	_, _ = t.master.Close(), t.slave.Close()
	exit := t.cmd.ProcessState.ExitCode()
	if status, ok := t.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		exit = exitBy(status.Signal())
	}
	finish(exit)
	close(t.done)
}

// exitBy is the status that shells give a command which a signal ended.
func exitBy(signal syscall.Signal) int { return 128 + int(signal) }

// hangUp ends the session as closing a terminal's window does, calls then, and waits for the leader.
func (t *terminal) hangUp(then func()) {
	_ = t.master.Close()
	then()
	if !t.exitsWithin(grace) {
		_ = t.cmd.Process.Kill()
	}
	<-t.done
}

func (t *terminal) exitsWithin(limit time.Duration) bool {
	select {
	case <-t.exited:
		return true
	case <-time.After(limit):
		return false
	}
}

// Write queues input for the program, and never blocks.
func (t *terminal) Write(input []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	// Ctrl-C must not wait behind a paste that is not being read, nor drop a key that came just before it.
	if string(input) == ctrlC && len(t.unsent) > pieceSize {
		t.unsent = nil
	}
	if len(t.unsent) > maxUnsent {
		return 0, errors.New("the program is not reading its input")
	}
	if t.unsent = append(t.unsent, input...); !t.sending {
		t.sending = true
		go t.sendQueued()
	}
	return len(input), nil
}

func (t *terminal) send(input string) { _, _ = t.Write([]byte(input)) }

// sendQueued ends when the queue is empty or the pty is closed.
func (t *terminal) sendQueued() {
	for {
		t.mu.Lock()
		n := min(len(t.unsent), pieceSize)
		piece := t.unsent[:n]
		t.unsent, t.sending = t.unsent[n:], n > 0
		t.mu.Unlock()
		if n == 0 {
			return
		}
		if _, err := t.master.Write(piece); err != nil {
			return
		}
	}
}

// takeUnread empties the input, undoes a ctrl-S, and returns what no program had read.
func (t *terminal) takeUnread() []byte {
	withFD(t.slave, resumeOutput)
	modes := t.modes()
	raw := modes
	raw.Lflag &^= unix.ICANON // or an unfinished line stays behind
	t.setModes(raw)
	defer t.setModes(modes)
	t.mu.Lock()
	unsent := t.unsent
	t.unsent = nil
	t.mu.Unlock()
	return append(readReady(t.slave, maxUnsent), unsent...)
}

// hasUnread reports whether a read by the program would return at once.
func (t *terminal) hasUnread() (ready bool) {
	withFD(t.slave, func(fd int) {
		// Not poll, which macOS refuses for terminals.
		var set unix.FdSet
		if fd < unix.FD_SETSIZE {
			set.Set(fd)
			n, _ := unix.Select(fd+1, &set, nil, nil, &unix.Timeval{})
			ready = n > 0
		}
	})
	return ready
}

// beingRead reports whether a process is blocked in a read. Linux then refuses even an empty one.
func (t *terminal) beingRead() (blocked bool) {
	withFD(t.slave, func(fd int) {
		_, err := unix.Read(fd, nil)
		blocked = errors.Is(err, unix.EAGAIN)
	})
	return blocked
}

// echoesLines reports whether input is shown and taken by the line, as when no program asks for keys.
func (t *terminal) echoesLines() bool {
	const both = unix.ICANON | unix.ECHO
	return t.modes().Lflag&both == both
}

func (t *terminal) modes() (modes unix.Termios) {
	withFD(t.slave, func(fd int) {
		if got, err := unix.IoctlGetTermios(fd, getTermios); err == nil {
			modes = *got
		}
	})
	return modes
}

func (t *terminal) setModes(modes unix.Termios) {
	withFD(t.slave, func(fd int) { _ = unix.IoctlSetTermios(fd, setTermios, &modes) })
}

func (t *terminal) resize(size Size) {
	withFD(t.slave, func(fd int) {
		_ = unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(size.Cols), Row: uint16(size.Rows)})
	})
}

// foreground is the process group that has the terminal, or zero.
func (t *terminal) foreground() (group int) {
	withFD(t.master, func(fd int) { group, _ = unix.IoctlGetInt(fd, unix.TIOCGPGRP) })
	return group
}

func (t *terminal) wouldInterruptLeader() bool {
	return t.modes().Lflag&unix.ISIG != 0 && t.foreground() == t.cmd.Process.Pid
}

// withFD does nothing once the file is closed. Unlike Fd, it leaves the file non-blocking.
func withFD(f *os.File, use func(fd int)) {
	if conn, err := f.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { use(int(fd)) })
	}
}

// readReady reads what is there without waiting for more.
func readReady(f *os.File, limit int) (data []byte) {
	withFD(f, func(fd int) {
		var buffer [4096]byte
		for len(data) < limit {
			n, _ := unix.Read(fd, buffer[:])
			if n <= 0 {
				return
			}
			data = append(data, buffer[:n]...)
		}
	})
	return data
}
