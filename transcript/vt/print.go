package vt

import (
	"unicode/utf8"

	"workbench/transcript/width"
)

const (
	tabWidth = 8
	joiner   = '\u200d'
)

// lineDrawing is the DEC graphics set, from the backquote on.
var lineDrawing = [...]rune{
	'◆', '▒', '␉', '␌', '␍', '␊', '°', '±', '␤', '␋', '┘', '┐', '┌', '└', '┼', '⎺',
	'⎻', '─', '⎼', '⎽', '├', '┤', '┴', '┬', '│', '≤', '≥', 'π', '≠', '£', '·',
}

func (s *Screen) printASCII(text []byte) {
	if s.insert || s.noWrap || s.graphics[s.shift] {
		for _, b := range text {
			s.print(rune(b))
		}
		return
	}
	s.last = rune(text[len(text)-1])
	for len(text) > 0 {
		if s.x == s.cols {
			s.wrap()
		}
		n := min(len(text), s.cols-s.x)
		s.grid.row(s.y).write(s.x, text[:n], s.pen)
		s.x, text = s.x+n, text[n:]
	}
}

func (s *Screen) print(char rune) {
	if char >= del && char < 0xa0 {
		return
	}
	s.last = char
	if s.graphics[s.shift] && char >= '`' && char < del {
		char = lineDrawing[char-'`']
	}
	cells := width.Rune(char)
	if char > del && s.combine(char, cells) || cells == 0 {
		return
	}
	if s.x+cells > s.cols {
		if s.noWrap {
			return
		}
		s.wrap()
	}
	if s.insert {
		s.insertBlanks(cells)
	}
	r := s.grid.row(s.y)
	if char < del {
		r.write(s.x, []byte{byte(char)}, s.pen)
	} else {
		r.span(s.x, cells, narrow+byte(cells-1), s.pen)
		g := r.glyphAt(s.x)
		g.size = 0
		g.add(char)
	}
	s.x += cells
	if s.noWrap {
		s.x = min(s.x, s.cols-1)
	}
}

// combine adds a character to the one before the cursor, if the two make one.
func (s *Screen) combine(char rune, cells int) bool {
	r := s.grid.row(s.y)
	x := s.x - 1
	if r.char(x) == covered {
		x--
	}
	switch base := r.char(x); {
	case cells == 0 && base >= ' ':
		r.chars[x], r.mixed = narrow, true
		*r.glyphAt(x) = glyph{}
		r.glyphs[x].add(rune(base))
	case cells == 0 && (base == narrow || base == wide):
	case base == wide:
		before, size := utf8.DecodeLastRune(r.glyphs[x].text())
		isSkinTone := char >= 0x1f3fb && char <= 0x1f3ff
		endsFlag := isFlagHalf(char) && isFlagHalf(before) && size == int(r.glyphs[x].size)
		if before != joiner && !isSkinTone && !endsFlag || int(r.glyphs[x].size)+utf8.UTFMax > len(glyph{}.bytes) {
			return false
		}
	default:
		return false
	}
	r.glyphs[x].add(char)
	return true
}

func isFlagHalf(r rune) bool { return r >= 0x1f1e6 && r <= 0x1f1ff }

func (s *Screen) wrap() {
	s.grid.row(s.y).wrapped = true
	s.x = 0
	s.lineFeed()
}

func (s *Screen) lineFeed() {
	if s.y == s.bottom {
		s.scrollUp()
	} else if s.y < s.rows-1 {
		s.y++
	}
}

func (s *Screen) backspace() {
	if s.x > 0 {
		s.x--
	} else if s.y > 0 && s.grid.row(s.y-1).wrapped {
		s.x, s.y = s.cols-1, s.y-1
	}
}

// tab moves to the next stop. Over cells that hold nothing it leaves a tab for Text to give back.
func (s *Screen) tab() {
	r := s.grid.row(s.y)
	unwritten := s.x >= len(r.chars)
	if edge := s.x - (s.cols - 1); edge >= 0 {
		if unwritten && r.edgeTabs[edge] < 255 {
			r.edgeTabs[edge]++
			r.mixed = true
		}
		return
	}
	next := s.x + 1
	for next < s.cols-1 && !s.isTabStop(next) {
		next++
	}
	if unwritten && s.tabStops == nil {
		r.span(s.x, next-s.x, tab, Style{})
	}
	s.x = next
}

func (s *Screen) isTabStop(x int) bool {
	if s.tabStops == nil {
		return x%tabWidth == 0
	}
	return s.tabStops[x]
}

func (s *Screen) setTabStop(on bool) {
	stops := make([]bool, s.cols+1)
	for x := range stops {
		stops[x] = s.isTabStop(x)
	}
	stops[s.x], s.tabStops = on, stops
}
