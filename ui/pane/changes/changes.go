// Package changes is the tab that lists the files and variables that the model changed.
package changes

import (
	"fmt"

	"workbench/app"
	"workbench/transcript"
	"workbench/ui/canvas"
	"workbench/ui/keys"
	"workbench/ui/pane"
	"workbench/ui/pane/review"
	"workbench/ui/pane/side"
	"workbench/ui/render"
)

// Tab is a pane.Tab.
type Tab struct {
	screen  *pane.Screen
	rows    *side.Rows
	changes pane.Derived[[]app.Change]
}

// New returns the tab.
func New(s *pane.Screen) *Tab {
	t := &Tab{screen: s}
	t.rows = side.NewRows(s, t, t.showDiff)
	return t
}

func (t *Tab) Title() string     { return "Changes" }
func (t *Tab) Keys() keys.Tables { return keys.Tables{t.rows.Table} }
func (t *Tab) Hint() string      { return t.screen.Keys.Hint("{row-open} diff · /undo [FILE]") }
func (t *Tab) Focus()            {}

// Draw draws a row for each file and variable.
func (t *Tab) Draw(area canvas.Rect, focused bool) {
	s, theme := t.screen, t.screen.Renderer.Theme
	finished := s.LastFinished(transcript.ToolCall, transcript.Notice)
	changes := t.changes.Get(s, [2]any{finished, len(s.Activities)}, s.Session.Undo.Changes)
	note := ""
	if len(changes) == 0 && t.changes.Known {
		note = "Files that the model changes appear here."
	}
	t.rows.Draw(area, focused, note, len(changes), func(i int) render.Line {
		c := changes[i]
		if c.Variable != "" {
			return t.variableRow(c, area.W)
		}
		counts := render.Line{render.Styled(fmt.Sprintf("+%d ", c.Added), theme.Success), render.Styled(fmt.Sprintf("-%d", c.Removed), theme.Error)}
		if c.Lost != "" {
			counts = render.Line{render.Styled("cannot undo", theme.Error)}
		}
		return pane.Spread(render.Line{{Text: " " + pane.ShortPath(c.Path, area.W-counts.Width()-2)}}, counts, area.W)
	})
}

func (t *Tab) variableRow(c app.Change, width int) render.Line {
	theme := t.screen.Renderer.Theme
	var note render.Line
	if c.Lost != "" {
		note = render.Line{render.Styled("cannot undo", theme.Error)}
	}
	return pane.Spread(render.Line{render.Styled(" "+c.Variable, theme.Code)}, note, width)
}

func (t *Tab) showDiff() {
	if t.rows.Selected >= len(t.changes.Value) || t.changes.Value[t.rows.Selected].Variable != "" {
		return
	}
	s, path := t.screen, t.changes.Value[t.rows.Selected].Path
	pane.InBackground(s, func() *app.Review {
		r, _ := s.Session.Reviews.Load(s.Context, app.SessionScope) // only a git ref can fail
		return r
	}, func(r *app.Review) { review.Open(s, r, path) })
}
