package vt

// Text returns the main screen, down to the cursor or the last text, as it was printed: a line that
// wrapped is whole, and tabs are tabs. Its only escapes are SGR, and no style lasts past a row.
func (s *Screen) Text() []byte {
	var text []byte
	last := s.lastRow()
	for y := range last {
		text = s.main.row(y).appendLine(text, s.cols)
	}
	return s.main.row(last).appendText(text, s.cols)
}

// TextCursor is the cursor's place in Text: how many lines follow its own, and its column there.
func (s *Screen) TextCursor() (linesBelow, column int) {
	at := s.mainCursor()
	last := s.lastRow()
	for y := at.y; y < last; y++ {
		if !s.main.row(y).wrapped {
			linesBelow++
		}
	}
	column = at.x
	for y := at.y - 1; y >= 0 && s.main.row(y).wrapped; y-- {
		column += len(s.main.row(y).chars)
	}
	return linesBelow, column
}

func (s *Screen) mainCursor() *cursor {
	if s.modes.AltScreen {
		return &s.beforeAlt
	}
	return &s.cursor
}

func (s *Screen) lastRow() int { return max(s.main.used()-1, s.mainCursor().y) }

func (r *row) appendLine(out []byte, cols int) []byte {
	out = r.appendText(out, cols)
	if r.wrapped {
		return out
	}
	return append(out, '\n')
}

func (r *row) appendText(out []byte, cols int) []byte {
	if !r.mixed && len(r.styles) == 0 {
		return append(out, r.chars...)
	}
	var pen Style
	length := r.length()
	for x, char := range r.chars[:length] {
		if style := r.style(x); style != pen {
			out = appendChange(out, pen, style)
			pen = style
		}
		if x == cols-1 {
			out = appendTabs(out, r.edgeTabs[0])
		}
		switch char {
		case erased:
			out = append(out, ' ')
		case narrow, wide:
			out = append(out, r.glyphs[x].text()...)
		case tab:
			out = append(out, '\t')
		case covered:
		default:
			out = append(out, char)
		}
	}
	if pen != (Style{}) {
		out = appendChange(out, pen, Style{})
	}
	if length < cols {
		out = appendTabs(out, r.edgeTabs[0])
	}
	return appendTabs(out, r.edgeTabs[1])
}

func appendTabs(out []byte, n uint8) []byte {
	for range n {
		out = append(out, '\t')
	}
	return out
}
