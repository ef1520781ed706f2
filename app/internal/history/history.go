// Package history is past sessions: listing, digesting, resuming, deleting and backing them up.
package history

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"workbench/app/config"
	"workbench/app/host/live"
	"workbench/app/slash"
	"workbench/modes"
	"workbench/modes/prompt/window"
	"workbench/transcript"
	"workbench/transcript/redact"
	"workbench/transcript/store"
)

// Host is the current session.
type Host interface {
	slash.Host
	ID() string
}

// Options is what History needs.
type Options struct {
	Host   Host
	Config *config.Config
	Store  store.Store
	// File is the current session's.
	File func() *store.File
	// Dir is the directory that the session began in.
	Dir string
	// Interactive is set when the user can be asked to pick and to confirm.
	Interactive bool
	// SwitchTo moves the session to the file at path, or to a new one when path is empty.
	SwitchTo func(path string) error
	// Attacher returns the Attacher for the running command's screen.
	Attacher func() Attacher
	// Deleted removes what is kept elsewhere of the session with an id.
	Deleted func(id string) error

	// Redactor and RedactGroups withhold secrets from what leaves a session.
	Redactor     func() *redact.Redactor
	RedactGroups func(*transcript.Log, []transcript.Group) int
	// AddsPrivately reports whether what the running command adds is hidden from the model.
	AddsPrivately func(context.Context) bool

	// WindowOn withholds the secrets in another session's log.
	WindowOn func(*transcript.Log) *window.Window
	// VisibleText is the end of what the model may see, and AskOnce sends it one request outside the transcript.
	VisibleText func(maxTokens int) string
	AskOnce     func(ctx context.Context, system, text string) (string, error)
}

// Attacher takes a screen to another live session. Where it is nil, such a session is forked.
type Attacher func(id string)

// History is the stored sessions, seen from the current one.
type History struct{ opts Options }

// New reads nothing.
func New(opts Options) *History { return &History{opts} }

// Commands list, open, digest and delete sessions.
func (h *History) Commands() []slash.Command {
	const group = "Sessions"
	ids := func(before []string) []string {
		entries, _ := h.opts.Store.List(h.opts.Dir) // without them there is nothing to offer
		var ids []string
		for _, entry := range entries {
			ids = append(ids, entry.ID)
		}
		return slash.Offer(ids...)(before)
	}
	return []slash.Command{
		{Name: "new", Aliases: []string{"clear"}, Group: group, Help: "Start a new session, keeping the kernel and the shell", Run: h.startNew},
		{
			Name: "sessions", Group: group, Usage: "[all] [AGE] [work|meta]", Help: "List past sessions; AGE is such as 12h, 7d or 4w",
			Run: func(_ context.Context, filters string) (string, error) {
				return List(h.opts.Dir, strings.Fields(filters))
			},
			Complete: func([]string) []string { return []string{"all", "work", "meta", "1d", "7d"} },
		},
		{Name: "resume", Group: group, Usage: "[ID]", Help: "Go on with a past session", Run: h.resume, Complete: ids},
		{Name: "fork", Group: group, Help: "Copy the transcript to a new session, without the variables", Run: h.fork},
		{Name: "name", Group: group, Usage: "TEXT", Help: "Give this session a title", Run: h.name},
		{Name: "extract", Group: group, Usage: "ID [N…]", Help: "Bring exchanges of a past session into this one", Run: h.extract, Complete: ids},
		{Name: "delete", Group: group, Usage: "ID", Help: "Delete a past session", Run: h.deleteSession, Complete: ids},
		{
			Name: "digest", Group: group, Usage: "[ID]", Help: "Have the model give this session, or a past one, a summary, tags and a type",
			Queue: modes.Prompt, Run: h.digest, Complete: ids,
		},
	}
}

func (h *History) startNew(context.Context, string) (string, error) {
	report := "This is a new session. The kernel and the shell go on."
	if h.opts.Host.Log().Snapshot().Exchanges() > 0 {
		report += fmt.Sprintf(" /resume %s goes back.", h.opts.Host.ID())
	}
	if err := h.opts.SwitchTo(""); err != nil {
		return "", err
	}
	return report, nil
}

