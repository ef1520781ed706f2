package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"workbench/app/slash"
	"workbench/modes"
	"workbench/transcript"
	"workbench/transcript/store"
)

func (s *Session) sessionCommands() []Command {
	const group = "Sessions"
	ids := func(before []string) []string {
		entries, _ := s.store.List(s.opts.Dir) // without them there is nothing to offer
		var ids []string
		for _, entry := range entries {
			ids = append(ids, entry.ID)
		}
		return slash.Offer(ids...)(before)
	}
	return []Command{
		{Name: "new", Aliases: []string{"clear"}, Group: group, Help: "Start a new session, keeping the kernel and the shell", Run: s.startNew},
		{
			Name: "sessions", Group: group, Usage: "[all] [AGE] [work|meta]", Help: "List past sessions; AGE is such as 12h, 7d or 4w",
			Run: func(_ context.Context, filters string) (string, error) {
				return ListSessions(s.opts.Dir, strings.Fields(filters))
			},
			Complete: func([]string) []string { return []string{"all", "work", "meta", "1d", "7d"} },
		},
		{Name: "resume", Group: group, Usage: "[ID]", Help: "Go on with a past session", Run: s.resume, Complete: ids},
		{Name: "extract", Group: group, Usage: "ID [N…]", Help: "Bring exchanges of a past session into this one", Run: s.extract, Complete: ids},
		{Name: "delete", Group: group, Usage: "ID", Help: "Delete a past session", Run: s.deleteSession, Complete: ids},
		{Name: "digest", Group: group, Help: "Have the model give this session a summary, tags and a type", Queue: modes.Prompt, Run: s.digest},
		{Name: "search", Group: group, Usage: "TEXT", Help: "Find the exchanges of all sessions that hold these words", Run: s.searchSessions},
	}
}

func (s *Session) startNew(context.Context, string) (string, error) {
	report := "This is a new session. The kernel and the shell go on."
	if s.Log().Snapshot().Exchanges() > 0 {
		report += fmt.Sprintf(" /resume %s goes back.", s.ID())
	}
	if err := s.switchTo(""); err != nil {
		return "", err
	}
	return report, nil
}

// others lists this directory's sessions but the current one.
func (s *Session) others() ([]store.Entry, error) {
	entries, err := s.store.List(s.opts.Dir)
	current := s.ID()
	return slices.DeleteFunc(entries, func(e store.Entry) bool { return e.ID == current }), err
}

// PickSession is `workbench -r`: it resumes this directory's only session, or lets the user choose.
func (s *Session) PickSession(ctx context.Context) error {
	entries, err := s.others()
	switch {
	case err != nil:
		return err
	case len(entries) == 0:
		s.Tell("This directory has no session to resume, so this is a new one.")
		return nil
	case len(entries) == 1:
		return s.switchTo(entries[0].Path)
	}
	if err := s.pickAmong(ctx, entries); !errors.Is(err, modes.ErrDismissed) && ctx.Err() == nil {
		return err
	}
	return nil
}

func (s *Session) pickAmong(ctx context.Context, entries []store.Entry) error {
	question := modes.Question{Title: "Resume a session", Choices: []modes.Choice{{Key: 'n', Label: "new session"}}}
	for i, card := range store.Cards(entries) {
		question.Items = append(question.Items, modes.Item{
			Label:   card.Title,
			Detail:  strings.Join(slices.Concat([]string{fmt.Sprintf("%-10s", ago(entries[i].Modified)), entries[i].ID}, card.Digest.Tags), "  "),
			Preview: strings.TrimSpace(card.Digest.Summary + "\n\n" + card.Preview),
		})
	}
	answer, err := s.Ask(ctx, question)
	switch {
	case err != nil:
		return err
	case answer.Key == 0:
		return s.switchTo(entries[answer.Index].Path)
	case s.Log().Snapshot().Exchanges() > 0:
		return s.switchTo("")
	}
	return nil
}

