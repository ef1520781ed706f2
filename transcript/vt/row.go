package vt

import "unicode/utf8"

// What a row's chars hold besides printable ASCII.
const (
	erased  byte = iota // a blank that nobody printed
	narrow              // a glyph of one column
	wide                // a glyph of two
	tab                 // a tab that moved over unwritten cells
	covered             // the rest of a wide glyph or of a tab
)

// row keeps one byte for each cell, so that plain text goes in and out by copying. Its slices end
// with the last cell that needs them, and hold no pointers.
type row struct {
	chars   []byte
	styles  []Style
	glyphs  []glyph
	mixed   bool // chars may hold more than printable ASCII
	wrapped bool // the line goes on in the next row
	// edgeTabs counts the tabs that had no room to move: before the last column, and after it.
	edgeTabs [2]uint8
}

// glyph is a character outside ASCII, with room for the longest joined emoji.
type glyph struct {
	size  uint8
	bytes [39]byte
}

func (g *glyph) text() []byte { return g.bytes[:g.size] }

func (g *glyph) add(r rune) {
	if int(g.size)+utf8.RuneLen(r) <= len(g.bytes) {
		g.size += uint8(utf8.EncodeRune(g.bytes[g.size:], r))
	}
}

func (r *row) reset() {
	r.chars = r.chars[:0]
	r.styles = r.styles[:0]
	r.glyphs = r.glyphs[:0]
	r.mixed = false
	r.wrapped = false
	r.edgeTabs = [2]uint8{}
}

func (r *row) char(x int) byte {
	if x < 0 || x >= len(r.chars) {
		return erased
	}
	return r.chars[x]
}

func (r *row) style(x int) Style {
	if x < len(r.styles) {
		return r.styles[x]
	}
	return Style{}
}

// length is how many cells there are up to the last one printed.
func (r *row) length() int {
	n := len(r.chars)
	for n > 0 && r.chars[n-1] == erased {
		n--
	}
	return n
}

// write puts printable ASCII at x.
func (r *row) write(x int, text []byte, style Style) {
	if x == len(r.chars) {
		r.chars = append(r.chars, text...)
	} else {
		r.claim(x, x+len(text))
		copy(r.chars[x:], text)
	}
	r.paint(x, x+len(text), style)
}

// span fills width cells with one wide thing.
func (r *row) span(x, width int, char byte, style Style) {
	r.claim(x, x+width)
	r.chars[x], r.mixed = char, true
	fill(r.chars[x+1:x+width], covered)
	r.paint(x, x+width, style)
}

func (r *row) glyphAt(x int) *glyph {
	r.glyphs = extend(r.glyphs, x+1)
	return &r.glyphs[x]
}

// claim makes cells ready to be overwritten.
func (r *row) claim(from, to int) {
	r.split(from)
	r.split(to)
	r.mixed = r.mixed || from > len(r.chars)
	r.chars = extend(r.chars, to)
}

// split blanks a wide character or tab that lies across the boundary before x.
func (r *row) split(x int) {
	if r.char(x) != covered {
		return
	}
	from, to := x, x
	for r.chars[from] == covered {
		from--
	}
	for r.char(to) == covered {
		to++
	}
	fill(r.chars[from:to], erased)
}

func (r *row) paint(from, to int, style Style) {
	if style != (Style{}) {
		r.styles = extend(r.styles, to)
	}
	if from < len(r.styles) {
		fill(r.styles[from:min(to, len(r.styles))], style)
	}
}

func (r *row) erase(from, to int, style Style) {
	switch {
	case from >= to:
	case to >= len(r.chars) && style == Style{}:
		r.truncate(from)
	default:
		r.claim(from, to)
		fill(r.chars[from:to], erased)
		r.paint(from, to, style)
		r.mixed = true
	}
}

func (r *row) truncate(x int) {
	r.split(x)
	r.chars, r.styles = r.chars[:min(x, len(r.chars))], r.styles[:min(x, len(r.styles))]
	r.edgeTabs = [2]uint8{}
}

// move copies n cells within the row.
func (r *row) move(to, from, n int) {
	if n <= 0 {
		return
	}
	r.claim(from, from+n)
	r.claim(to, to+n)
	copy(r.chars[to:], r.chars[from:from+n])
	r.styles = extend(r.styles, len(r.chars))
	r.glyphs = extend(r.glyphs, len(r.chars))
	copy(r.styles[to:], r.styles[from:from+n])
	copy(r.glyphs[to:], r.glyphs[from:from+n])
	r.mixed = true
}

func extend[T any](s []T, length int) []T {
	if length > len(s) {
		return append(s, make([]T, length-len(s))...)
	}
	return s
}

func fill[T any](s []T, value T) {
	for i := range s {
		s[i] = value
	}
}

// grid is a ring of rows, so that scrolling the whole screen moves nothing.
type grid struct {
	rows  []row
	first int
}

func newGrid(rows int) grid { return grid{rows: make([]row, rows)} }

func (g *grid) row(y int) *row {
	y += g.first
	if y >= len(g.rows) {
		y -= len(g.rows)
	}
	return &g.rows[y]
}

// rotate moves the rows from top to bottom up by one, and the top one to the bottom.
func (g *grid) rotate(top, bottom int) {
	if bottom-top == len(g.rows)-1 {
		g.first++
		if g.first == len(g.rows) {
			g.first = 0
		}
		return
	}
	for y := top; y < bottom; y++ {
		g.swap(y, y+1)
	}
}

func (g *grid) swap(a, b int) { *g.row(a), *g.row(b) = *g.row(b), *g.row(a) }

// used is how many rows there are up to the last one with text.
func (g *grid) used() int {
	n := len(g.rows)
	for n > 0 && g.row(n-1).length() == 0 {
		n--
	}
	return n
}
