// Package diffview draws diffs, for the review and for approvals. It keeps no list of rows and styles only
// those in sight, so a frame costs the same in a diff of any length.
package diffview

import (
	"cmp"
	"slices"
	"sort"

	"workbench/transcript/diff"
	"workbench/ui/render"
)

// twoColumnWidth is the least width for the old and the new side by side.
const twoColumnWidth = 120

// Position is a row: a line of a hunk, or with Hunk at -1 a file's heading.
type Position struct{ File, Hunk, Line int }

// Heading is the position of a file's heading.
func Heading(file int) Position { return Position{File: file, Hunk: -1} }

// Compare orders positions from the top.
func (p Position) Compare(q Position) int {
	return cmp.Or(cmp.Compare(p.File, q.File), cmp.Compare(p.Hunk, q.Hunk), cmp.Compare(p.Line, q.Line))
}

// offset is a line of the screen: a row may take several.
type offset struct {
	Position
	skip int
}

// View is a diff with its scroll and its cursor.
type View struct {
	Files []*diff.File
	// Cursor shows, and is kept in sight, if HasCursor is set.
	Cursor    Position
	HasCursor bool
	// OneColumn keeps the two sides in one column at any width.
	OneColumn bool
	// Query is marked wherever it shows.
	Query string
	// Lead, if set, stands above the first file.
	Lead *render.Layout
	// Notes, if set, returns the lines that stand under a row.
	Notes func(at Position, width int) []render.Line

	top      offset
	renderer *render.Renderer
	// width and height are those of the last frame.
	width, height int
	caches
}

// New returns a view at the top of some files.
func New(files []*diff.File) *View {
	return &View{Files: files, Cursor: Heading(0), top: offset{Position: Heading(0)}}
}

// Fit gives the view its renderer and size. It must come before all that scrolls.
func (v *View) Fit(renderer *render.Renderer, width, height int) {
	if renderer != v.renderer || width != v.width {
		v.caches = caches{}
	}
	resized := width != v.width || height != v.height
	v.renderer = renderer
	v.width, v.height = width, height
	if resized && v.HasCursor && len(v.Files) > 0 {
		v.Reveal()
	}
}

// FitLike is Fit with what another view was last given.
func (v *View) FitLike(other *View) { v.Fit(other.renderer, other.width, other.height) }

func (v *View) twoColumns(f *diff.File) bool {
	return !v.OneColumn && v.width >= twoColumnWidth && len(f.OldLines) > 0 && len(f.NewLines) > 0
}

func (v *View) hunk(p Position) diff.Hunk { return v.Files[p.File].Hunks[p.Hunk] }

// partner is the other line of a row that has two.
func (v *View) partner(p Position) (Position, bool) {
	if p.Hunk < 0 || !v.twoColumns(v.Files[p.File]) {
		return p, false
	}
	line, found := v.hunk(p).Partner(p.Line)
	return Position{p.File, p.Hunk, line}, found
}

// RowAtCursor is the cursor's position, and any other in its row.
func (v *View) RowAtCursor() []Position {
	if other, paired := v.partner(v.Cursor); paired {
		return []Position{v.Cursor, other}
	}
	return []Position{v.Cursor}
}

// rowOf is the position that stands for a line's row: of a pair, the removed line.
func (v *View) rowOf(p Position) Position {
	if other, paired := v.partner(p); paired && other.Line < p.Line {
		return other
	}
	return p
}

// step goes to the next row (by 1) or the one before, if there is one.
func (v *View) step(p Position, by int) (Position, bool) {
	p, moved := v.stepLine(p, by)
	if v.rowOf(p) == p {
		return p, moved
	}
	// It is an added line that shares a row.
	removed, added := v.hunk(p).Edit(p.Line)
	last := Position{p.File, p.Hunk, removed.To - 1}
	if by < 0 {
		return last, true
	}
	p.Line = min(added.From+removed.To-removed.From, added.To) - 1
	if next, moved := v.stepLine(p, 1); moved {
		return next, true
	}
	return last, false
}

