package pane

import (
	"workbench/ui/canvas"
	"workbench/ui/render"
)

// PageRows is how far a page key moves in a list.
const PageRows = 12

// List is the scroll and the selection of rows. With Selected at -1 it only scrolls.
type List struct {
	Selected, Top int
	// Unmarked draws the selected row like the others.
	Unmarked bool
	// revealed is the selection last scrolled to, plus 1, so that the wheel can leave it.
	revealed int
}

// Move selects another row. The next Draw keeps it within the list.
func (l *List) Move(by int) { l.Selected = max(l.Selected+by, 0) }

// Draw draws the rows in sight, and asks for no others. pick, if set, takes a click on one.
func (l *List) Draw(s *Screen, area canvas.Rect, count int, row func(int) render.Line, pick func(int)) {
	if l.Selected >= 0 {
		l.Selected = max(min(l.Selected, count-1), 0)
		if l.revealed != l.Selected+1 {
			l.Top = max(min(l.Top, l.Selected), l.Selected-area.H+1)
			l.revealed = l.Selected + 1
		}
	}
	l.Top = max(min(l.Top, count-area.H), 0)
	for y := range min(area.H, count-l.Top) {
		line := row(l.Top + y).Truncate(area.W)
		if l.Top+y == l.Selected && !l.Unmarked {
			s.Canvas.Fill(area.Row(y), " ", s.Renderer.Theme.Selected)
			line = line.In(s.Renderer.Theme.Selected)
		}
		s.Canvas.Draw(area.Row(y), line...)
	}
	target := canvas.Target{Area: area, Wheel: func(rows int) { l.Top += rows }}
	if pick != nil {
		top := l.Top // as drawn: the wheel may turn again before the next frame
		target.Press = func(_, y int) {
			if i := top + y - area.Y; i < count {
				pick(i)
			}
		}
	}
	s.Canvas.Offer(target)
}
