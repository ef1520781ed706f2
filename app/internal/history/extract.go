package history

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

// shareable is what may leave a session: nothing hidden, and no secret that it or this one knows of.
func (h *History) shareable(log *transcript.Log) []transcript.Group {
	groups, _ := log.Snapshot().Portable(false)
	h.opts.RedactGroups(log, groups)
	return groups
}

func (h *History) extract(ctx context.Context, argument string) (string, error) {
	prefix, numbers, _ := strings.Cut(argument, " ")
	entry, err := h.opts.Store.Find(h.opts.Dir, prefix)
	if err != nil {
		return "", err
	}
	past, err := store.Read(entry.Path)
	if err != nil {
		return "", err
	}
	groups := h.shareable(past.Log)
	if numbers == "" && h.opts.Interactive && len(groups) > 1 {
		if numbers, err = h.askWhich(ctx, entry.ID, groups); err != nil {
			return "", err
		}
	}
	if strings.TrimSpace(numbers) != "" {
		wanted, err := slash.Exchanges(past.Log.Snapshot(), numbers)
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
	Graft(h.opts.Host.Log(), groups, h.opts.AddsPrivately(ctx))
	NoteNotRun(h.opts.Host.Log(), groups)
	return fmt.Sprintf("Brought %s from session %s. Nothing ran.", transcript.Count(len(groups), "exchange"), entry.ID), nil
}

func (h *History) askWhich(ctx context.Context, id string, groups []transcript.Group) (string, error) {
	var rows [][]string
	for _, g := range groups {
		if b := g.Head(); b.Exchange > 0 {
			rows = append(rows, []string{fmt.Sprint(b.Exchange), modes.Name(b.Kind).Mark() + b.Headline()})
		}
	}
	answer, err := h.opts.Host.Ask(ctx, modes.Question{Title: "Which exchanges of " + id + "? Such as 2 4-6, or nothing for all", Preview: slash.Table(rows)})
	return answer.Text, err
}

// Graft adds exchanges from elsewhere to a log, hidden if private is set. It returns the heads of
// those that were not hidden there.
func Graft(log *transcript.Log, groups []transcript.Group, private bool) (shown []*transcript.Block) {
	for _, group := range groups {
		head := group.Head()
		head.Private = head.Private || private
		head.Meta.Imported = true
		id := log.Graft(group)
		if !head.Withheld {
			shown = append(shown, log.Block(id))
		}
	}
	return shown
}

// NoteNotRun keeps the model from counting on the variables of cells that were only copied in.
func NoteNotRun(log *transcript.Log, groups []transcript.Group) {
	if slices.ContainsFunc(groups, func(g transcript.Group) bool { return g.Head().Kind == transcript.Code }) {
		log.Add(transcript.Block{Kind: transcript.Event, Text: "The cells above were imported and have not run in this kernel, so their variables are not defined."})
	}
}
