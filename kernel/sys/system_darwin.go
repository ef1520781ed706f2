package sys

import (
	"encoding/binary"

	"golang.org/x/sys/unix"
)

const getTermios, setTermios = unix.TIOCGETA, unix.TIOCSETA

// resumeOutput undoes a ctrl-S.
func resumeOutput(fd int) { _ = unix.IoctlSetInt(fd, unix.TIOCSTART, 0) }

// processesIn maps each live process of a session to its group.
func processesIn(session int) map[int]int {
	const zombie = 5
	groups := map[int]int{}
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, p := range processes {
		if sid, _ := unix.Getsid(int(p.Proc.P_pid)); sid == session && p.Proc.P_stat != zombie {
			groups[int(p.Proc.P_pid)] = int(p.Eproc.Pgid)
		}
	}
	return groups
}

// writersTo finds nothing: macOS shows another process's files only through a C library.
func writersTo(string) []int { return nil }

// ArgumentsOf is a process's command line as it is now, or nil if that cannot be told.
func ArgumentsOf(pid int) []string {
	// The number of arguments comes first, then the program's path, the arguments and the environment.
	data, _ := unix.SysctlRaw("kern.procargs2", pid)
	if len(data) < 4 {
		return nil
	}
	count := int(binary.NativeEndian.Uint32(data))
	fields := splitAtNUL(data[4:])
	if len(fields) <= count {
		return nil
	}
	return fields[1 : 1+count]
}
