package shell

import (
	"errors"
	"time"

	"workbench/transcript"
)

const (
	// checkEvery is how often a terminal is checked for a program that waits for input.
	checkEvery = 50 * time.Millisecond
	// patience is how many checks in a row a program may go on reading after an end of input.
	patience = 100
)

var errNoKeyboard = errors.New("it kept waiting for keys, and there is no screen to type on")

// absentUser answers a program's reads with the end of input, when there is nobody to type.
type absentUser struct {
	ignored int
	shown   *transcript.Block
}

// check is called every checkEvery, with the program's block. It reports whether the program will
// wait for ever.
func (a *absentUser) check(t terminal, block *transcript.Block, fullScreen bool) (stuck bool) {
	if t.HasUnread() {
		a.ignored = 0
		return false
	}
	send(t, ctrlD)
	// Some programs take every key while they work: those that draw progress, and those, such as
	// sudo and ssh, that relay to another terminal and so turn off output processing.
	mode := t.Mode()
	working := block != a.shown || !mode.TranslatesOutput
	a.ignored++
	if working && !mode.Lines && !fullScreen {
		a.ignored = 0
	}
	a.shown = block
	return a.ignored > patience
}