func (v *View) stepLine(p Position, by int) (Position, bool) {
	hunks := v.Files[p.File].Hunks
	switch {
	case p.Hunk >= 0 && p.Line+by >= 0 && p.Line+by < len(hunks[p.Hunk].Lines):
		return Position{p.File, p.Hunk, p.Line + by}, true
	case by > 0 && p.Hunk+1 < len(hunks):
		return Position{p.File, p.Hunk + 1, 0}, true
	case by > 0 && p.File+1 < len(v.Files):
		return Heading(p.File + 1), true
	case by < 0 && p.Hunk >= 0:
		return v.endOfHunk(p.File, p.Hunk-1), true
	case by < 0 && p.File > 0:
		return v.endOfFile(p.File - 1), true
	}
	return p, false
}

func (v *View) endOfHunk(file, hunk int) Position {
	if hunk < 0 {
		return Heading(file)
	}
	return Position{file, hunk, len(v.Files[file].Hunks[hunk].Lines) - 1}
}

func (v *View) endOfFile(file int) Position { return v.endOfHunk(file, len(v.Files[file].Hunks)-1) }

// End is the last position.
func (v *View) End() Position { return v.endOfFile(len(v.Files) - 1) }

// moved is some lines of the screen further on, or as far as there are any.
func (v *View) moved(from offset, by int) offset {
	at := offset{v.rowOf(from.Position), from.skip + by}
	for at.skip < 0 {
		before, ok := v.step(at.Position, -1)
		if !ok {
			return offset{at.Position, 0}
		}
		at = offset{before, at.skip + v.row(before).height()}
	}
	for height := v.row(at.Position).height(); at.skip >= height; height = v.row(at.Position).height() {
		next, ok := v.step(at.Position, 1)
		if !ok {
			return offset{at.Position, height - 1}
		}
		at = offset{next, at.skip - height}
	}
	return at
}

// topFor is the scroll that has a row's end on the last line.
func (v *View) topFor(p Position) offset {
	p = v.rowOf(p)
	return v.moved(offset{p, v.row(p).height() - 1}, 1-v.height)
}

func (o offset) before(other offset) bool {
	return cmp.Or(o.Compare(other.Position), cmp.Compare(o.skip, other.skip)) < 0
}

// Scroll moves the text by lines of the screen, and takes the cursor along if it would go out of sight.
func (v *View) Scroll(by int) {
	if len(v.Files) == 0 || v.renderer == nil {
		return
	}
	v.setTop(v.moved(v.top, by))
	bottom := v.moved(v.top, v.height-1).Position
	if cursor := v.rowOf(v.Cursor); cursor.Compare(v.top.Position) < 0 {
		v.Cursor = v.top.Position
	} else if cursor.Compare(bottom) > 0 {
		v.Cursor = bottom
	}
}

// setTop leaves no empty lines below the end.
func (v *View) setTop(top offset) {
	v.top = v.moved(v.moved(top, v.height-1), 1-v.height)
}

// Page scrolls by screens, and moves the cursor as far.
func (v *View) Page(by int) {
	lines := by * max(v.height-2, 1)
	cursor := v.Cursor
	if v.renderer != nil {
		v.Cursor = v.moved(offset{Position: cursor}, lines).Position
	}
	v.Scroll(lines)
}

// Move moves the cursor to the next row (by 1), or the one before.
func (v *View) Move(by int) {
	v.Cursor, _ = v.step(v.rowOf(v.Cursor), by)
	v.Reveal()
}

// Reveal scrolls as little as shows the cursor's row.
func (v *View) Reveal() {
	if v.renderer == nil {
		return
	}
	if least := v.topFor(v.Cursor); v.top.before(least) {
		v.top = least
	}
	if start := (offset{Position: v.rowOf(v.Cursor)}); start.before(v.top) {
		v.top = start
	}
}

