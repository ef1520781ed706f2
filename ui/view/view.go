// Package view shows a transcript in a pane: folding, scrolling, gutters and selection.
// It scrolls by block and line, so its cost does not depend on how long the transcript is.
package view

import (
	"workbench/transcript"
	"workbench/ui/canvas"
	"workbench/ui/render"
)

// Gutter is the width left of a block's text.
const Gutter = 4

// View is the state of one pane.
type View struct {
	// Hint, if set, writes the keys in force into a hint.
	Hint     func(string) string
	Renderer *render.Renderer
	// Whole shows every block open, from the top, as the split does.
	Whole bool

	// Tall is the height above which an output folds, or shows only its tail.
	Tall int
	// Live is an output whose tail may fill the pane.
	Live transcript.ID
	// Conversing lets every running output do so, while a program such as pdb waits for a line.
	Conversing bool

	snapshot *transcript.Snapshot
	area     canvas.Rect
	folded   map[transcript.ID]bool // the user's own choices
	counts   map[transcript.ID]lineCount

	// scrolled is set while the view stays at top, and does not follow the end.
	scrolled bool
	top      anchor
	// held keeps it there even with the end in sight.
	held bool
	// showingStarts opens the outputs that show only their tail, so that scrolling up reaches their start.
	showingStarts bool
	// newest is the last input as of when the view last followed. Outputs before it fold.
	newest transcript.ID
	// cleared is the last block that `clear` put out of sight.
	cleared transcript.ID
	// paged is the last page that the view has gone to the start of.
	paged transcript.ID

	rows   []row // as last drawn
	digits []transcript.ID
	selection
}

// place is a row of a block.
type place struct{ index, row int }

// anchor is a place that survives changes to the transcript and the width.
type anchor struct {
	id        transcript.ID
	place     place
	offset    int // in the block's source, or -1 above its text
	paneWidth int
}

// New returns a view that follows the end.
func New(r *render.Renderer) *View {
	return &View{
		Renderer: r, snapshot: &transcript.Snapshot{},
		folded: map[transcript.ID]bool{}, counts: map[transcript.ID]lineCount{},
	}
}

// Show sets what the view shows and where.
func (v *View) Show(snapshot *transcript.Snapshot, area canvas.Rect) {
	v.snapshot, v.area = snapshot, area
	if !v.scrolled {
		if input := snapshot.Last(func(b *transcript.Block) bool { return b.Kind.IsInput() }); input != nil {
			v.newest = input.ID
		}
	}
	if last := len(snapshot.Blocks) - 1; last >= 0 && area.H > 0 && isPage(snapshot.Blocks[last]) && snapshot.Blocks[last].ID != v.paged {
		v.paged = snapshot.Blocks[last].ID
		v.ReadFromStart(v.paged)
	}
}

// Following reports whether the view moves with the end of the transcript.
func (v *View) Following() bool { return !v.scrolled }

// Follow goes to the end, and stays with it.
func (v *View) Follow() {
	v.scrolled = false
	v.held = false
	v.showingStarts = false
}

// Hold stays on the text now shown, until Follow.
func (v *View) Hold() {
	v.stayAt(v.start())
	v.held = true
}

// Clear puts all that there is out of sight, until the user scrolls up.
func (v *View) Clear(snapshot *transcript.Snapshot) {
	v.Follow()
	if len(snapshot.Blocks) > 0 {
		v.cleared = snapshot.Blocks[len(snapshot.Blocks)-1].Root
	}
}

// Page is how far a page key scrolls.
func (v *View) Page() int { return max(v.area.H-2, 1) }

// Scroll moves down by a number of rows, or up by a negative one.
func (v *View) Scroll(rows int) {
	if rows > 0 && !v.scrolled && !v.Whole {
		return
	}
	from := v.start()
	if rows < 0 && !v.scrolled && !v.Whole {
		v.showingStarts = true
		v.cleared = 0
		from = v.endTop()
	}
	to := v.move(from, rows)
	if to.index >= len(v.snapshot.Blocks) {
		to = v.endTop()
	}
	v.stayAt(to)
}

// Top is the first block in sight, or nil.
func (v *View) Top() *transcript.Block {
	if top := v.start(); top.index < len(v.snapshot.Blocks) {
		return v.snapshot.Blocks[top.index]
	}
	return nil
}

