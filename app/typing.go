package app

import (
	"context"
	"strings"

	"workbench/app/internal/typing"
	"workbench/modes"
	"workbench/transcript"
)

// Ready reports whether an input is whole, and if not, how to indent its next line.
func (s *Session) Ready(ctx context.Context, typed Input) (whole bool, indent string) {
	return s.typing.Ready(ctx, s.draft(typed))
}

// Inspect describes what is at the cursor, as terminal text.
func (s *Session) Inspect(ctx context.Context, typed Input, cursor int) string {
	return s.typing.Inspect(ctx, s.draft(typed), cursor)
}

// Complete offers completions at the cursor: of commands, their arguments, a prompt's @paths, or the mode's own.
func (s *Session) Complete(ctx context.Context, typed Input, cursor int) modes.Completion {
	return s.typing.Complete(ctx, s.draft(typed), cursor)
}

// Mentioning reports whether an input ends in an @path that is still being typed. It is cheap.
func (s *Session) Mentioning(typed Input) bool {
	return strings.Contains(typed.Text, "@") && s.draft(typed).Mentioning()
}

// Suggest returns the suggest model's continuation of an input.
func (s *Session) Suggest(ctx context.Context, typed Input) (string, error) {
	return s.typing.Suggest(ctx, s.draft(typed))
}

// CommandFor asks the suggest model for one shell command that does what is wished. It runs nothing.
func (s *Session) CommandFor(ctx context.Context, wish string) (string, error) {
	return s.typing.CommandFor(ctx, wish)
}

// LooksLikeCommand reports whether text is one line of shell that starts an installed program, and
// does not read as a sentence. It is cheap.
func (s *Session) LooksLikeCommand(text string) bool { return s.typing.LooksLikeCommand(text) }

// PastInputs returns the inputs of this directory's sessions, newest first. It reads their files.
func (s *Session) PastInputs() []*transcript.Block { return s.transcripts.store.Inputs(s.opts.Dir) }

func (s *Session) draft(typed Input) typing.Draft {
	in, command := s.Resolve(typed)
	return typing.Draft{
		Text: typed.Text, Prefix: len(typed.Text) - len(in.Text),
		Mode: in.Mode, Command: command, Private: in.Private || s.Private(),
	}
}