// Jump puts the cursor at a position, and that near the top unless it is well in sight.
func (v *View) Jump(to Position) {
	const lead = 5
	v.Cursor = to
	start := offset{Position: v.rowOf(to)}
	switch {
	case v.renderer == nil:
	case to.Hunk < 0:
		v.setTop(start)
	case start.before(v.top) || v.moved(v.top, v.height*2/3).before(start):
		v.setTop(v.moved(start, -min(lead, v.height/3)))
	}
	v.Reveal()
}

// FirstChange is the first changed line of a hunk, or the heading of a file that has none.
func (v *View) FirstChange(file, hunk int) Position {
	if hunk < 0 || hunk >= len(v.Files[file].Hunks) {
		return Heading(file)
	}
	changed := slices.IndexFunc(v.Files[file].Hunks[hunk].Lines, func(l diff.Line) bool { return l.Kind != diff.Same })
	return Position{file, hunk, max(changed, 0)}
}

// NextHunk goes to the next hunk (by 1) or the one before. A file with no lines counts as one.
func (v *View) NextHunk(by int) {
	file, hunk := v.Cursor.File, v.Cursor.Hunk+by
	switch {
	case hunk >= 0 && hunk < len(v.Files[file].Hunks):
		v.Jump(v.FirstChange(file, hunk))
	case by > 0 && file+1 < len(v.Files):
		v.Jump(v.FirstChange(file+1, 0))
	case by < 0 && file > 0:
		v.Jump(v.FirstChange(file-1, len(v.Files[file-1].Hunks)-1))
	}
}

// ShowFile has a file's heading at the top, and the cursor on its first change.
func (v *View) ShowFile(file int) {
	v.Jump(Heading(file))
	v.Cursor = v.FirstChange(file, 0)
	v.Reveal()
}

// LineAt is the line that a row stands for: of a pair, the added one. A heading has none.
func (v *View) LineAt(p Position) (line diff.Line, found bool) {
	if p.Hunk < 0 {
		return line, false
	}
	if other, paired := v.partner(p); paired {
		p.Line = max(p.Line, other.Line)
	}
	return v.hunk(p).Lines[p.Line], true
}

// Nearest is the row of a file that is nearest to a line of its new version, or of its old one.
func (v *View) Nearest(file, number int, old bool) Position {
	hunks := v.Files[file].Hunks
	if number == 0 || len(hunks) == 0 {
		return Heading(file)
	}
	numberOf := func(l diff.Line) int {
		if old {
			return l.Old
		}
		return l.New
	}
	last := func(h diff.Hunk) int { return numberOf(h.Lines[len(h.Lines)-1]) }
	hunk := sort.Search(len(hunks)-1, func(i int) bool { return last(hunks[i]) >= number })
	if hunk > 0 && number-last(hunks[hunk-1]) < numberOf(hunks[hunk].Lines[0])-number {
		hunk--
	}
	// Of the lines with one number, the last is the one that the version has.
	lines := hunks[hunk].Lines
	return Position{file, hunk, max(sort.Search(len(lines), func(i int) bool { return numberOf(lines[i]) > number })-1, 0)}
}

// Find goes to the next line or name with the Query (by 1) or the one before, round the ends. With 0 it
// starts at the cursor itself.
func (v *View) Find(by int) bool {
	holds := matcher(v.Query)
	at := v.Cursor
	if by == 0 && holds(v.textAt(at)) {
		return true
	}
	for {
		next, moved := v.stepLine(at, cmp.Or(by, 1))
		switch {
		case moved:
			at = next
		case by < 0:
			at = v.End()
		default:
			at = Heading(0)
		}
		if holds(v.textAt(at)) {
			v.Jump(at)
			return true
		}
		if at == v.Cursor {
			return false
		}
	}
}

func (v *View) textAt(p Position) string {
	if p.Hunk < 0 {
		return v.Files[p.File].Path()
	}
	return v.Files[p.File].Text(v.hunk(p).Lines[p.Line])
}
