package app

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"workbench/app/slash"
	"workbench/modes"
	"workbench/transcript"
)

// transcriptCommands control what the model sees.
func (s *Session) transcriptCommands() []Command {
	return []Command{
		{
			Name: "hide", Group: "Transcript", Usage: "N", Help: "Keep exchange N from the model; also 2-5 or 2 4",
			Run: s.eachExchange(func(g transcript.Group) string {
				s.Log().HideExchange(g.Head().ID, true)
				return "is hidden from the model"
			}),
		},
		{
			Name: "show", Group: "Transcript", Usage: "N", Help: "Give all of exchange N back to the model",
			Run: s.eachExchange(func(g transcript.Group) string {
				s.Log().HideExchange(g.Head().ID, false)
				for _, b := range g {
					if b.Hidden {
						s.Log().Hide(b.ID, false)
					}
				}
				return "is shown to the model"
			}),
		},
		{
			Name: "pin", Group: "Transcript", Usage: "N", Help: "Keep exchange N out of summaries, or unpin it",
			Run: s.eachExchange(func(g transcript.Group) string {
				s.Log().Pin(g.Head().ID, !g.Head().Pinned)
				if g.Head().Pinned {
					return "is no longer pinned"
				}
				return "is pinned"
			}),
		},
		{Name: "private", Group: "Transcript", Usage: "[INPUT]", Help: "Run INPUT hidden from the model; alone, turn that on or off for all input", Run: s.togglePrivate},
		{Name: "branches", Group: "Transcript", Usage: "[N]", Help: "List the lines left by a redo or rewind, or restore one", Run: s.branches},
	}
}

// exchangesIn finds those that a list of numbers and ranges names, such as "2 4-6".
func exchangesIn(snapshot *transcript.Snapshot, argument string) ([]transcript.Group, error) {
	var groups []transcript.Group
	for word := range strings.FieldsSeq(strings.ReplaceAll(argument, ",", " ")) {
		from, to, isRange := strings.Cut(word, "-")
		if !isRange || from == "" {
			from, to = word, word
		}
		first, err := slash.Exchange(snapshot, from)
		if err != nil {
			return nil, err
		}
		last, err := slash.Exchange(snapshot, to)
		if err != nil {
			return nil, err
		}
		low, high := first.Head().Exchange, last.Head().Exchange
		for group := range snapshot.Groups() {
			if n := group.Head().Exchange; n >= min(low, high) && n <= max(low, high) {
				groups = append(groups, group)
			}
		}
	}
	return groups, nil
}

func (s *Session) eachExchange(change func(transcript.Group) string) func(context.Context, string) (string, error) {
	return func(_ context.Context, argument string) (string, error) {
		groups, err := exchangesIn(s.Log().Snapshot(), argument)
		var report strings.Builder
		for _, group := range groups {
			fmt.Fprintf(&report, "Exchange %d %s.\n", group.Head().Exchange, change(group))
		}
		return report.String(), err
	}
}

// privateFact is set while every new input is private. It is in the log so that it survives resume.
const privateFact = "private"

// Private reports whether every new input is hidden from the model.
func (s *Session) Private() bool { return s.Log().Fact(privateFact) != "" }

// togglePrivate is /private alone. With an input after it, Resolve has taken it as a prefix.
func (s *Session) togglePrivate(context.Context, string) (string, error) {
	if s.Private() {
		s.queues.keepPrivate()
		s.Log().Set(privateFact, "")
		return "Private is off: the model sees new input again.", nil
	}
	s.Log().Set(privateFact, "on")
	return "Private is on: new input is hidden from the model until the next /private.", nil
}

func (s *Session) branches(ctx context.Context, argument string) (string, error) {
	branches := s.Log().Branches()
	if len(branches) == 0 {
		return "There are no other branches. A redo (alt-r) or /rewind leaves one.", nil
	}
	if argument == "" {
		return s.pickBranch(ctx, branches)
	}
	number, err := strconv.Atoi(argument)
	if err != nil || number < 1 || number > len(branches) {
		return "", fmt.Errorf("there is no branch %q: they run from 1 to %d", argument, len(branches))
	}
	s.Log().Switch(branches[number-1])
	s.queues.interruptAbsent(s.Log().Snapshot())
	report := fmt.Sprintf("Restored branch %d. %s", number, stateNote)
	if s.Undo.CanRedo() {
		s.Log().Add(transcript.Block{Kind: transcript.Event, Text: "The user has undone file changes, so some that are shown above may not be in the files."})
		report += " Nor did the files: /redo reverses the last undo."
	}
	return report, nil
}

func (s *Session) pickBranch(ctx context.Context, branches []transcript.Branch) (string, error) {
	current := map[transcript.ID]bool{}
	for group := range s.Log().Snapshot().Groups() {
		current[group.Head().ID] = true
	}
	question := modes.Question{Title: "Restore a branch"}
	var rows [][]string
	for i, branch := range branches {
		var own []string
		for _, b := range branch {
			if b.Kind.IsInput() && !current[b.ID] {
				own = append(own, fmt.Sprintf("%d %s%s", b.Exchange, modes.Name(b.Kind).Mark(), b.Headline()))
			}
		}
		item := modes.Item{Label: "(notices only)", Detail: transcript.Count(len(own), "exchange") + " of its own", Preview: strings.Join(own, "\n")}
		if len(own) > 0 {
			item.Label = own[0]
		}
		question.Items = append(question.Items, item)
		rows = append(rows, []string{fmt.Sprintf("branch %d", i+1), item.Label, item.Detail})
	}
	if !s.opts.Interactive {
		return slash.Table(rows) + "/branches N restores one.", nil
	}
	answer, err := s.Ask(ctx, question)
	if err != nil {
		return "", err
	}
	return s.branches(ctx, strconv.Itoa(answer.Index+1))
}
