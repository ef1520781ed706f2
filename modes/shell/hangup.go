package shell

import (
	"os"
	"strconv"

	"workbench/kernel/sys/tether"
)

// keeperScript holds the shell's terminal and pipes open. A line lets them go at once. At the end of
// its input, as when workbench is killed, it gives the shell time to settle and hangs up. The terminal
// goes before the pipes, so that its signal finds the shell still waiting in its hook.
const keeperScript = `read _ || { command -p sleep 0.1; kill -s HUP "$1"; command -p sleep 0.05; exec 3<&-; command -p sleep 0.05; }`

// startKeeper sees to an orderly hang-up. A shell that loses its terminal just as a command starts or
// ends takes that for the end of its input, and exits without passing the hang-up on to its jobs.
func startKeeper(shell int, held ...*os.File) (*tether.Guard, error) {
	var copies []*os.File
	for _, file := range held {
		// Handing over the file itself would make it blocking.
		copied, err := interruptible(file)
		if err != nil {
			return nil, err
		}
		defer copied.Close()
		copies = append(copies, copied)
	}
	return tether.NewGuard(keeperScript, copies, strconv.Itoa(shell))
}

// What a keeper may be told at its end.
const letGo, hangUpFirst = "\n", ""

// hangUp ends the shell as closing a terminal's window does.
func (i *instance) hangUp() {
	order := letGo
	i.locked(func() {
		if last := i.known.Load(); last != nil && (i.command != nil || len(last.jobs) > 0) {
			order = hangUpFirst // it may have jobs
		}
	})
	i.keeper.End(order)
	i.term.hangUp(i.control.close)
}
