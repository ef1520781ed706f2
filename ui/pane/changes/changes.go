// Package changes is the tab that lists the files that the model changed.
package changes

import (
	"fmt"
	"math"
	"strings"

	"workbench/app"
	"workbench/transcript"
	"workbench/ui/canvas"
	"workbench/ui/keys"
	"workbench/ui/pane"
	"workbench/ui/pane/side"
	"workbench/ui/pane/split"
	"workbench/ui/render"
)

// diffID is an id that no transcript reaches.
const diffID = transcript.ID(math.MaxInt32)

// Tab is a pane.Tab.
type Tab struct {
	screen     *pane.Screen
	rows       *side.Rows
	changes    pane.Derived[[]app.Change]
	diffsShown int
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

// Draw draws a row for each file.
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
		counts := render.Line{render.Styled(fmt.Sprintf("+%d ", c.Added), theme.Success), render.Styled(fmt.Sprintf("-%d", c.Removed), theme.Error)}
		if c.Lost != "" {
			counts = render.Line{render.Styled("cannot undo", theme.Error)}
		}
		return pane.Spread(render.Line{{Text: " " + pane.ShortPath(c.Path, area.W-counts.Width()-2)}}, counts, area.W)
	})
}

func (t *Tab) showDiff() {
	if t.rows.Selected >= len(t.changes.Value) {
		return
	}
	change := t.changes.Value[t.rows.Selected]
	hunks := change.Diff[max(strings.Index(change.Diff, "@@"), 0):]
	// Each diff has a new epoch, so that no cached layout is taken for it.
	t.diffsShown++
	diff := &transcript.Block{ID: diffID, Root: diffID, Epoch: t.diffsShown, Kind: transcript.Result, Text: hunks, Meta: transcript.Meta{Language: "diff"}}
	t.screen.Layout.Show(split.Fixed(t.screen, change.Path, diff), pane.TallSplit)
}
