package lineage

import (
	"fmt"
	"math/big"
	"path"
	"slices"
	"strings"
	"time"

	"workbench/kernel"
	"workbench/transcript"
)

// clockSlack allows for the coarse clock that stamps files.
const clockSlack = 50 * time.Millisecond

// node is a run, with the versions that it read.
type node struct {
	Run
	index int
	// inputs are the variables and files that it read. When one changes, it is stale.
	inputs []input
	// context is all else that it relied on, such as a random generator's state.
	context []*version
	// outside are the files that it read and that no cell wrote.
	outside []File
	// alters is whether it wrote a variable or a file.
	alters bool

	// replayed is whether its block has a later run, and superseded whether a later block runs it again.
	replayed, superseded bool
	// undone is the undo that took it back, if one did.
	undone *undone
	marked transcript.Standing
}

type input struct {
	thing *thing
	// version is nil if no cell had written the thing.
	version *version
}

// thing is a variable, a file or some other state.
type thing struct {
	current *version
	// changed is how many runs there had been when its value last changed.
	changed int
	// redo are the versions that were undone, the last undone last.
	redo []*version
}

// version is a thing's value after a run.
type version struct {
	writer   *node
	previous *version
	// inPlace says that it was made from previous.
	inPlace bool
	// first is the earliest version with the same value, which may be this one.
	first  *version
	isFile bool
	// modified is the time stamp of a file.
	modified int64
	// ancestors has the bit of each run that led to it. Only current versions keep it, to save memory.
	ancestors *big.Int
}

func (v *version) value() *version {
	if v == nil {
		return nil
	}
	return v.first
}

// undone is an undo, and its place among the runs.
type undone struct {
	names []string
	// before is the index of the run that came next.
	before int
}

type graph struct {
	runs   []*node
	things map[string]*thing
	// files are the names of those that cells wrote.
	files []string
	// blind are the runs that may have written files unseen.
	blind []*node
	// latest is each block's last run, and shown the one that its outputs came from.
	latest, shown map[transcript.ID]*node
}

func newGraph() *graph {
	return &graph{things: map[string]*thing{}, latest: map[transcript.ID]*node{}, shown: map[transcript.ID]*node{}}
}

func isFile(name string) bool  { return strings.HasPrefix(name, kernel.FilePrefix) }
func isState(name string) bool { return strings.HasPrefix(name, kernel.StatePrefix) }

func (g *graph) thing(name string) *thing {
	if g.things[name] == nil {
		g.things[name] = &thing{}
	}
	return g.things[name]
}

// apply reports whether the standing of any block may have changed.
func (g *graph) apply(e entry) bool {
	switch {
	case e.Run != nil:
		again := g.latest[e.Run.Block] != nil
		return g.add(*e.Run).alters || again || e.Run.Supersedes != 0
	case e.Undo != nil:
		g.undo(*e.Undo)
	}
	return true
}

func (g *graph) add(run Run) *node {
	n := &node{Run: run, index: len(g.runs)}
	g.runs = append(g.runs, n)
	if earlier := g.latest[run.Block]; earlier != nil {
		earlier.replayed = true
		n.marked, n.superseded = earlier.marked, earlier.superseded
	}
	g.latest[run.Block] = n
	if !run.Replay || g.shown[run.Block] == nil {
		g.shown[run.Block] = n
	}
	if old := g.latest[run.Supersedes]; old != nil && !run.Failed {
		old.superseded = true
	}
	if run.Effects != nil {
		g.addReads(n)
		g.addWrites(n)
	}
	return n
}

func (g *graph) addReads(n *node) {
	for _, name := range n.Effects.Reads {
		t := g.thing(name)
		switch {
		case isState(name):
			n.context = append(n.context, t.current)
		case isFile(name):
			g.readFile(n, name)
		default:
			n.inputs = append(n.inputs, input{t, t.current})
		}
	}
	for _, name := range slices.Concat(n.Effects.Reads, n.Effects.Writes, n.Effects.Changes) {
		if !isFile(name) {
			continue
		}
		// A cell may have made one of its folders.
		for folder := path.Dir(name); strings.Contains(folder, "/"); folder = path.Dir(folder) {
			if t := g.things[folder]; t != nil {
				n.context = append(n.context, t.current)
			}
		}
	}
	if n.Effects.UnseenFiles {
		g.readFilesUnder(n, kernel.FilePrefix)
		g.blind = append(g.blind, n)
	}
}

