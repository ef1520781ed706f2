//go:build unix

package sys

import (
	"os"
	"syscall"
)

// BackgroundRead stops a job in the background that reads the terminal.
var BackgroundRead os.Signal = syscall.SIGTTIN
