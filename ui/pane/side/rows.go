package side

import (
	"workbench/ui/canvas"
	"workbench/ui/keys"
	"workbench/ui/pane"
	"workbench/ui/render"
)

// Rows is the body of a tab that is a note above a list.
type Rows struct {
	pane.List
	// Table moves the selection, and enters the selected row.
	Table  *keys.Table
	screen *pane.Screen
	tab    pane.Tab
}

// NewRows returns the rows of a tab. enter is what the enter key does.
func NewRows(s *pane.Screen, tab pane.Tab, enter func()) *Rows {
	r := &Rows{screen: s, tab: tab}
	r.Table = &keys.Table{Title: "Any tab", Reach: func() { s.Layout.Focus(tab) }, Actions: []keys.Action{
		keys.Step("row-previous", "up k", "Select the row before", r.Move, -1),
		keys.Step("row-next", "down j", "Select the next row", r.Move, 1),
		keys.Step("row-page-up", "pgup", "Select the row a page up", r.Move, -pane.PageRows),
		keys.Step("row-page-down", "pgdn", "Select the row a page down", r.Move, pane.PageRows),
		keys.New("row-open", "enter", "Browse the exchange, view the variable, or show the file's diff", enter),
	}}
	return r
}

// Draw draws a note, which may be empty, and the rows in sight.
func (r *Rows) Draw(area canvas.Rect, focused bool, note string, count int, row func(int) render.Line) {
	s := r.screen
	if note != "" {
		lines := s.Renderer.Text(note, area.W-1, render.Format{Style: s.Renderer.Theme.Muted, Words: true})
		for i := range lines.Len() {
			s.Canvas.Draw(area.CutTop(1), append(render.Line{{Text: " "}}, lines.Line(i)...)...)
		}
	}
	r.Unmarked = !focused
	r.List.Draw(s, area, count, row, func(i int) {
		s.Layout.Focus(r.tab)
		r.Selected = i
	})
}
