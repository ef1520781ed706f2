package lineage

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"workbench/transcript"
)

// Plan is what gives a result again in a fresh kernel.
type Plan struct {
	// Steps are in the order in which they ran.
	Steps []Step
	// UsesFiles is set if the folder matters to a step.
	UsesFiles bool
}

// File is one that a cell read and no cell wrote.
type File struct {
	Path             string
	Modified, ReadAt time.Time
}

// Step is a block's code, or else Code.
type Step struct {
	Block transcript.ID
	// Code is Python that stands in for an undo.
	Code  string
	Files []File
	// Reads are the names that it read, if they are known.
	Reads []string
}

func (g *graph) plan(targets []*node) (plan Plan) {
	needed := g.needed(targets)
	restores := map[int][]Step{}
	kept := map[*undone]bool{}
	for _, n := range g.runs {
		plan.Steps = append(plan.Steps, restores[n.index]...)
		if !needed[n] {
			continue
		}
		// Something else of an undone call's is needed, so its changes must be taken back again.
		if u := n.undone; u != nil && !kept[u] && g.readAfter(u, needed) {
			kept[u] = true
			keep, restore := u.asCode(len(kept))
			plan.Steps = append(plan.Steps, Step{Code: keep})
			restores[u.before] = append(restores[u.before], Step{Code: restore})
		}
		step := Step{Block: n.Block, Files: n.outside}
		if e := n.Effects; e != nil {
			step.Reads = e.Reads
			plan.UsesFiles = plan.UsesFiles || e.UnseenFiles || slices.ContainsFunc(slices.Concat(e.Reads, e.Writes, e.Changes), isFile)
		}
		plan.Steps = append(plan.Steps, step)
	}
	return plan
}

func (g *graph) needed(targets []*node) map[*node]bool {
	var wanted []*version
	for _, target := range targets {
		wanted = append(wanted, &version{writer: target})
	}
	needed := map[*node]bool{}
	// searched counts, by kernel, the runs already searched for one with unknown effects.
	searched := map[string]int{}
	visit(wanted, func(n *node) []*version {
		needed[n] = true
		sources := slices.DeleteFunc(slices.Clone(n.context), func(v *version) bool { return !n.couldSee(v) })
		for _, in := range n.inputs {
			if n.couldSee(in.version) {
				sources = append(sources, in.version)
			}
		}
		// A run with unknown effects may have written anything, and read anything.
		from := searched[n.Kernel]
		searched[n.Kernel] = max(from, n.index)
		for _, earlier := range g.runs[min(from, n.index):n.index] {
			if earlier.Kernel == n.Kernel && earlier.Effects == nil {
				sources = append(sources, &version{writer: earlier})
			}
		}
		for i := n.index - 1; n.Effects == nil && i >= 0; i-- {
			if earlier := g.runs[i]; earlier.Kernel == n.Kernel {
				sources = append(sources, &version{writer: earlier})
				if earlier.Effects == nil {
					break // it brings the rest
				}
			}
		}
		return sources
	})
	return needed
}

// couldSee reports whether a version was still there. Only files outlive a kernel.
func (n *node) couldSee(v *version) bool {
	return v != nil && (v.isFile || v.writer.Kernel == n.Kernel)
}

// readAfter reports whether a needed run reads what an undo put back.
func (g *graph) readAfter(u *undone, needed map[*node]bool) bool {
	isRestored := func(name string) bool { return slices.Contains(u.names, name) }
	return slices.ContainsFunc(g.runs[u.before:], func(n *node) bool {
		return needed[n] && (n.Effects == nil || slices.ContainsFunc(n.Effects.Reads, isRestored))
	})
}

func (u *undone) asCode(number int) (keep, restore string) {
	names, _ := json.Marshal(u.names) // strings, which Python reads as JSON writes them
	keep = fmt.Sprintf("# Changes to these were undone later.\nimport copy as _copy\n"+
		"_kept%d = _copy.deepcopy({name: globals()[name] for name in %s if name in globals()})", number, names)
	return keep, fmt.Sprintf("# /undo\nglobals().update(_kept%d)", number)
}
