package app

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"workbench/modes"
	"workbench/transcript"
)

// MaxInput is the most bytes in one submission.
const MaxInput = 16 << 20

// Input is one submission.
type Input struct {
	// Mode is the mode it was typed in. Empty is code.
	Mode modes.Name
	Text string
	// Literal sends Text to Mode as it is: it holds no prefix and is no slash command.
	Literal bool
	// Pasted are the parts of Text that the user did not type. References in them do not expand.
	Pasted []transcript.Span
	// Stock marks a prompt in standard words. Its reply names the session in its place.
	Stock bool
	// Private keeps the exchange from the model, from the start.
	Private bool
	// Replaces is an earlier input. If this one is of the same kind, it takes the place of that
	// exchange and all after it.
	Replaces transcript.ID
	// Reruns is an earlier cell, or a call that ran code, of which this cell is a new version. All stays.
	Reruns transcript.ID
	// Attachments are added under the input before it runs.
	Attachments []transcript.Block
}

// after puts some words before the text.
func (in Input) after(lead string) Input {
	in.Text = lead + in.Text
	in.Pasted = slices.Clone(in.Pasted)
	for i := range in.Pasted {
		in.Pasted[i].Start += len(lead)
		in.Pasted[i].End += len(lead)
	}
	return in
}

// from drops the first bytes of the text.
func (in Input) from(offset int) Input {
	in.Text = in.Text[offset:]
	spans := in.Pasted
	in.Pasted = nil
	for _, span := range spans {
		if span.End > offset {
			in.Pasted = append(in.Pasted, transcript.Span{Start: max(span.Start-offset, 0), End: span.End - offset})
		}
	}
	return in
}

// Resolve says where an input will go. It returns the input without its prefix, as a literal one for
// its mode, or else the slash command that it names, with the argument as the input's text.
func (s *Session) Resolve(in Input) (Input, *Command) {
	if in.Mode == "" {
		in.Mode = modes.Code
	}
	// Pasted prose may begin with any character, and must not run for it.
	pastedProse := in.Mode == modes.Prompt && len(in.Pasted) > 0 && in.Pasted[0].Start == 0
	if in.Literal || pastedProse {
		in.Literal = true
		return in, nil
	}
	if line, isSlash := strings.CutPrefix(in.Text, "/"); isSlash {
		name, argument := line, ""
		if end := strings.IndexFunc(line, unicode.IsSpace); end >= 0 {
			name, argument = line[:end], strings.TrimLeftFunc(line[end:], unicode.IsSpace)
		}
		if command := s.command(name); command != nil {
			in = in.from(len(in.Text) - len(argument))
			if command.Name != "private" || argument == "" {
				return in, command
			}
			in.Private = true
			return s.Resolve(in)
		}
	}
	target, prefix := modes.Route(in.Mode, in.Text)
	if target == modes.Prompt && prefix == 0 && len(in.Pasted) == 0 && s.Settings().Prompt.RunCommands && s.Typing().LooksLikeCommand(in.Text) {
		target = modes.Shell
	}
	in = in.from(prefix)
	in.Mode, in.Literal = target, true
	return in, nil
}

// Submit queues an input behind the earlier ones of its mode, and returns at once.
func (c *Client) Submit(typed Input) *Job { return c.submit(typed, c.opts.Screen) }

// Run submits an input and waits for it. Cancelling ctx interrupts it. It is never held back.
func (c *Client) Run(ctx context.Context, in Input) Result {
	return c.submit(in, false).await(ctx)
}

// Submit is Client.Submit for the client that Options describes.
func (s *Session) Submit(typed Input) *Job { return s.opener.Submit(typed) }

// Run is Client.Run for the client that Options describes.
func (s *Session) Run(ctx context.Context, in Input) Result { return s.opener.Run(ctx, in) }

func (c *Client) submit(typed Input, onScreen bool) *Job {
	in, command := c.session.Resolve(typed)
	return c.enqueue(&Job{Input: in, Command: command, Typed: typed, onScreen: onScreen})
}

// enqueue fills in the rest of a job that has its input or command, and queues it.
func (c *Client) enqueue(job *Job) *Job {
	s := c.session
	job.Queue = job.Input.Mode
	if job.Command != nil {
		job.Queue = cmp.Or(job.Command.Queue, commandQueue)
	}
	job.client = c
	job.submitted = time.Now()
	job.log = s.Log()
	job.done = make(chan struct{})
	job.result.State = transcript.Interrupted
	job.ctx, job.cancel = context.WithCancel(context.WithValue(s.ctx, jobKey{}, job))
	s.queues.add(job)
	return job
}

// await is Wait, and interrupts the job when ctx ends.
func (j *Job) await(ctx context.Context) Result {
	stop := context.AfterFunc(ctx, j.cancel)
	defer stop()
	return j.Wait()
}

// Result is how a submission ended.
type Result struct {
	transcript.Outcome
	// Block is the exchange's input, or the notice that a command printed. It is zero if there is none.
	Block transcript.ID
}

// OK reports whether the submission ran to its end without failing.
func (r Result) OK() bool { return r.State == transcript.Done }
