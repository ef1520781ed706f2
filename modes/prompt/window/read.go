package window

import (
	"fmt"
	"strconv"

	"workbench/transcript"
)

// In the Meta.Extra of a copy: the block it came from, and that block's epoch.
const (
	sourceKey = "source"
	epochKey  = "source_epoch"
)

// CopyOf marks a block as holding another's text, so that hiding or editing the source withholds it too.
func CopyOf(source *transcript.Block, meta transcript.Meta) transcript.Meta {
	meta.Extra = map[string]string{sourceKey: strconv.Itoa(int(source.ID)), epochKey: strconv.Itoa(source.Epoch)}
	return meta
}

// withheld reports whether a block is hidden, or is a copy of one that was hidden or edited afterwards.
func (v *view) withheld(b *transcript.Block) bool {
	if hidden := b.HiddenItself(); hidden || b.Meta.Extra[sourceKey] == "" {
		return hidden
	}
	id, _ := strconv.Atoi(b.Meta.Extra[sourceKey]) // zero is no block
	source := v.log.Block(transcript.ID(id))
	if source == nil || source.ID >= b.ID {
		return false
	}
	return !v.readable(source, b.Root) || source.Original != nil && strconv.Itoa(source.Epoch) != b.Meta.Extra[epochKey]
}

// readable reports whether a block may be shown to the turn of an exchange.
func (v *view) readable(b *transcript.Block, exchange transcript.ID) bool {
	for up := b; up != nil; up = v.log.Block(up.Parent) {
		// A summary may hold what has been hidden since.
		unsent := up.Kind == transcript.Notice || up.Kind == transcript.Summary
		if unsent || up.Private && up.ID != exchange || v.withheld(up) && (up == b || !up.Kind.IsInput()) {
			return false
		}
	}
	return true
}

// Read returns a page of a visible block, from a byte offset, to be added under a call in spec.Turn.
func (w *Window) Read(log *transcript.Log, spec Spec, id transcript.ID, offset int) (transcript.Block, error) {
	v := w.open(log)
	defer v.close()
	g := v.snapshot.Group(id)
	if g == nil || returned(v.snapshot.Group(g.Head().Root)) || !v.readable(g.Head(), log.Block(spec.Turn).Root) {
		return transcript.Block{}, fmt.Errorf("there is no visible block %d", id)
	}
	b := g.Head()
	page := transcript.Block{Kind: transcript.Result, Meta: CopyOf(b, transcript.Meta{})}
	if b.Kind == transcript.Image {
		page.Kind = transcript.Image
		page.Text = b.Text
		page.Meta.MIME = b.Meta.MIME
		page.Meta.Data = b.Meta.Data
		return page, nil
	}
	text := v.clean(b).text
	if offset < 0 || offset > len(text) {
		return transcript.Block{}, fmt.Errorf("block %d has %d bytes, so the offset %d is outside it", id, len(text), offset)
	}
	offset = len(cutAt(text, offset))
	page.Text = head(text[offset:], spec.limitFor(transcript.Output))
	if next := offset + len(page.Text); next < len(text) {
		page.Text += fmt.Sprintf("\n[… %d bytes more from offset=%d …]", len(text)-next, next)
	}
	return page, nil
}
