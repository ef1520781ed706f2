package app

import (
	"context"
	"errors"
	"slices"

	"workbench/app/slash"
	"workbench/transcript"
)

// Print writes parts of the transcript into the terminal's own scrollback.
type Print struct{ Groups []transcript.Group }

func (Print) intent() {}

func (s *Session) printCommand() Command {
	run := func(_ context.Context, numbers string) (string, error) {
		if !s.submitter(commandQueue).opts.Screen {
			return "", errors.New("there is no screen to print from; /save writes the transcript to a file")
		}
		snapshot := s.Log().Snapshot()
		groups, err := slash.Exchanges(snapshot, numbers)
		switch {
		case err != nil:
			return "", err
		case snapshot.Exchanges() == 0:
			return "", errors.New("there is nothing to print yet")
		case numbers == "":
			groups = slices.Collect(snapshot.Groups())
		}
		s.intendFrom(commandQueue, Print{groups})
		return "", nil
	}
	return Command{Name: "print", Group: "Transcript", Usage: "[N…]", Help: "Write the transcript into the terminal's own scrollback", Run: run}
}
