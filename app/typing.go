package app

import (
	"context"
	"strings"

	"workbench/app/internal/typing"
	"workbench/modes"
	"workbench/transcript"
)

// Typing helps a front end with an input that is still being typed. It submits nothing.
type Typing struct{ session *Session }

// Typing returns the session's help with typing.
func (s *Session) Typing() Typing { return Typing{s} }

// Ready reports whether an input is whole, and if not, how to indent its next line.
func (t Typing) Ready(ctx context.Context, typed Input) (whole bool, indent string) {
	return t.session.typing.Ready(ctx, t.draft(typed))
}

// Inspect describes what is at the cursor, as terminal text.
func (t Typing) Inspect(ctx context.Context, typed Input, cursor int) string {
	return t.session.typing.Inspect(ctx, t.draft(typed), cursor)
}

// Complete offers completions at the cursor: of commands, their arguments, a prompt's @paths, or the mode's own.
func (t Typing) Complete(ctx context.Context, typed Input, cursor int) modes.Completion {
	return t.session.typing.Complete(ctx, t.draft(typed), cursor)
}

// Mentioning reports whether an input ends in an @path that is still being typed. It is cheap.
func (t Typing) Mentioning(typed Input) bool {
	return strings.Contains(typed.Text, "@") && t.draft(typed).Mentioning()
}

// Suggest returns the suggest model's continuation of an input.
func (t Typing) Suggest(ctx context.Context, typed Input) (string, error) {
	return t.session.typing.Suggest(ctx, t.draft(typed))
}

// CommandFor asks the suggest model for one shell command that does what is wished. It runs nothing.
func (t Typing) CommandFor(ctx context.Context, wish string) (string, error) {
	return t.session.typing.CommandFor(ctx, wish)
}

// LooksLikeCommand reports whether text is one line of shell that starts an installed program, and
// does not read as a sentence. It is cheap.
func (t Typing) LooksLikeCommand(text string) bool { return t.session.typing.LooksLikeCommand(text) }

// PastInputs returns the inputs of this directory's sessions, newest first. It reads their files.
func (t Typing) PastInputs() []*transcript.Block {
	return t.session.transcripts.store.Inputs(t.session.opts.Dir)
}

func (t Typing) draft(typed Input) typing.Draft {
	in, command := t.session.Resolve(typed)
	return typing.Draft{
		Text: typed.Text, Prefix: len(typed.Text) - len(in.Text),
		Mode: in.Mode, Command: command, Private: in.Private || t.session.Private(),
	}
}
