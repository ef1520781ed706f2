package transcript

import (
	"slices"
)

// Portable returns the exchanges and background output of a transcript, as copies that can leave
// their session, and how many blocks were left out for being hidden. With hidden set, those stay,
// with their flags. Notices, events, summaries and sub-agents' workings never go.
func (s *Snapshot) Portable(hidden bool) (groups []Group, leftOut int) {
	return s.PortableKeeping(func(*Block) bool { return hidden })
}

// PortableKeeping is Portable, with a choice of the hidden blocks that stay.
func (s *Snapshot) PortableKeeping(stays func(*Block) bool) (groups []Group, leftOut int) {
	for group := range s.Groups() {
		if head := group.Head(); !head.Kind.IsInput() && head.Kind != Output {
			continue
		}
		var kept Group
		for i := 0; i < len(group); i++ {
			b := *group[i]
			if b.Kind == Notice || b.Kind == Event || b.Kind == Summary || b.Kind == Task {
				skipped := firstGroup(group[i:])
				kept.adoptCode(skipped)
				i += len(skipped) - 1
				continue
			}
			if b.Original != nil {
				// They hold what the user edited out.
				b.Meta.Ran = ""
				b.Meta.Forms = nil
				b.Meta.Origin = b.Meta.Origin.afterEdit()
			}
			if b.Meta.Standing() == Undone {
				b.Meta.Ran = "" // or a run of the export would do it again
			}
			b.Text = b.Content()
			b.Tail = ""
			b.Original = nil
			b.Delegated = nil
			b.Meta.Replay = nil
			b.Meta.Extra = nil
			b.Meta.Usage = Usage{}
			b.Hidden, b.Meta.Sources = b.HiddenItself(), nil // their ids mean nothing elsewhere
			if b.State == Running {
				b.State = Interrupted
			}
			if b.Withheld && !stays(group[i]) {
				// An input hidden by itself leaves an empty one for its outputs to stand under.
				leftOut++
				if b.Private || !b.Kind.IsInput() {
					continue
				}
				b.Text = ""
				b.Hidden = false
				b.Withheld = false
				b.Meta = Meta{}
			}
			kept = append(kept, &b)
		}
		if len(kept) > 0 {
			groups = append(groups, kept)
		}
	}
	return groups, leftOut
}

// adoptCode credits a sub-agent's call with the code that its task ran, since later cells may build on it.
// Hidden code stays out, as it could not keep its flag.
func (g Group) adoptCode(task Group) {
	at := slices.IndexFunc(g, func(b *Block) bool { return b.ID == task.Head().Parent })
	for i, b := range task {
		if at >= 0 && b.Meta.Ran != "" && b.State == Done && b.Original == nil && !b.Withheld && b.Meta.Standing() != Undone {
			shown, _ := (&Snapshot{Blocks: firstGroup(task[i:]).cell()}).Portable(false)
			g[at].Delegated = append(g[at].Delegated, shown...)
		}
	}
}

// Cells is the code that a portable ToolCall ran in the kernel, itself or through a sub-agent, as cells with their outputs.
func (g Group) Cells() []Group {
	cells := slices.Clone(g.Head().Delegated)
	if g.Head().Meta.Ran != "" {
		cells = append(cells, g.cell())
	}
	return cells
}

func (g Group) cell() Group {
	call := g.Head()
	cell := Group{{
		ID: call.ID, Parent: call.Parent, Kind: Code, Text: call.Meta.Ran, Outcome: call.Outcome, Meta: Meta{Language: call.Meta.Language},
		Private: call.Withheld, Withheld: call.Withheld, Depth: call.Depth, Exchange: call.Exchange,
	}}
	for _, b := range g[1:] {
		if b.Kind == Output || b.Kind == Display || b.Kind == Image || b.Kind == Error && b.Meta.Name != "" {
			cell = append(cell, b)
		}
	}
	return cell
}

// Graft adds a copy of a group from elsewhere to the end of the log, under new ids, and returns its head's.
func (l *Log) Graft(group Group) ID {
	ids := map[ID]ID{}
	for _, b := range group {
		copied := *b
		copied.Parent, copied.Epoch = ids[b.Parent], 0
		ids[b.ID] = l.Add(copied)
	}
	return ids[group.Head().ID]
}
