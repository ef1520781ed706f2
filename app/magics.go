package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"workbench/modes"
	"workbench/modes/code"
	"workbench/transcript"
)

// cellCommands are the slash commands that a cell may run. The model's code shares the kernel, so none of them
// changes permissions, trust, secrets, keys, providers or hiding. None waits for the code queue, which the cell holds.
var cellCommands = []string{
	"code", "compact", "context", "copy", "diff", "digest", "help", "history", "jobs", "name", "pin", "print", "prompt",
	"redo", "review", "save", "search", "sessions", "shell", "status", "theme", "think", "tokens", "undo", "view",
}

// noteRequests keeps what a cell asked for with %workbench and %%ask until the cell has ended.
func noteRequests(ctx context.Context, s *Session, requests []code.Request) error {
	job := jobOf(ctx)
	switch {
	case job.Command != nil:
		s.Tell("/%s leaves out a cell's %%workbench and %%%%ask.", job.Command.Name)
	case s.Busy(modes.Prompt):
		return errors.New("%workbench and %%ask do not work while the model is at work")
	case slices.ContainsFunc(requests, func(r code.Request) bool { return !r.IsWrittenIn(job.Input.Text) }):
		return errors.New("%workbench and %%ask work only in the cell where they are written: code from elsewhere asked for one, and it did not run")
	default:
		job.requests = requests
	}
	return nil
}

// runRequests runs them in order, as the cell's client, until one fails.
func runRequests(job *Job, cell *transcript.Block) transcript.State {
	s := job.client.session
	for _, request := range job.requests {
		in := promptOf(cell, request.Text)
		if !request.IsPrompt {
			in = Input{Text: "/" + strings.TrimPrefix(strings.TrimSpace(request.Text), "/")}
			if resolved, command := s.Resolve(in); resolved.Private || !CodeMayRun(command, resolved.Text) {
				s.Warn(fmt.Errorf("%%workbench cannot run %s: type it yourself. A cell may run /%s", transcript.Headline(in.Text), strings.Join(cellCommands, ", /")))
				return transcript.Failed
			}
		}
		in.Private = cell.Withheld
		if result := job.client.Run(job.ctx, in); !result.OK() {
			return result.State
		}
	}
	return transcript.Done
}

// promptOf lets a reference run only where the user typed it in the cell. Any other text came from the kernel.
func promptOf(cell *transcript.Block, text string) Input {
	in := Input{Mode: modes.Prompt, Literal: true, Text: strings.TrimRightFunc(cell.Text, unicode.IsSpace), Pasted: cell.Meta.Pasted}
	if lead, isTyped := strings.CutSuffix(in.Text, text); isTyped && strings.TrimSpace(lead) == "%%ask" {
		in.Text = cell.Text
		return in.from(len(lead))
	}
	in.Text, in.Pasted = text, []transcript.Span{{End: len(text)}}
	return in
}

// CodeMayRun reports whether a slash command is open to code that runs in the session, which may be the model's.
func CodeMayRun(command *Command, argument string) bool {
	if command == nil || !slices.Contains(cellCommands, command.Name) {
		return false
	}
	exportsHidden := command.Name == "save" && strings.Contains(argument, "--all")
	return !exportsHidden
}
