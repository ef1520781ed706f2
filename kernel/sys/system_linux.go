package sys

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

const getTermios, setTermios = unix.TCGETS, unix.TCSETS

// resumeOutput undoes a ctrl-S. Linux resumes only what was stopped by the same call.
func resumeOutput(fd int) {
	_ = unix.IoctlSetInt(fd, unix.TCXONC, unix.TCOOFF)
	_ = unix.IoctlSetInt(fd, unix.TCXONC, unix.TCOON)
}

// processesIn maps each live process of a session to its group.
func processesIn(session int) map[int]int {
	groups := map[int]int{}
	for _, pid := range allProcesses() {
		if sid, _ := unix.Getsid(pid); sid != session {
			continue
		}
		if state, group := processStatus(pid); state != 0 && state != 'Z' {
			groups[pid] = group
		}
	}
	return groups
}

// processStatus reads the fields after a process's name in /proc. They are zero if it has gone.
func processStatus(pid int) (state rune, group int) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	var parent int
	_, _ = fmt.Sscanf(string(stat[bytes.LastIndexByte(stat, ')')+1:]), " %c %d %d", &state, &parent, &group)
	return state, group
}

// writersTo lists the processes whose output or errors go to a terminal.
func writersTo(tty string) []int {
	return slices.DeleteFunc(allProcesses(), func(pid int) bool {
		stdout, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/1", pid))
		stderr, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/2", pid))
		return stdout != tty && stderr != tty
	})
}

func allProcesses() (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// ArgumentsOf is a process's command line as it is now, or nil if that cannot be told.
func ArgumentsOf(pid int) []string {
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return splitAtNUL(line)
}
