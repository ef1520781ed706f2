package vt

// Resize changes the screen's size. The main screen's lines wrap anew, and those that no longer
// fit scroll off. The alternate screen is cropped, for its program to draw again.
func (s *Screen) Resize(cols, rows int) {
	if cols == s.cols && rows == s.rows {
		return
	}
	old := *s
	s.allocate(cols, rows)
	at := s.mainCursor()
	s.main, at.x, at.y = old.reflow(s.cols, s.rows)
	if !s.modes.AltScreen {
		return
	}
	s.alt = newGrid(s.rows)
	s.grid = &s.alt
	for y := range min(old.rows, s.rows) {
		*s.alt.row(y) = *old.alt.row(y)
		s.alt.row(y).truncate(s.cols)
	}
	s.restore(s.cursor)
}

// reflow prints the main screen on one of another size, and follows the cursor there.
func (s *Screen) reflow(cols, rows int) (g grid, x, y int) {
	next := New(cols, rows)
	next.Pipe = true
	next.Scrolled = func(text []byte) {
		y = max(y-1, 0)
		if s.Scrolled != nil {
			s.Scrolled(text)
		}
	}
	at := s.mainCursor()
	last := s.lastRow()
	for from := 0; from <= last; from++ {
		r := *s.main.row(from)
		if from == at.y {
			before := r
			before.chars, before.edgeTabs = r.chars[:min(at.x, len(r.chars))], [2]uint8{}
			for edge := range at.x - (s.cols - 2) {
				before.edgeTabs[edge], r.edgeTabs[edge] = r.edgeTabs[edge], 0
			}
			_, _ = next.Write(before.appendText(nil, s.cols))
			x = min(next.x+at.x-before.length(), cols)
			y = next.y
			fill(r.chars[:before.length()], covered) // which prints as nothing
			r.mixed = true
		}
		r.wrapped = r.wrapped || from == last
		_, _ = next.Write(r.appendLine(nil, s.cols))
	}
	return next.main, x, y
}
