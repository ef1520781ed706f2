package main

import (
	"errors"
	"fmt"
	"strings"

	"workbench/app"
	"workbench/transcript"
	"workbench/ui"
	"workbench/ui/tty"
)

// runScreen opens a session and this process's terminal, shows the one on the other, and closes both.
func runScreen(options app.Options, screen ui.Options) error {
	ctx, stop := tty.WatchSignals()
	defer stop()
	options.Interactive = true
	session, err := app.Open(options)
	if err != nil {
		return err
	}
	terminal, err := tty.OpenLocal(ctx, stop)
	if err != nil {
		return errors.Join(err, session.Close())
	}
	exit, err := ui.Run(ctx, session, terminal, screen)
	terminal.Close()
	err = errors.Join(err, session.Close())

	var last strings.Builder
	// They are in no session, so this is the user's only copy.
	for _, in := range exit.NotRun {
		fmt.Fprintf(&last, "Not run: %s\n", transcript.Inert(in.Mode.Mark()+in.Text))
	}
	if err == nil && session.Log().Snapshot().Exchanges() > 0 {
		fmt.Fprintf(&last, "Resume with: workbench -r %s\n", session.ID())
	}
	terminal.Print(last.String())
	return err
}
