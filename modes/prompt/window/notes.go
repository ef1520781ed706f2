package window

import (
	"cmp"
	"maps"
	"strconv"

	"workbench/transcript"
)

// In a prompt's Meta.Extra: its Notes, and the curation of the cells before it at that time.
const (
	gitKey       = "git"
	variablesKey = "variables"
	staleKey     = "stale"
	curationKey  = "curation"
)

// Notes are the state of things when a prompt ran, each as one line. A request holds a note only where
// it differs from the one before.
type Notes struct{ Git, Variables, Stale string }

// Annotate stores notes with a prompt. They were taken from the transcript as it was in from.
func Annotate(log *transcript.Log, from *transcript.Snapshot, prompt transcript.ID, notes Notes) {
	extra := map[string]string{}
	if notes.Git != "" {
		extra[gitKey] = notes.Git
	}
	if notes.Variables != "" {
		extra[variablesKey] = notes.Variables
		extra[curationKey] = strconv.FormatUint(curation(from.Blocks[:max(0, from.Index(prompt))]), 16)
	}
	if notes.Stale != "" {
		extra[staleKey] = notes.Stale
	}
	if len(extra) == 0 {
		return
	}
	log.Describe(prompt, func(meta *transcript.Meta) {
		maps.Copy(extra, meta.Extra)
		meta.Extra = extra
	})
}

// curation changes when the user hides, shows or edits a block that ran code. It is a sum over the blocks.
func curation(blocks []*transcript.Block) (sum uint64) {
	for _, b := range blocks {
		if (b.Withheld || b.Original != nil) && (b.Kind == transcript.Code || b.Meta.Ran != "") {
			sum += curationOf(b, b.Withheld)
		}
	}
	return sum
}

// notes adds those of a prompt. The variables go only while the cells that made them are as visible as they were.
func (d *draft) notes(prompt *transcript.Block) {
	tell := func(label, text string, told *string) {
		if text != "" && text != *told {
			*told = text
			d.remark("[" + label + ": " + d.redactor.Redact(text) + "]")
		}
	}
	extra := prompt.Meta.Extra
	tell("git", extra[gitKey], &d.told.Git)
	if extra[variablesKey] != "" && extra[curationKey] == strconv.FormatUint(d.curation, 16) {
		tell("kernel variables", extra[variablesKey], &d.told.Variables)
	}
	if extra[staleKey] != "" || d.told.Stale != "" {
		tell("stale cells, whose inputs changed after they ran", cmp.Or(extra[staleKey], "none"), &d.told.Stale)
	}
}
