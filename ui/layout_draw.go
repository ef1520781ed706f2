package ui

import (
	"workbench/transcript"
	"workbench/ui/canvas"
	"workbench/ui/pane"
	"workbench/ui/view"
)

const (
	// The transcript keeps minMainWidth. A pane that cannot have minPaneWidth beside that gives way.
	minMainWidth    = 40
	minPaneWidth    = 16
	minPaneRows     = 3
	maxOutlineWidth = 36
)

// sizes are zero until they are first drawn, or set by the user.
type sizes struct {
	outlineWidth, columnWidth, splitHeight int
	transcriptArea                         canvas.Rect
}

// narrow reports whether there is no room beside the transcript, so that a pane shows only in its
// place, while it has the keyboard.
func (l *layout) narrow() bool { return l.screen.Canvas.Area.W < minMainWidth+2*minPaneWidth }

// covering reports whether the pane that has the keyboard shows in place of the transcript.
func (l *layout) covering() bool {
	return l.focused != nil && (l.focused == l.fullScreen || l.narrow() && l.focused != l.browser)
}

func (l *layout) draw(area canvas.Rect) {
	s := l.screen
	if l.covering() {
		l.drawPane(l.focused, area)
		return
	}
	if !l.narrow() && (l.sideOpen || l.split != nil) {
		column := area.CutRight(fitSize(&l.columnWidth, area.W*2/5, minPaneWidth, area.W-minMainWidth-1))
		l.drawDivider(area.CutRight(1), "│", func(x, _ int) { l.columnWidth = max(s.Canvas.Area.W-x-1, 1) })
		l.drawColumn(column)
	}
	// The outline comes and goes often, so programs are not told of the room that it takes.
	l.console.ResizeInline(area.W-view.Gutter, s.Canvas.Area.H-1)
	if most := area.W - minMainWidth - 1; l.browser.IsOpen() && most >= minPaneWidth {
		l.drawPane(l.browser, area.CutLeft(fitSize(&l.outlineWidth, min(area.W/4, maxOutlineWidth), minPaneWidth, most)))
		l.drawDivider(area.CutLeft(1), "│", func(x, _ int) { l.outlineWidth = max(x, 1) })
	}
	l.transcriptArea = area
	s.View.Show(s.Snapshot, area)
	s.View.Draw(&s.Canvas, l.browser.Marks())
	s.Canvas.Offer(s.View.Mouse(l.clickBlock, s.Desktop.Copy))
}

func (l *layout) drawPane(p pane.Pane, area canvas.Rect) { p.Draw(area, p == l.focused) }

func (l *layout) clickBlock(b *transcript.Block) {
	if l.browser.IsOpen() {
		l.Focus(l.browser)
		l.browser.SelectInPlace(b)
	}
}

// fitSize keeps a pane's size within bounds, and gives it a first value.
func fitSize(size *int, usual, least, most int) int {
	if *size == 0 {
		*size = usual
	}
	*size = min(max(*size, least), max(most, 1))
	return *size
}

func (l *layout) drawDivider(area canvas.Rect, char string, drag func(x, y int)) {
	l.screen.Canvas.Fill(area, char, l.screen.Renderer.Theme.Rule)
	l.screen.Canvas.Offer(canvas.Target{Area: area, Press: func(int, int) {}, Drag: drag})
}

func (l *layout) drawColumn(area canvas.Rect) {
	switch {
	case l.split == nil:
		l.drawPane(l.side, area)
	case !l.sideOpen:
		l.drawPane(l.split, area)
	default:
		height := l.splitHeight // a dialog's passing need for room must not shrink it for good
		fitSize(&l.splitHeight, area.H/2, minPaneRows, l.screen.Canvas.Area.H-chromeRows-minPaneRows)
		l.drawPane(l.split, area.CutTop(fitSize(&height, area.H/2, minPaneRows, area.H-minPaneRows)))
		l.drawDivider(area.CutTop(1), "─", func(_, y int) { l.splitHeight = max(y, 1) })
		l.drawPane(l.side, area)
	}
}
