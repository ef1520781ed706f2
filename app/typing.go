package app

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"workbench/app/slash"
	"workbench/modes"
	"workbench/transcript"
)

// helper finds who helps with an input, and the part of the text that it gets.
func (s *Session) helper(typed Input) (modes.Helper, Input) {
	in, command := s.Resolve(typed)
	if helper, ok := s.modes[in.Mode].(modes.Helper); ok && command == nil {
		return helper, in
	}
	return nil, in
}

// Ready reports whether an input is whole, and if not, how to indent its next line.
func (s *Session) Ready(ctx context.Context, typed Input) (whole bool, indent string) {
	if helper, in := s.helper(typed); helper != nil {
		return helper.Ready(ctx, in.Text)
	}
	return true, ""
}

// Inspect describes what is at the cursor, as terminal text.
func (s *Session) Inspect(ctx context.Context, typed Input, cursor int) string {
	helper, in := s.helper(typed)
	if prefix := len(typed.Text) - len(in.Text); helper != nil && cursor >= prefix {
		return helper.Inspect(ctx, in.Text, cursor-prefix)
	}
	return ""
}

// Complete offers completions at the cursor: of commands, their arguments, a prompt's @paths, or the mode's own.
func (s *Session) Complete(ctx context.Context, typed Input, cursor int) modes.Completion {
	start := strings.LastIndexAny(typed.Text[:cursor], " \t\n") + 1
	word := typed.Text[start:cursor]
	if name, isSlash := strings.CutPrefix(word, "/"); isSlash && start == 0 {
		if names := s.completeCommand(name); len(names) > 0 {
			return modes.Completion{Start: start, End: cursor, Candidates: names}
		}
	}
	in, command := s.Resolve(typed)
	prefix := len(typed.Text) - len(in.Text)
	if cursor < prefix {
		return modes.Completion{}
	}
	start = max(start, prefix)
	word = typed.Text[start:cursor]
	completion := modes.Completion{Start: start, End: cursor}
	helper, _ := s.modes[in.Mode].(modes.Helper)
	mention, isMention := openMention(typed.Text[prefix:cursor], word)
	switch {
	case command != nil && command.Complete != nil:
		for _, value := range command.Complete(strings.Fields(typed.Text[prefix:start])) {
			if strings.HasPrefix(value, word) {
				completion.Candidates = append(completion.Candidates, modes.Candidate{Text: value})
			}
		}
	case command != nil:
		if strings.Contains(command.Usage, "PATH") {
			// The path may hold spaces, or else follow a flag.
			completion.Start, completion.Candidates = prefix, s.completePath(typed.Text[prefix:cursor])
			if completion.Candidates == nil {
				completion.Start, completion.Candidates = start, s.completePath(word)
			}
		}
	case in.Mode == modes.Prompt && isMention:
		completion.Start, completion.Candidates = cursor-len(mention), s.completeMention(mention)
	case helper != nil:
		completion = helper.Complete(ctx, in.Text, cursor-prefix)
		completion.Start, completion.End = completion.Start+prefix, completion.End+prefix
	}
	return completion
}

func (s *Session) completeCommand(start string) []modes.Candidate {
	var candidates []modes.Candidate
	for _, c := range s.Commands() {
		for _, name := range append([]string{c.Name}, c.Aliases...) {
			if strings.HasPrefix(name, start) {
				candidates = append(candidates, modes.Candidate{Text: "/" + name, Detail: c.Help})
			}
		}
	}
	return candidates
}

// openMention is what follows the @ of a path that is still being typed, with its opening quote if it has one.
func openMention(text, lastWord string) (string, bool) {
	if at := strings.LastIndex(text, `@"`); at >= 0 && !strings.ContainsAny(text[at+2:], "\"\n") {
		return text[at+1:], true
	}
	return strings.CutPrefix(lastWord, "@")
}

// completeMention quotes the paths that need it. A folder's quote stays open, to go on with.
func (s *Session) completeMention(mention string) []modes.Candidate {
	path, quoted := strings.CutPrefix(mention, `"`)
	candidates := s.completePath(path)
	for i, c := range candidates {
		switch {
		case !quoted && !strings.Contains(c.Text, " "):
		case strings.HasSuffix(c.Text, "/"):
			candidates[i].Text = `"` + c.Text
		default:
			candidates[i].Text = `"` + c.Text + `"`
		}
	}
	return candidates
}

func (s *Session) completePath(typed string) []modes.Candidate {
	folder, start := filepath.Split(typed)
	entries, _ := os.ReadDir(slash.Path(s.Dir(), folder)) // a folder that is not there has nothing to offer
	var candidates []modes.Candidate
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, start) && (start != "" || name[0] != '.') {
			if info, err := os.Stat(slash.Path(s.Dir(), folder+name)); err == nil && info.IsDir() {
				name += "/"
			}
			candidates = append(candidates, modes.Candidate{Text: folder + name})
		}
	}
	return candidates
}

// PastInputs returns the inputs of this directory's sessions, newest first. It reads their files.
func (s *Session) PastInputs() []*transcript.Block { return s.store.Inputs(s.opts.Dir) }
