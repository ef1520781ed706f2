// Package vt turns the bytes that programs write to a terminal into a screen, and into lines of text.
// Where terminals differ it behaves as tmux does.
package vt

import (
	"io"
	"strings"
)

// MaxSize is the most columns or rows that a screen has.
const MaxSize = 1 << 16

// Screen is a terminal without a display. It is not safe for concurrent use.
type Screen struct {
	// Answers receives the replies to queries, such as the cursor's position. It may be nil.
	Answers io.Writer
	// Scrolled receives each row that leaves the main screen, by scrolling or by a clear, in the
	// form of Text. The bytes are valid only during the call. It may be nil.
	Scrolled func(text []byte)
	// Pipe makes a line feed return the carriage too, as a terminal's driver would have done.
	Pipe bool

	cols, rows  int
	main, alt   grid
	grid        *grid
	top, bottom int // the scrolling region, both included
	cursor
	saved, beforeAlt cursor
	modes            Modes
	noWrap, insert   bool
	tabStops         []bool // nil while there is one every eight columns
	last             rune   // what REP repeats
	clears           int
	scratch          []byte
	parser
}

// cursor is what DECSC saves.
type cursor struct {
	x, y     int // x equals cols after a character is put in the last column
	pen      Style
	origin   bool
	graphics [2]bool // whether G0 and G1 draw lines
	shift    int
}

// Mouse is how much of the mouse a program wants to hear.
type Mouse uint8

// Each level includes those before it.
const (
	MouseOff Mouse = iota
	MouseClicks
	MouseDrags
	MouseMotion
)

// Modes is what a program has asked of the terminal.
type Modes struct {
	AltScreen      bool
	AppCursorKeys  bool
	BracketedPaste bool
	CursorHidden   bool
	CursorShape    int // as DECSCUSR numbers them
	Mouse          Mouse
	SGRMouse       bool
}

// Cell is one column of a row.
type Cell struct {
	// Text is a character with all that combines with it. A blank is a space.
	Text string
	// Width is 1 or 2, or 0 with no Text for the right half of a wide character.
	Width int
	Style Style
}

// New returns a blank screen.
func New(cols, rows int) *Screen {
	s := &Screen{}
	s.allocate(cols, rows)
	return s
}

func (s *Screen) allocate(cols, rows int) {
	s.cols = clamp(cols, 2, MaxSize)
	s.rows = clamp(rows, 1, MaxSize)
	s.main = newGrid(s.rows)
	s.alt = grid{}
	s.grid = &s.main
	s.top = 0
	s.bottom = s.rows - 1
	s.tabStops = nil
}

// Size is the screen's width and height.
func (s *Screen) Size() (cols, rows int) { return s.cols, s.rows }

// Cursor is the cursor's column and row, from 0.
func (s *Screen) Cursor() (x, y int) { return min(s.x, s.cols-1), s.y }

// Modes returns the modes in force.
func (s *Screen) Modes() Modes { return s.modes }

// Clears counts how often the whole main screen has been cleared.
func (s *Screen) Clears() int { return s.clears }

// Cell returns what is shown at a place on the screen.
func (s *Screen) Cell(x, y int) Cell {
	r := s.grid.row(y)
	cell := Cell{Text: " ", Width: 1, Style: r.style(x)}
	switch c := r.char(x); {
	case c == narrow:
		cell.Text = string(r.glyphs[x].text())
	case c == wide:
		cell.Text = string(r.glyphs[x].text())
		cell.Width = 2
	case c == covered && r.char(x-1) == wide:
		cell.Text, cell.Width = "", 0
	case c > ' ':
		cell.Text = string(r.chars[x : x+1])
	}
	return cell
}

// Lines returns the rows that are shown, without styles or trailing blanks.
func (s *Screen) Lines() []string {
	lines := make([]string, s.rows)
	for y := range lines {
		var line strings.Builder
		for x := range s.grid.row(y).chars {
			line.WriteString(s.Cell(x, y).Text)
		}
		lines[y] = strings.TrimRight(line.String(), " ")
	}
	return lines
}

func clamp(n, low, high int) int { return max(low, min(n, high)) }