func (g *graph) readFile(n *node, name string) {
	t := g.thing(name)
	modified, isRegular := n.Effects.Modified[name]
	if !isRegular {
		g.readFilesUnder(n, name+"/")
	}
	if !isRegular || t.current != nil && t.current.modified == modified {
		n.inputs = append(n.inputs, input{t, t.current})
		return
	}
	// No cell was seen to leave the file as it is now.
	when, explained := time.UnixMilli(modified), false
	for _, run := range g.blind {
		if when.After(run.Began.Add(-clockSlack)) && when.Before(run.Ended.Add(clockSlack)) {
			n.context = append(n.context, &version{writer: run, isFile: true})
			explained = true
		}
	}
	if !explained {
		n.outside = append(n.outside, File{Path: strings.TrimPrefix(name, kernel.FilePrefix), Modified: when, ReadAt: n.Began})
		t.current = nil // running its last writer again would spoil it
	}
	n.inputs = append(n.inputs, input{t, t.current})
}

func (g *graph) readFilesUnder(n *node, prefix string) {
	for _, name := range g.files {
		if strings.HasPrefix(name, prefix) {
			n.context = append(n.context, g.things[name].current)
		}
	}
}

func (g *graph) addWrites(n *node) {
	ancestors := new(big.Int).SetBit(new(big.Int), n.index, 1)
	for _, in := range n.inputs {
		ancestors.Or(ancestors, in.version.ancestry())
	}
	write := func(name string) *version {
		t := g.thing(name)
		if t.changed == 0 && isFile(name) {
			g.files = append(g.files, name)
		}
		v := &version{writer: n, previous: t.current, isFile: isFile(name), modified: n.Effects.Left[name]}
		v.first, v.ancestors = v, ancestors
		t.replace(v)
		n.alters = n.alters || !isState(name)
		return v
	}
	for _, name := range n.Effects.Writes {
		write(name)
		g.things[name].changed = len(g.runs)
	}
	for _, name := range n.Effects.Changes {
		before := g.thing(name).current.ancestry()
		v := write(name)
		v.inPlace, v.ancestors = true, new(big.Int).Or(ancestors, before)
		g.things[name].changed = len(g.runs)
	}
	for _, name := range n.Effects.Repeats {
		before := g.thing(name).current.ancestry()
		if v := write(name); v.previous != nil {
			v.first, v.ancestors = v.previous.first, before
		}
	}
	if n.Number != 0 {
		write(fmt.Sprintf("%sOut[%d]", kernel.StatePrefix, n.Number)).ancestors = nil
	}
}

func (t *thing) replace(v *version) {
	if t.current != nil {
		t.current.ancestors = nil
	}
	t.current = v
}

func (g *graph) undo(u Undo) {
	record := &undone{names: u.Names, before: len(g.runs)}
	if u.Redo {
		record = nil
	}
	names := slices.Clone(u.Names)
	for _, call := range u.Calls {
		n := g.latest[call]
		if n == nil || n.Effects == nil {
			continue
		}
		n.undone = record
		// Files are put back too, and what it merely repeated is as well had from the cell before.
		written := slices.Concat(n.Effects.Writes, n.Effects.Changes)
		names = slices.Concat(names, n.Effects.Repeats, slices.DeleteFunc(written, func(name string) bool { return !isFile(name) }))
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		t := g.thing(name)
		v := t.current
		if last := len(t.redo) - 1; u.Redo && last >= 0 && slices.Contains(u.Calls, t.redo[last].writer.Block) {
			v, t.redo = t.redo[last], t.redo[:last]
		}
		for !u.Redo && v != nil && slices.Contains(u.Calls, v.writer.Block) {
			v = v.previous
		}
		if v == t.current {
			continue
		}
		if !u.Redo {
			t.redo = append(t.redo, t.current)
		}
		t.replace(v)
		t.changed = len(g.runs) + 1
	}
}
