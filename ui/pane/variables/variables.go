// Package variables is the tab that lists the kernel's variables.
package variables

import (
	"strings"

	"workbench/app"
	"workbench/kernel/tabular"
	"workbench/modes"
	"workbench/transcript"
	"workbench/ui/canvas"
	"workbench/ui/keys"
	"workbench/ui/pane"
	"workbench/ui/pane/grid"
	"workbench/ui/pane/side"
	"workbench/ui/render"
)

// Tab is a pane.Tab.
type Tab struct {
	screen  *pane.Screen
	rows    *side.Rows
	listing pane.Derived[listing]
}

type listing struct {
	variables []app.Variable
	err       error
}

// New returns the tab.
func New(s *pane.Screen) *Tab {
	t := &Tab{screen: s}
	t.rows = side.NewRows(s, t, t.open)
	return t
}

func (t *Tab) open() {
	if variables, at := t.listing.Value.variables, t.rows.Selected/2; at < len(variables) {
		grid.Open(t.screen, tabular.Source{Text: variables[at].Name})
	}
}

func (t *Tab) Title() string     { return "Variables" }
func (t *Tab) Keys() keys.Tables { return keys.Tables{t.rows.Table} }
func (t *Tab) Hint() string      { return t.screen.Keys.Hint("{row-open} view · {tab-next} next") }
func (t *Tab) Focus()            {}

// Draw gives each value a row of its own, since the pane is narrow.
func (t *Tab) Draw(area canvas.Rect, focused bool) {
	s, theme := t.screen, t.screen.Renderer.Theme
	finished := s.LastFinished(transcript.Code, transcript.ToolCall, transcript.Event, transcript.Notice)
	now := t.listing.Get(s, [2]any{finished, s.Session.Busy(modes.Code)}, func() listing {
		variables, err := s.Session.Variables(s.Context)
		return listing{variables, err}
	})
	note := ""
	if now.err != nil {
		note = now.err.Error()
	} else if len(now.variables) == 0 && t.listing.Known {
		note = "What you define in code mode appears here."
	}
	t.rows.Draw(area, focused, note, 2*len(now.variables), func(i int) render.Line {
		v := now.variables[i/2]
		if i%2 == 1 {
			return render.Line{render.Styled("   "+v.Value, theme.Muted)}
		}
		kind := render.Line{render.Styled(strings.TrimSpace(v.Type+" "+v.Shape), theme.Type)}
		return pane.Spread(render.Line{{Text: " " + v.Name}}, kind.Truncate(area.W*2/3), area.W)
	})
}