// Reveal scrolls as little as it can to show a block, or its start if it does not fit.
func (v *View) Reveal(id transcript.ID) {
	if index := v.snapshot.Index(id); index >= 0 {
		v.bringIn(place{index, min(v.item(index).height(), v.area.H) - 1}, 0)
		v.bringIn(place{index, 0}, 0)
	}
}

// ReadFromStart scrolls back to the start of the last block, if that is this one and is out of sight.
func (v *View) ReadFromStart(id transcript.ID) {
	last := place{index: len(v.snapshot.Blocks) - 1}
	if !v.scrolled && last.index >= 0 && v.snapshot.Blocks[last.index].ID == id && last.before(v.start()) {
		v.stayAt(last)
	}
}

// RevealOffset opens a block, and shows a place in its source with some lines around it.
func (v *View) RevealOffset(id transcript.ID, offset int) {
	index := v.snapshot.Index(id)
	if index < 0 {
		return
	}
	v.Hold()
	for at := index; at >= 0; at = v.parent(at) {
		if b := v.snapshot.Blocks[at]; at == index || holdsWork(b) {
			v.folded[b.ID] = false
		}
	}
	it := v.item(index)
	v.bringIn(place{index, it.above() + it.layout.LineAt(offset)}, v.area.H/3)
}

func (v *View) bringIn(target place, margin int) {
	v.cleared = 0
	v.Hold()
	if top := v.start(); target.before(top) {
		v.stayAt(v.move(target, -margin))
	} else if v.move(top, v.area.H-1).before(target) {
		v.stayAt(v.move(target, margin-v.area.H+1))
	}
}

func (p place) before(q place) bool { return p.index < q.index || p.index == q.index && p.row < q.row }

func (v *View) stayAt(top place) {
	if top.index >= len(v.snapshot.Blocks) {
		return
	}
	it := v.item(top.index)
	v.scrolled, v.top = true, anchor{it.block.ID, top, -1, v.area.W}
	if line := top.row - it.above(); it.layout != nil && line >= 0 && line+it.skip < it.layout.Len() {
		v.top.offset = it.layout.Offset(line + it.skip)
	}
}

// start is the place at the top of the pane. A view that has the end in sight follows it again.
func (v *View) start() place {
	if !v.scrolled && v.Whole {
		return place{}
	}
	if !v.scrolled {
		return v.endTop()
	}
	top := v.top.place
	if blocks := v.snapshot.Blocks; top.index >= len(blocks) || blocks[top.index].ID != v.top.id {
		top.index = v.snapshot.Index(v.top.id)
		if top.index < 0 {
			v.Follow()
			return v.start()
		}
	}
	if shown := v.shownFor(top.index); shown != top.index {
		top = place{shown, 0}
	}
	it := v.item(top.index)
	if v.top.paneWidth != v.area.W && v.top.offset >= 0 && it.layout != nil {
		top.row = it.above() + max(it.layout.LineAt(v.top.offset)-it.skip, 0)
	}
	top.row = max(min(top.row, it.height()-1), 0)
	if v.move(top, v.area.H).index < len(v.snapshot.Blocks) {
		return top
	}
	if !v.held && !v.Whole {
		v.Follow()
	}
	return v.endTop()
}

// endTop is the top of the pane when the last row is at its bottom.
func (v *View) endTop() place { return v.move(place{len(v.snapshot.Blocks), 0}, -v.area.H) }

// move goes a number of rows from a place. Past the end, the index is the number of blocks.
func (v *View) move(at place, rows int) place {
	at.row += rows
	for at.row < 0 {
		previous := v.previous(at.index)
		if previous < 0 || v.snapshot.Blocks[previous].Root <= v.cleared {
			return place{at.index, 0}
		}
		at = place{previous, at.row + v.item(previous).height()}
	}
	for at.index < len(v.snapshot.Blocks) {
		height := v.item(at.index).height()
		if at.row < height {
			break
		}
		at = place{v.next(at.index), at.row - height}
	}
	return at
}

// Step is the block shown after (by 1) or before (by -1) another that matches, or nil.
func (v *View) Step(id transcript.ID, by int, match func(*transcript.Block) bool) *transcript.Block {
	step := v.next
	if by < 0 {
		step = v.previous
	}
	at := v.snapshot.Index(id)
	if at < 0 && by < 0 {
		at = len(v.snapshot.Blocks)
	}
	for at = step(at); at >= 0 && at < len(v.snapshot.Blocks); at = step(at) {
		if match(v.snapshot.Blocks[at]) && v.item(at).height() > 0 {
			return v.snapshot.Blocks[at]
		}
	}
	return nil
}