func (s *Session) resume(ctx context.Context, prefix string) (string, error) {
	if prefix != "" {
		entry, err := s.store.Find(s.opts.Dir, prefix)
		if err != nil {
			return "", err
		}
		return "", s.switchTo(entry.Path)
	}
	entries, err := s.others()
	switch {
	case err != nil:
		return "", err
	case len(entries) == 0:
		return "This directory has no other session. /sessions all lists those of every directory.", nil
	case !s.opts.Interactive:
		return "", errors.New("give a session's id; /sessions lists them")
	}
	return "", s.pickAmong(ctx, entries)
}

func (s *Session) deleteSession(ctx context.Context, prefix string) (string, error) {
	entry, err := s.store.Find(s.opts.Dir, prefix)
	if err != nil {
		return "", err
	}
	card := store.Cards([]store.Entry{entry})[0]
	question := modes.Question{Title: "Delete session " + entry.ID + " for good?", Detail: card.Title + "\n\n" + card.Preview, Risky: true}
	if s.opts.Interactive && !modes.Confirm(ctx, s, question) {
		return "", modes.ErrDismissed
	}
	if err := store.Delete(entry); err != nil {
		return "", err
	}
	return "Deleted session " + entry.ID + ".", s.auditLog().Forget(entry.ID)
}

// shareable is what may leave a session: nothing hidden, and no secret that it or this one knows of.
func (s *Session) shareable(log *transcript.Log) []transcript.Group {
	groups, _ := log.Snapshot().Portable(false)
	s.window.Redact(log, groups)
	return groups
}

func (s *Session) extract(ctx context.Context, argument string) (string, error) {
	prefix, numbers, _ := strings.Cut(argument, " ")
	entry, err := s.store.Find(s.opts.Dir, prefix)
	if err != nil {
		return "", err
	}
	past, err := store.Read(entry.Path)
	if err != nil {
		return "", err
	}
	groups := s.shareable(past.Log)
	if numbers == "" && s.opts.Interactive && len(groups) > 1 {
		if numbers, err = s.askWhich(ctx, entry.ID, groups); err != nil {
			return "", err
		}
	}
	if strings.TrimSpace(numbers) != "" {
		wanted, err := exchangesIn(past.Log.Snapshot(), numbers)
		if err != nil {
			return "", err
		}
		groups = slices.DeleteFunc(groups, func(g transcript.Group) bool {
			return !slices.ContainsFunc(wanted, func(w transcript.Group) bool { return w.Head().ID == g.Head().ID })
		})
	}
	if len(groups) == 0 {
		return "", errors.New("all of that is hidden in its own session, so it stays there")
	}
	s.graft(ctx, groups)
	s.noteNotRun(groups)
	return fmt.Sprintf("Brought %s from session %s. Nothing ran.", transcript.Count(len(groups), "exchange"), entry.ID), nil
}

func (s *Session) askWhich(ctx context.Context, id string, groups []transcript.Group) (string, error) {
	var rows [][]string
	for _, g := range groups {
		if b := g.Head(); b.Exchange > 0 {
			rows = append(rows, []string{fmt.Sprint(b.Exchange), modes.Name(b.Kind).Mark() + b.Headline()})
		}
	}
	answer, err := s.Ask(ctx, modes.Question{Title: "Which exchanges of " + id + "? Such as 2 4-6, or nothing for all", Preview: slash.Table(rows)})
	return answer.Text, err
}

// graft adds exchanges from elsewhere, hidden if the command that brings them is private. It returns
// the heads of those that were not hidden there.
func (s *Session) graft(ctx context.Context, groups []transcript.Group) (shown []*transcript.Block) {
	log := s.Log()
	for _, group := range groups {
		head := group.Head()
		head.Private, head.Meta.Imported = head.Private || s.addsPrivately(ctx), true
		if id := log.Graft(group); !head.Withheld {
			shown = append(shown, log.Block(id))
		}
	}
	return shown
}

// noteNotRun keeps the model from counting on the variables of cells that were only copied in.
func (s *Session) noteNotRun(groups []transcript.Group) {
	if slices.ContainsFunc(groups, func(g transcript.Group) bool { return g.Head().Kind == transcript.Code }) {
		s.Log().Add(transcript.Block{Kind: transcript.Event, Text: "The cells above were imported and have not run in this kernel, so their variables are not defined."})
	}
}
