package app

import (
	"context"
	"errors"
	"strconv"
)

// CopyReply puts the last reply on the clipboard, or with a Fence from 1, that code block of it.
type CopyReply struct{ Fence int }

func (CopyReply) intent() {}

func (s *Session) copyCommand() Command {
	run := func(_ context.Context, number string) (string, error) {
		fence, err := strconv.Atoi(number)
		switch {
		case number != "" && (err != nil || fence < 1):
			return "", errors.New("usage: /copy [N], where 1 is the first code block")
		case !s.submitter(commandQueue).opts.Screen:
			return "", errors.New("there is no screen, and so no clipboard")
		}
		s.intendFrom(commandQueue, CopyReply{fence})
		return "", nil
	}
	return Command{Name: "copy", Group: "Transcript", Usage: "[N]", Help: "Copy the last reply, or its code block N", Run: run}
}
