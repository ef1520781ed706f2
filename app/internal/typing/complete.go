package typing

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"workbench/app/slash"
	"workbench/modes"
)

// Complete offers completions at the cursor: of commands, their arguments, a prompt's @paths, or the mode's own.
func (a *Assistant) Complete(ctx context.Context, typed Draft, cursor int) modes.Completion {
	start := strings.LastIndexAny(typed.Text[:cursor], " \t\n") + 1
	word := typed.Text[start:cursor]
	if name, isSlash := strings.CutPrefix(word, "/"); isSlash && start == 0 {
		if names := a.completeCommand(name); len(names) > 0 {
			return modes.Completion{Start: start, End: cursor, Candidates: names}
		}
	}
	command, prefix := typed.Command, typed.Prefix
	if cursor < prefix {
		return modes.Completion{}
	}
	start = max(start, prefix)
	word = typed.Text[start:cursor]
	completion := modes.Completion{Start: start, End: cursor}
	helper := a.helper(typed)
	mention, isMention := openMention(typed, cursor)
	switch {
	case isMention:
		completion.Start, completion.Candidates = cursor-len(mention), a.completeMention(ctx, mention)
	case command != nil && command.Complete != nil:
		for _, value := range command.Complete(strings.Fields(typed.Text[prefix:start])) {
			if strings.HasPrefix(value, word) {
				completion.Candidates = append(completion.Candidates, modes.Candidate{Text: value})
			}
		}
	case command != nil && strings.Contains(command.Usage, "EXPR|FILE"):
		completion = a.completeExpressionOrFile(ctx, typed.Text[prefix:cursor])
		completion.Start, completion.End = completion.Start+prefix, completion.End+prefix
	case command != nil:
		if strings.Contains(command.Usage, "PATH") {
			// The path may hold spaces, or else follow a flag.
			completion.Start, completion.Candidates = prefix, a.completePath(typed.Text[prefix:cursor])
			if completion.Candidates == nil {
				completion.Start, completion.Candidates = start, a.completePath(word)
			}
		}
	case helper != nil:
		completion = helper.Complete(ctx, typed.body(), cursor-prefix)
		completion.Start, completion.End = completion.Start+prefix, completion.End+prefix
	}
	return completion
}

func (a *Assistant) completeExpressionOrFile(ctx context.Context, typed string) modes.Completion {
	files := modes.Completion{End: len(typed), Candidates: a.completePath(typed)}
	kernel, isHelper := a.opts.Modes[modes.Code].(modes.Helper)
	if !isHelper || typed == "" {
		return files
	}
	names := kernel.Complete(ctx, typed, len(typed))
	switch {
	case len(files.Candidates) == 0:
		return names
	case names.Start == 0:
		names.Candidates = slices.DeleteFunc(names.Candidates, func(name modes.Candidate) bool { return name.Detail == "path" })
		files.Candidates = append(names.Candidates, files.Candidates...)
	}
	return files
}

func (a *Assistant) completeCommand(start string) []modes.Candidate {
	var candidates []modes.Candidate
	for _, c := range a.opts.Commands() {
		for _, name := range append([]string{c.Name}, c.Aliases...) {
			if strings.HasPrefix(name, start) {
				candidates = append(candidates, modes.Candidate{Text: "/" + name, Detail: c.Help})
			}
		}
	}
	return candidates
}

func (a *Assistant) completePath(typed string) []modes.Candidate {
	folder, start := filepath.Split(typed)
	entries, _ := os.ReadDir(slash.Path(a.opts.Host.Dir(), folder)) // a folder that is not there has nothing to offer
	var candidates []modes.Candidate
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, start) && (start != "" || name[0] != '.') {
			if info, err := os.Stat(slash.Path(a.opts.Host.Dir(), folder+name)); err == nil && info.IsDir() {
				name += "/"
			}
			candidates = append(candidates, modes.Candidate{Text: folder + name})
		}
	}
	return candidates
}
