package vt

// blank is the style of erased cells: they take the pen's background.
func (s *Screen) blank() Style { return Style{Bg: s.pen.Bg} }

func (s *Screen) clearRow(y int) {
	r := s.grid.row(y)
	r.reset()
	if s.pen.Bg != 0 {
		r.erase(0, s.cols, s.blank())
	}
}

// endLineAbove says that row y no longer continues the row above it.
func (s *Screen) endLineAbove(y int) {
	if y > 0 {
		s.grid.row(y - 1).wrapped = false
	}
}

func (s *Screen) scrollUp() {
	if s.top == 0 {
		s.release(0)
	}
	s.grid.rotate(s.top, s.bottom)
	s.clearRow(s.bottom)
}

// release hands over a row that is about to leave the screen.
func (s *Screen) release(y int) {
	if s.Scrolled != nil && s.grid == &s.main {
		s.scratch = s.main.row(y).appendLine(s.scratch[:0], s.cols)
		s.Scrolled(s.scratch)
	}
}

// lastRowMoved is the end of the rows that inserting or deleting at the cursor moves.
func (s *Screen) lastRowMoved() int {
	if s.y < s.top || s.y > s.bottom {
		return s.rows - 1
	}
	return s.bottom
}

func (s *Screen) insertRows(top, bottom, n int) {
	for y := bottom; y >= top; y-- {
		if y-n >= top {
			s.grid.swap(y, y-n)
		} else {
			s.clearRow(y)
		}
	}
	s.endLineAbove(top)
	s.endLineAbove(bottom + 1)
}

func (s *Screen) deleteRows(top, bottom, n int) {
	for y := top; y <= bottom; y++ {
		if y+n <= bottom {
			s.grid.swap(y, y+n)
		} else {
			s.clearRow(y)
		}
	}
	s.endLineAbove(top)
}

func (s *Screen) insertBlanks(n int) {
	r := s.grid.row(s.y)
	n = min(n, s.cols-s.x)
	r.move(s.x+n, s.x, min(len(r.chars), s.cols-n)-s.x)
	r.erase(s.x, s.x+n, s.blank())
}

func (s *Screen) deleteChars(n int) {
	r := s.grid.row(s.y)
	n = min(n, s.cols-s.x)
	kept := max(len(r.chars)-s.x-n, 0)
	r.move(s.x, s.x+n, kept)
	r.truncate(s.x + kept)
	r.erase(s.cols-n, s.cols, s.blank())
}

func (s *Screen) eraseChars(from, to int) {
	if from == 0 && to >= s.cols {
		s.clearRow(s.y)
		return
	}
	s.grid.row(s.y).erase(from, min(to, s.cols), s.blank())
}

func (s *Screen) eraseInLine(how int) {
	switch how {
	case 0:
		s.eraseChars(s.x, s.cols)
	case 1:
		s.eraseChars(0, s.x+1)
	case 2:
		s.eraseChars(0, s.cols)
	}
}

func (s *Screen) eraseInDisplay(how int) {
	from, to := 0, s.rows
	switch how {
	case 0:
		s.eraseInLine(0)
		s.endLineAbove(s.y + 1)
		from = s.y + 1
	case 1:
		s.eraseInLine(1)
		to = s.y
	case 2:
		s.releaseAll()
	default:
		return
	}
	for y := from; y < to; y++ {
		s.clearRow(y)
	}
}

// releaseAll saves the text that a clear takes off the main screen.
func (s *Screen) releaseAll() {
	if s.grid != &s.main {
		return
	}
	s.clears++
	used := s.main.used()
	s.endLineAbove(used)
	for y := range used {
		s.release(y)
	}
}