// others lists this directory's sessions but the current one.
func (h *History) others() ([]store.Entry, error) {
	entries, err := h.opts.Store.List(h.opts.Dir)
	current := h.opts.Host.ID()
	return slices.DeleteFunc(entries, func(e store.Entry) bool { return e.ID == current }), err
}

// Pick is `workbench -r`: it resumes this directory's only session, or lets the user choose.
func (h *History) Pick(ctx context.Context, attach Attacher) error {
	entries, err := h.others()
	switch {
	case err != nil:
		return err
	case len(entries) == 0:
		h.opts.Host.Tell("This directory has no session to resume, so this is a new one.")
		return nil
	case len(entries) == 1:
		return h.open(entries[0], attach)
	}
	if err := h.pickAmong(ctx, entries, attach); !errors.Is(err, modes.ErrDismissed) && ctx.Err() == nil {
		return err
	}
	return nil
}

// open goes on with a session: in its host if it is live, and else here.
func (h *History) open(entry store.Entry, attach Attacher) error {
	if _, isLive := live.Find(entry.ID); isLive && attach != nil && entry.ID != h.opts.Host.ID() {
		attach(entry.ID)
		return nil
	}
	return h.opts.SwitchTo(entry.Path)
}

// lastUsed says when each of some sessions was last used, or that it is live.
func lastUsed() func(store.Entry) string {
	hosts := live.List()
	return func(entry store.Entry) string {
		if slices.ContainsFunc(hosts, func(host live.Host) bool { return host.Session == entry.ID }) {
			return "● live"
		}
		return Ago(entry.Modified)
	}
}

func (h *History) pickAmong(ctx context.Context, entries []store.Entry, attach Attacher) error {
	when := lastUsed()
	question := modes.Question{Title: "Resume a session", Choices: []modes.Choice{{Key: 'n', Label: "new session"}}}
	for i, card := range store.Cards(entries) {
		question.Items = append(question.Items, modes.Item{
			Label:   card.Title,
			Detail:  strings.Join(slices.Concat([]string{fmt.Sprintf("%-10s", when(entries[i])), entries[i].ID}, card.Digest.Tags), "  "),
			Preview: strings.TrimSpace(card.Digest.Summary + "\n\n" + card.Preview),
		})
	}
	answer, err := h.opts.Host.Ask(ctx, question)
	switch {
	case err != nil:
		return err
	case answer.Key == 0:
		return h.open(entries[answer.Index], attach)
	case h.opts.Host.Log().Snapshot().Exchanges() > 0:
		return h.opts.SwitchTo("")
	}
	return nil
}

func (h *History) resume(ctx context.Context, prefix string) (string, error) {
	if prefix != "" {
		entry, err := h.opts.Store.Find(h.opts.Dir, prefix)
		if err != nil {
			return "", err
		}
		return "", h.open(entry, h.opts.Attacher())
	}
	entries, err := h.others()
	switch {
	case err != nil:
		return "", err
	case len(entries) == 0:
		return "This directory has no other session. /sessions all lists those of every directory.", nil
	case !h.opts.Interactive:
		return "", errors.New("give a session's id; /sessions lists them")
	}
	return "", h.pickAmong(ctx, entries, h.opts.Attacher())
}

func (h *History) deleteSession(ctx context.Context, prefix string) (string, error) {
	entry, err := h.opts.Store.Find(h.opts.Dir, prefix)
	if err != nil {
		return "", err
	}
	card := store.Cards([]store.Entry{entry})[0]
	question := modes.Question{Title: "Delete session " + entry.ID + " for good?", Detail: card.Title + "\n\n" + card.Preview, Risky: true}
	if h.opts.Interactive && !modes.Confirm(ctx, h.opts.Host, question) {
		return "", modes.ErrDismissed
	}
	if err := store.Delete(entry); err != nil {
		return "", err
	}
	return "Deleted session " + entry.ID + ".", h.opts.Deleted(entry.ID)
}
