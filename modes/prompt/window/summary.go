package window

import (
	"fmt"
	"hash/fnv"
	"slices"

	"workbench/transcript"
)

// sealKey, in a summary's Meta.Extra, holds a hash of what was hidden or edited in the blocks it covers.
const sealKey = "seal"

// cover is the state of the summaries among some siblings: exchanges, or the steps of a turn.
type cover struct {
	// summary is the newest that is visible and still true, and covered is what it stands in for.
	summary *transcript.Block
	covered map[transcript.ID]bool
	// stale is the very newest, if it is visible but no longer true.
	stale *transcript.Block
}

func (c cover) covers(b *transcript.Block) bool { return c.covered[b.ID] && !b.Pinned }

func (v *view) coverOf(siblings []transcript.Group) (c cover) {
	newest := true
	for _, g := range slices.Backward(siblings) {
		b := g.Head()
		if b.Kind != transcript.Summary {
			continue
		}
		if !b.Hidden && !b.Private {
			covered := setOf(b.Meta.Covers)
			if b.Meta.Extra[sealKey] == v.sealOf(siblings, covered) {
				c.summary, c.covered = b, covered
				break
			}
			if newest {
				c.stale = b
			}
		}
		newest = false
	}
	return c
}

func setOf(ids []transcript.ID) map[transcript.ID]bool {
	set := make(map[transcript.ID]bool, len(ids))
	for _, id := range ids {
		set[id] = true
	}
	return set
}

func (v *view) sealOf(siblings []transcript.Group, covered map[transcript.ID]bool) string {
	var sum uint64
	for _, g := range siblings {
		if covered[g.Head().ID] {
			sum = sum*31 + v.seal(g)
		}
	}
	return fmt.Sprintf("%x", sum)
}

// seal changes when the user hides, shows or edits any of a group.
func (v *view) seal(g transcript.Group) uint64 {
	sum := uint64(g.Head().ID) + uint64(g.Head().Time.UnixNano())
	for _, b := range g {
		if withheld := b.Private || v.withheld(b); b.Kind != transcript.Notice && (withheld || b.Original != nil) {
			sum = sum*31 + curationOf(b, withheld)
		}
	}
	return sum
}

// curationOf is a hash of what the user has done to a block.
func curationOf(b *transcript.Block, withheld bool) uint64 {
	h := fnv.New64a()
	_, _ = fmt.Fprint(h, b.ID, withheld, b.Private) // a hash takes any write
	if b.Original != nil {
		_, _ = h.Write([]byte(b.Text))
	}
	return h.Sum64()
}

// Keep says how much of the newest history a summary leaves whole.
type Keep struct {
	Tokens int
	// Exchanges, if not zero, is the most to leave. It is never more than half of them.
	Exchanges int
}

// Compaction is a summary waiting for its text.
type Compaction struct {
	// Block goes into the log once it has its Text. If anything it covers is hidden meanwhile, it is stale.
	Block transcript.Block
	// Earlier is the text of the summary that this one continues.
	Earlier string
	// Parts is what to summarise, in order. Each is well within the budget.
	Parts []string
	// Tokens is what the newly covered blocks take in a request.
	Tokens int
	// Renews is set when it takes the place of a stale summary.
	Renews bool
}

// CompactHistory plans a summary of the exchanges before spec.Turn. It is nil when there are none to cover.
func (w *Window) CompactHistory(log *transcript.Log, spec Spec, keep Keep) *Compaction {
	v := w.open(log)
	defer v.close()
	return v.compact(slices.Collect(v.snapshot.Groups()), spec, keep)
}

// CompactTurn plans a summary of the older steps of spec.Turn itself, or is nil.
func (w *Window) CompactTurn(log *transcript.Log, spec Spec, keep Keep) *Compaction {
	v := w.open(log)
	defer v.close()
	own := v.snapshot.Group(spec.Turn)
	if own == nil {
		return nil
	}
	return v.compact(slices.Collect(own.Children()), spec, keep)
}

// candidate is an item that a summary could cover.
type candidate struct {
	item   []transcript.Group
	tokens int
}

