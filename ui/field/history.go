package field

import (
	"slices"
	"strings"

	"workbench/transcript"
)

// Entry is an earlier input.
type Entry struct {
	Text   string
	Pasted []transcript.Span
}

// History is the earlier inputs of one mode. The zero value is empty and ready.
type History struct {
	entries []Entry // newest first, each text once
	// While the user steps through it: the place reached, from 1, and what was typed before.
	at    int
	draft Entry
}

// Add records the newest input.
func (h *History) Add(e Entry) {
	h.entries = slices.Insert(slices.DeleteFunc(h.entries, func(old Entry) bool { return old.Text == e.Text }), 0, e)
	h.at = 0
}

// Extend adds inputs older than all the rest, newest first.
func (h *History) Extend(older []Entry) {
	seen := map[string]bool{}
	h.entries = slices.DeleteFunc(append(h.entries, older...), func(e Entry) bool {
		repeated := seen[e.Text]
		seen[e.Text] = true
		return repeated
	})
}

// Entries lists the inputs, newest first.
func (h *History) Entries() []Entry { return slices.Clone(h.entries) }

// Step puts the next older (by 1) or newer (by -1) input that starts with what was typed in the field.
func (h *History) Step(f *Field, by int) {
	if h.at == 0 || h.entries[h.at-1].Text != f.text {
		h.at, h.draft = 0, Entry{f.text, f.Pasted()}
	}
	for at := h.at + by; at >= 0 && at <= len(h.entries); at += by {
		e := h.draft
		if at > 0 {
			e = h.entries[at-1]
		}
		if at == 0 || strings.HasPrefix(e.Text, h.draft.Text) && e.Text != h.draft.Text {
			h.at = at
			f.Set(e.Text, e.Pasted)
			return
		}
	}
}

// Suggest finds the newest input that goes on from text.
func (h *History) Suggest(text string) (Entry, bool) {
	for _, e := range h.entries {
		if len(e.Text) > len(text) && text != "" && strings.HasPrefix(e.Text, text) {
			return e, true
		}
	}
	return Entry{}, false
}
