// Package canvas collects what a frame draws and where the mouse may act, and sends the screen only
// the cells that changed. All text passes through it, and it makes control characters inert.
package canvas

import (
	"slices"

	"github.com/gdamore/tcell/v2"

	"workbench/transcript"
	"workbench/ui/render"
)

// Rect is an area of the screen.
type Rect struct{ X, Y, W, H int }

// Contains reports whether a cell is inside.
func (r Rect) Contains(x, y int) bool { return x >= r.X && x < r.X+r.W && y >= r.Y && y < r.Y+r.H }

// Row is one row of the area.
func (r Rect) Row(y int) Rect { return Rect{r.X, r.Y + y, r.W, 1} }

// CutBottom takes rows off the bottom, as many as there are, and returns them.
func (r *Rect) CutBottom(rows int) Rect {
	rows = max(min(rows, r.H), 0)
	r.H -= rows
	return Rect{r.X, r.Y + r.H, r.W, rows}
}

// CutTop is CutBottom for the top.
func (r *Rect) CutTop(rows int) Rect {
	rest := r.CutBottom(r.H - rows)
	top := *r
	*r = rest
	return top
}

// CutRight takes columns off the right, as many as there are, and returns them.
func (r *Rect) CutRight(columns int) Rect {
	columns = max(min(columns, r.W), 0)
	r.W -= columns
	return Rect{r.X + r.W, r.Y, columns, r.H}
}

// CutLeft is CutRight for the left.
func (r *Rect) CutLeft(columns int) Rect {
	rest := r.CutRight(r.W - columns)
	left := *r
	*r = rest
	return left
}

// stroke is text drawn from a column.
type stroke struct {
	x     int
	text  string
	style tcell.Style
	shows *render.PictureRow
}

// cell is one character. The cell after a wide one has no text.
type cell struct {
	text  string
	style tcell.Style
	// shows is the row of a picture that is painted here, and pictureX the column where that starts.
	shows    *render.PictureRow
	pictureX int
}

var blank = cell{text: " "}

// Canvas is a frame being drawn. The zero value is ready.
type Canvas struct {
	Area Rect
	// NoColor draws all in the terminal's own colours. tcell would draw dark text reversed.
	NoColor     bool
	rows, shown [][]stroke
	cells       [][]cell // what the screen has
	scratch     []cell
	cursorX     int
	cursorY     int
	targets     []Target
}

// Begin starts an empty frame.
func (c *Canvas) Begin(width, height int) {
	if c.Area.W != width || c.Area.H != height {
		c.Area = Rect{0, 0, width, height}
		c.rows, c.shown = make([][]stroke, height), make([][]stroke, height)
		c.cells = make([][]cell, height)
	}
	for y := range c.rows {
		c.rows[y] = c.rows[y][:0]
	}
	c.cursorX, c.cursorY = -1, -1
	c.targets = c.targets[:0]
}

// Forget makes the next frame send every cell, as after another program had the terminal.
func (c *Canvas) Forget() { c.Area = Rect{} }

// Draw draws a line in the first row of an area, cut to its width, and returns the cells it took.
func (c *Canvas) Draw(area Rect, line ...render.Span) int {
	if area.H <= 0 || area.Y < 0 || area.Y >= len(c.rows) || area.X < 0 {
		return 0
	}
	used, limit := 0, min(area.W, c.Area.W-area.X)
	for _, span := range line {
		size, width := render.Fit(span.Text, limit-used)
		if c.NoColor {
			span.Style = span.Style.Foreground(tcell.ColorDefault).Background(tcell.ColorDefault)
		}
		c.rows[area.Y] = append(c.rows[area.Y], stroke{area.X + used, span.Text[:size], span.Style, span.Shows})
		used += width
		if size < len(span.Text) {
			break
		}
	}
	return used
}

// DrawRight draws a line at the right end of an area's first row.
func (c *Canvas) DrawRight(area Rect, line ...render.Span) {
	c.Draw(area.CutRight(render.Line(line).Width()), line...)
}

// Fill covers an area with one character.
func (c *Canvas) Fill(area Rect, char string, style tcell.Style) {
	span := render.Repeat(char, area.W, style)
	for y := range area.H {
		c.Draw(area.Row(y), span)
	}
}

// ShowCursor puts the terminal's own cursor in a cell. Without it the cursor is hidden.
func (c *Canvas) ShowCursor(x, y int) { c.cursorX, c.cursorY = x, y }

// Flush hands the frame to the screen.
func (c *Canvas) Flush(screen tcell.Screen) {
	for y, strokes := range c.rows {
		if c.cells[y] != nil && slices.Equal(strokes, c.shown[y]) {
			continue
		}
		before, row := c.cells[y], c.paint(strokes)
		for x, now := range row {
			if now.text != "" && (before == nil || before[x] != now) {
				screen.Put(x, y, now.text, now.style)
			}
		}
		c.cells[y], c.scratch = row, before
		c.rows[y], c.shown[y] = c.shown[y], strokes
	}
	screen.ShowCursor(c.cursorX, c.cursorY)
}

func (c *Canvas) paint(strokes []stroke) []cell {
	row := slices.Grow(c.scratch[:0], c.Area.W)[:c.Area.W]
	for x := range row {
		row[x] = blank
	}
	for _, s := range strokes {
		for x, text := s.x, s.text; text != ""; {
			size, width := render.Next(text)
			char := text[:size]
			text = text[size:]
			if width == 0 {
				continue
			}
			if char[0] < ' ' {
				char = string('␀' + rune(char[0]))
			} else if char[0] > '~' {
				char = transcript.Inert(char)
			}
			// Half of a wide character cannot stay.
			if row[x].text == "" {
				row[x-1] = blank
			}
			if x+width < len(row) && row[x+width].text == "" {
				row[x+width] = blank
			}
			row[x] = cell{text: char, style: s.style}
			if s.shows != nil {
				row[x].shows, row[x].pictureX = s.shows, s.x
			}
			if width == 2 {
				row[x+1] = cell{}
			}
			x += width
		}
	}
	return row
}
