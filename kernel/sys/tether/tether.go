// Package tether starts a program so that neither it nor its children outlive workbench.
package tether

import (
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"syscall"
)

// script runs a command beside a shell that kills their process group when descriptor 3 closes, as
// it does even when workbench is killed. Launchers such as npx leave the real program as a grandchild.
const script = `(trap '' TERM; read _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-`

// Start starts cmd in a session of its own, and so with no terminal. Calling cut kills its whole
// process group; until then the group's id stays in use, so it is safe to signal.
func Start(cmd *exec.Cmd) (cut func(), err error) {
	held, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer held.Close()
	cmd.Path, cmd.Args = "/bin/sh", slices.Concat([]string{"sh", "-c", script, "sh", cmd.Path}, cmd.Args[1:])
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{held}, &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		_ = ours.Close()
		return nil, err
	}
	return func() { _ = ours.Close() }, nil
}

// Hold kills a process group that has already started, if workbench ends before release is called.
func Hold(group int) (release func(), err error) {
	guard, err := NewGuard(`read _ || kill -s KILL -- "-$1"`, nil, strconv.Itoa(group))
	return func() { guard.End("\n") }, err
}

// Guard is a small shell that outlives workbench. Only workbench holds its input, so the end of that
// input tells its script that workbench has gone, however it went.
type Guard struct {
	io.Writer
	input   io.Closer
	process *exec.Cmd
	ending  sync.Once
}

// NewGuard runs a script with arguments, and with files from descriptor 3 on.
func NewGuard(script string, files []*os.File, args ...string) (*Guard, error) {
	process := exec.Command("/bin/sh", append([]string{"-c", script, "workbench-tether"}, args...)...)
	process.Dir, process.Env, process.ExtraFiles = "/", []string{}, files
	process.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	input, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &Guard{Writer: input, input: input, process: process}, process.Start()
}

// End writes the last of the input, and waits for the script. Later calls only wait.
func (g *Guard) End(last string) {
	g.ending.Do(func() {
		_, _ = io.WriteString(g, last) // a script that has ended needs none
		_ = g.input.Close()
		_ = g.process.Wait()
	})
}
