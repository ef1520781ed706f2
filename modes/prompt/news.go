package prompt

import (
	"context"
	"slices"
	"strings"

	"workbench/modes/prompt/window"
	"workbench/transcript"
)

// JobEnded is the Meta.Name of a top-level Event that turns already running get too. Its first
// Meta.Sources is the call that started the job.
const JobEnded = "job"

// Surroundings tell the model of what no block shows. All of it goes after what has been sent before,
// so that the provider's cache holds.
type Surroundings interface {
	// Notes are for a new prompt. They start no program.
	Notes(ctx context.Context, transcript *transcript.Snapshot) window.Notes
	// Changes is an Attachment of git's status, for before a turn's first call. It may have no text.
	Changes(ctx context.Context) transcript.Block
	// Instructions are Attachments for the folders of some paths, from the files that may be read.
	Instructions(paths []string, mayRead func(string) bool) []transcript.Block
}

// attachOnce adds an attachment to a call's result, unless it is what the model has under that name.
func (t *turn) attachOnce(call transcript.ID, attachment transcript.Block) {
	t.attaching.Lock()
	defer t.attaching.Unlock()
	known := t.lastAttached(attachment.Meta.Name)
	if attachment.Text == "" || attachment.Text == known || known == "" && strings.Contains(t.system, attachment.Text) {
		return
	}
	t.out.Under(call).Add(attachment)
}

// lastAttached is the text of the newest attachment with a name that this turn's requests hold.
func (t *turn) lastAttached(name string) string {
	snapshot := t.out.Log.Snapshot()
	blocks := snapshot.Blocks
	if t.isSubagent() {
		blocks = snapshot.Group(t.head.ID)
	}
	for _, b := range slices.Backward(blocks) {
		if b.Kind == transcript.Summary {
			break
		}
		if b.Kind != transcript.Attachment || b.Meta.Name != name || b.Depth < 2 {
			continue
		}
		asker := t.out.Log.Block(t.out.Log.Block(b.Parent).Parent)
		if asker.ID == t.head.ID && !b.Hidden || asker.Kind == transcript.Prompt && !b.Withheld {
			return b.Text
		}
	}
	return ""
}

// relayJobEnds adds to a call's result the jobs that have ended meanwhile. Their events stand after the
// turn, where only later prompts see them.
func (t *turn) relayJobEnds(call transcript.ID) {
	blocks := t.out.Log.Snapshot().Blocks
	after := len(blocks)
	for after > 0 && blocks[after-1].Root > t.head.Root {
		after--
	}
	for _, b := range blocks[after:] {
		if b.Kind != transcript.Event || b.Meta.Name != JobEnded || b.ID <= t.lastRelayed {
			continue
		}
		t.lastRelayed = b.ID
		if isOwn := b.Meta.Sources[0] > t.head.ID; !b.Withheld && (isOwn || !t.isSubagent()) {
			t.out.Under(call).Add(transcript.Block{Kind: transcript.Result, Text: "[" + b.Text + "]", Meta: window.CopyOf(b, transcript.Meta{})})
		}
	}
}
