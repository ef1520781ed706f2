package grid

import "workbench/ui/canvas"

// offerMouse lets a click on a heading sort, a click on a cell go there, and a drag select.
func (p *Pane) offerMouse(heading, body canvas.Rect) {
	s := p.screen
	s.Canvas.Offer(canvas.Target{Area: heading, Wheel: func(by int) { p.moveColumn(max(min(by, 1), -1)) }, Press: func(x, _ int) {
		s.Layout.Focus(p)
		if p.pointAt(x - heading.X) {
			p.sortAlone()
		}
	}})
	point := func(x, y int) {
		p.pointAt(x - body.X)
		p.goToRow(p.top + y - body.Y)
	}
	s.Canvas.Offer(canvas.Target{
		Area: body, Wheel: p.scroll,
		Press: func(x, y int) {
			s.Layout.Focus(p)
			p.anchor = nil
			point(x, y)
		},
		Drag: func(x, y int) {
			from := p.cursor
			point(x, y)
			if p.anchor == nil && p.cursor != from {
				p.anchor, p.wholeRows = &from, false
			}
		},
	})
}

// pointAt moves the cursor to the column that is so far from the left, if there is one.
func (p *Pane) pointAt(x int) bool {
	if !p.hasColumns() {
		return false
	}
	x -= p.gutterWidth()
	for i, slot := range p.columns.inSight {
		if i == p.columns.still {
			x-- // the divider
		}
		if x >= 0 && x < slot.width {
			p.goToColumn(slot.Key)
			return true
		}
		x -= slot.width
	}
	return false
}
