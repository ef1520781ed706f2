package lineage

import (
	"iter"
	"math/big"

	"workbench/transcript"
)

// standings yields the standing of each block's last run.
func (g *graph) standings() iter.Seq2[*node, transcript.Standing] {
	return func(yield func(*node, transcript.Standing) bool) {
		staleSince := make([]int, len(g.runs))
		for _, n := range g.runs {
			if n.replayed {
				continue
			}
			var standing transcript.Standing
			switch {
			case n.superseded:
				standing = transcript.Superseded
			case n.undone != nil:
				standing = transcript.Undone
			case !n.Failed:
				staleSince[n.index] = n.staleSince(staleSince)
			}
			if staleSince[n.index] > 0 {
				standing = transcript.Stale
			}
			if !yield(n, standing) {
				return
			}
		}
	}
}

// staleSince is how many runs there had been when it last went stale, or zero. It gets the same for the runs before it.
func (n *node) staleSince(earlier []int) (since int) {
	for _, in := range n.inputs {
		now, source := in.thing.current, in.version
		switch {
		case now.value() == source.value():
			source = now
		case !now.followsFrom(n):
			since = max(since, in.thing.changed)
		}
		// What went stale before this ran was an input like any other.
		if source != nil && earlier[source.writer.index] > n.index+1 {
			since = max(since, earlier[source.writer.index])
		}
	}
	return since
}

// followsFrom reports whether a run had a part in making this version. Such a change is the next
// step after the run, as in df = df.dropna(), and to run it again would take the step twice.
func (v *version) followsFrom(n *node) bool { return v != nil && v.ancestry().Bit(n.index) == 1 }

// ancestry is the version's ancestors, which it finds again if an undo has brought the version back.
func (v *version) ancestry() *big.Int {
	if v == nil {
		return new(big.Int)
	}
	if v.ancestors == nil {
		v.ancestors = new(big.Int)
		visit([]*version{v.first}, func(run *node) (sources []*version) {
			v.ancestors.SetBit(v.ancestors, run.index, 1)
			for _, in := range run.inputs {
				sources = append(sources, in.version)
			}
			return sources
		})
	}
	return v.ancestors
}

// visit calls sourcesOf once for each run that some versions come from, and follows what it returns.
func visit(pending []*version, sourcesOf func(*node) []*version) {
	seen, asked := map[*version]bool{}, map[*node]bool{}
	for len(pending) > 0 {
		v := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if v == nil || seen[v] {
			continue
		}
		seen[v] = true
		if v.inPlace {
			pending = append(pending, v.previous)
		}
		if !asked[v.writer] {
			asked[v.writer] = true
			pending = append(pending, sourcesOf(v.writer)...)
		}
	}
}
