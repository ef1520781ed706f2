package vt

import "fmt"

func (s *Screen) escape(final byte) {
	if s.intermediate != 0 {
		if set := s.intermediate - '('; set < 2 {
			s.graphics[set] = final == '0'
		}
		return
	}
	switch final {
	case '[':
		s.state = inCSI
		s.private = 0
		s.params = append(s.params[:0], param{})
	case ']':
		s.state = inOSC
	case 'P', 'X', '^', '_', 'k':
		s.state = inString
	case '7':
		s.saved = s.cursor
	case '8':
		s.restore(s.saved)
	case 'D':
		s.lineFeed()
	case 'E':
		s.x = 0
		s.lineFeed()
	case 'H':
		s.setTabStop(true)
	case 'M':
		if s.y == s.top {
			s.insertRows(s.top, s.bottom, 1)
		} else {
			s.y = max(s.y-1, 0)
		}
	case 'c':
		s.useAltScreen(false)
		s.softReset()
		s.modes = Modes{}
		s.cursor = cursor{}
		s.tabStops = nil
		s.eraseInDisplay(2)
	}
}

func (s *Screen) softReset() {
	s.cursor, s.saved = cursor{x: s.x, y: s.y}, cursor{}
	s.top = 0
	s.bottom = s.rows - 1
	s.noWrap = false
	s.insert = false
	s.modes.CursorHidden, s.modes.AppCursorKeys = false, false
}

func (s *Screen) restore(saved cursor) {
	s.cursor = saved
	s.x, s.y = min(s.x, s.cols-1), min(s.y, s.rows-1)
}

func (s *Screen) csi(final byte) {
	if s.private == 0 && s.intermediate == 0 {
		s.plainCSI(final)
		return
	}
	first := s.params[0].value
	switch [3]byte{s.private, s.intermediate, final} {
	case [3]byte{'?', 0, 'h'}, [3]byte{'?', 0, 'l'}:
		for _, p := range s.params {
			s.setMode(p.value, final == 'h')
		}
	case [3]byte{'>', 0, 'c'}:
		s.answer("\x1b[>0;0;0c")
	case [3]byte{0, ' ', 'q'}:
		if first <= 6 {
			s.modes.CursorShape = first
		}
	case [3]byte{0, '!', 'p'}:
		s.softReset()
	}
}

func (s *Screen) plainCSI(final byte) {
	first := s.params[0].value
	n := s.count(0)
	switch final {
	case 'm':
		s.pen.apply(s.params)
	case 'A':
		s.moveDown(-n)
	case 'B', 'e':
		s.moveDown(n)
	case 'C', 'a':
		s.x = min(s.x+n, s.cols-1)
	case 'D':
		s.x = max(s.x-n, 0)
	case 'E':
		s.x = 0
		s.moveDown(n)
	case 'F':
		s.x = 0
		s.moveDown(-n)
	case 'G', '`':
		s.x = min(n, s.cols) - 1
	case 'H', 'f':
		s.x = min(s.count(1), s.cols) - 1
		s.moveToRow(n - 1)
	case 'd':
		s.moveToRow(n - 1)
	case 'I':
		for range min(n, s.cols) {
			s.tab()
		}
	case 'Z':
		s.backTab(n)
	case 'J':
		s.eraseInDisplay(first)
	case 'K':
		s.eraseInLine(first)
	case 'X':
		s.eraseChars(s.x, s.x+n)
	case '@':
		s.insertBlanks(n)
	case 'P':
		s.deleteChars(n)
	case 'L':
		s.insertRows(s.y, s.lastRowMoved(), n)
	case 'M':
		s.deleteRows(s.y, s.lastRowMoved(), n)
	case 'S':
		for range min(n, s.bottom-s.top+1) {
			s.scrollUp()
		}
	case 'T':
		s.insertRows(s.top, s.bottom, n)
	case 'b':
		for range min(n, s.cols-s.x) {
			s.print(s.last)
		}
	case 'g':
		s.setTabStop(false)
		if first == 3 {
			clear(s.tabStops)
		}
	case 'h', 'l':
		if first == 4 {
			s.insert = final == 'h'
		}
	case 'r':
		s.setRegion()
	case 's':
		s.saved = s.cursor
	case 'u':
		s.restore(s.saved)
	case 'c', 'n', 't':
		s.report(final, first)
	}
}

// moveDown stops at a margin of the scrolling region, unless the cursor is already past it.
func (s *Screen) moveDown(n int) {
	top, bottom := s.top, s.bottom
	if s.y < top {
		top = 0
	}
	if s.y > bottom {
		bottom = s.rows - 1
	}
	s.x = min(s.x, s.cols-1)
	s.y = clamp(s.y+n, top, bottom)
}

func (s *Screen) moveToRow(y int) {
	if s.origin {
		y = min(y+s.top, s.bottom)
	}
	s.y = min(y, s.rows-1)
}

func (s *Screen) backTab(n int) {
	for s.x = min(s.x, s.cols-1); n > 0 && s.x > 0; {
		s.x--
		if s.isTabStop(s.x) {
			n--
		}
	}
}

func (s *Screen) setRegion() {
	top := s.count(0) - 1
	bottom := s.rows - 1
	if len(s.params) > 1 && s.params[1].value > 0 {
		bottom = min(s.params[1].value-1, bottom)
	}
	if top < bottom {
		s.top = top
		s.bottom = bottom
		s.x = 0
		s.moveToRow(0)
	}
}

func (s *Screen) setMode(mode int, on bool) {
	switch mode {
	case 1:
		s.modes.AppCursorKeys = on
	case 6:
		s.origin, s.x = on, 0
		s.moveToRow(0)
	case 7:
		s.noWrap = !on
	case 25:
		s.modes.CursorHidden = !on
	case 47, 1047:
		s.useAltScreen(on)
	case 1049:
		leaving := s.modes.AltScreen && !on
		s.useAltScreen(on)
		if leaving {
			s.cursor = s.beforeAlt
		}
	case 1000, 1002, 1003:
		s.modes.Mouse = MouseOff
		if on {
			s.modes.Mouse = Mouse(max(mode-1000, 1))
		}
	case 1006:
		s.modes.SGRMouse = on
	case 2004:
		s.modes.BracketedPaste = on
	}
}

func (s *Screen) useAltScreen(on bool) {
	if on == s.modes.AltScreen {
		return
	}
	s.modes.AltScreen = on
	s.grid = &s.main
	if on {
		s.alt = newGrid(s.rows)
		s.grid = &s.alt
		s.beforeAlt = s.cursor
	}
}

func (s *Screen) report(final byte, what int) {
	switch x, y := s.Cursor(); {
	case final == 'c' && what == 0:
		s.answer("\x1b[?1;2c")
	case final == 'n' && what == 5:
		s.answer("\x1b[0n")
	case final == 'n' && what == 6:
		s.answer("\x1b[%d;%dR", y+1, x+1)
	case final == 't' && what == 18:
		s.answer("\x1b[8;%d;%dt", s.rows, s.cols)
	}
}

func (s *Screen) answer(format string, args ...any) {
	if s.Answers != nil {
		fmt.Fprintf(s.Answers, format, args...)
	}
}