func (v *view) compact(siblings []transcript.Group, spec Spec, keep Keep) *Compaction {
	cover := v.coverOf(siblings)
	candidates := v.candidates(siblings, spec, cover)
	end := keptFrom(candidates, keep)
	if cover.stale != nil {
		was := setOf(cover.stale.Meta.Covers)
		for i, c := range candidates {
			if was[c.item[0].Head().ID] {
				end = max(end, i+1)
			}
		}
	}
	if end == 0 {
		return nil
	}
	plan := &Compaction{Renews: cover.stale != nil}
	var covers []transcript.ID
	if cover.summary != nil {
		plan.Earlier = v.excerpt(cover.summary, limit{unlimited, max(spec.Budget*bytesPerToken/4, leastBytes)}).text
		covers = append(slices.Clone(cover.summary.Meta.Covers), cover.summary.ID)
	}
	plan.Parts = v.parts(candidates[:end], spec)
	for _, c := range candidates[:end] {
		plan.Tokens += c.tokens
		for _, g := range c.item {
			covers = append(covers, g.Head().ID)
		}
	}
	covered := setOf(covers)
	plan.Block = transcript.Block{Kind: transcript.Summary, Parent: siblings[0].Head().Parent, Meta: transcript.Meta{
		Covers: covers, Title: title(siblings, covered), Extra: map[string]string{sealKey: v.sealOf(siblings, covered)},
	}}
	return plan
}

func (v *view) candidates(siblings []transcript.Group, spec Spec, cover cover) (list []candidate) {
	d := &draft{view: v, spec: spec, cuts: cuts{bytes: unlimited}, layout: layout{dir: spec.Dir}}
	for item := range items(siblings) {
		head := item[0].Head()
		if head.ID == spec.Turn {
			break
		}
		// What the user attached belongs to the prompt.
		attached := head.Depth > 0 && (head.Kind == transcript.Attachment || head.Kind == transcript.Image)
		if attached || head.Pinned || head.State == transcript.Running || cover.covered[head.ID] {
			continue
		}
		d.pieces, d.tokens = d.pieces[:0], 0
		d.item(item)
		if d.tokens > 0 {
			list = append(list, candidate{item, d.tokens})
		}
	}
	return list
}

// keptFrom is the index of the oldest candidate that stays whole.
func keptFrom(candidates []candidate, keep Keep) int {
	end := len(candidates)
	tokens := 0
	floor := 0
	if keep.Exchanges > 0 {
		floor = end - min(keep.Exchanges, end/2)
	}
	for ; end > floor; end-- {
		c := candidates[end-1]
		// The newest is what the next request is about: a step's results always stay, and an exchange may be large.
		isNewest := end == len(candidates) && (c.item[0].Head().Depth > 0 || c.tokens <= 2*keep.Tokens)
		tokens += c.tokens
		if tokens > keep.Tokens && !isNewest {
			break
		}
	}
	return end
}

// parts writes out what is to be summarised. To bound the requests that takes, a very long history has
// its blocks cut shorter, and at last its start left out.
func (v *view) parts(candidates []candidate, spec Spec) (parts []string) {
	const mostParts = 8
	for bytes := max(spec.Budget*bytesPerToken/4, leastBytes); bytes >= leastBytes; bytes /= 4 {
		d := v.newFlatDraft(spec, bytes)
		for _, c := range candidates {
			d.item(c.item)
		}
		parts = divide(d.pieces, spec.Budget/2)
		if len(parts) <= mostParts {
			return parts
		}
	}
	parts = parts[len(parts)-mostParts:]
	parts[0] = "[The session began earlier than this, but that was too long to read. Say so.]\n" + parts[0]
	return parts
}

// divide joins pieces into texts of at most so many tokens.
func divide(pieces []piece, most int) (parts []string) {
	for len(pieces) > 0 {
		end, tokens := 1, pieces[0].tokens
		for ; end < len(pieces) && tokens+pieces[end].tokens <= most; end++ {
			tokens += pieces[end].tokens
		}
		parts, pieces = append(parts, joinText(pieces[:end])), pieces[end:]
	}
	return parts
}

func title(siblings []transcript.Group, covered map[transcript.ID]bool) string {
	first, last := 0, 0
	for _, g := range siblings {
		if b := g.Head(); covered[b.ID] && b.Kind.IsInput() {
			last = b.Exchange
			if first == 0 {
				first = last
			}
		}
	}
	switch first {
	case 0:
		return "Summary of earlier steps"
	case last:
		return fmt.Sprintf("Summary of exchange %d", first)
	}
	return fmt.Sprintf("Summary of exchanges %d to %d", first, last)
}
