// Package slash defines a slash command, and what a feature needs to write one.
package slash

import (
	"context"
	"errors"
	"strings"

	"workbench/modes"
)

// Command is one entry of the slash command table. Help, the palette, completion and the reference
// all come from that table.
type Command struct {
	Name    string
	Aliases []string
	// Group is one of Groups.
	Group string
	// Usage shows the arguments: "N" is required, "[HOW]" is not.
	Usage string
	Help  string
	// Queue is the mode whose queue the command waits in and holds, if it runs that mode's work.
	Queue modes.Name
	// Slow lets later inputs go ahead while the command runs. Without it or a Queue they wait.
	Slow bool
	// Confidential says that the argument may be a secret, so no history keeps it.
	Confidential bool
	// Language highlights what the command prints.
	Language string
	// Run returns the plain text to print, if any.
	Run func(ctx context.Context, argument string) (string, error)
	// Complete offers values for the argument's last word, given the words before it.
	// A Usage with PATH in it gets file names without this.
	Complete func(before []string) []string
}

// Groups are the headings of the command table, in order.
var Groups = []string{"Modes", "Transcript", "Sessions", "Model", "Agent", "Data", "Guidance", "Other"}

// Synopsis is the command as it is typed.
func (c Command) Synopsis() string { return strings.TrimSpace("/" + c.Name + " " + c.Usage) }

// NeedsArgument reports whether the command is of no use alone.
func (c Command) NeedsArgument() bool { return c.Usage != "" && c.Usage[0] != '[' }

// ErrReported fails a command whose failure is already in the transcript.
var ErrReported = errors.New("failed")

// Host is the session, as a feature sees it.
type Host interface {
	modes.Host
	// Dir is the shell's working directory.
	Dir() string
	// Tell shows the user a notice, and Warn a failure. No model sees either.
	Tell(format string, args ...any)
	Warn(error)
}

// Offer completes a command's first word from a fixed list.
func Offer(words ...string) func([]string) []string {
	return func(before []string) []string {
		if len(before) > 0 {
			return nil
		}
		return words
	}
}
