// Package context is the tab that shows what the next request holds, exchange by exchange.
package context

import (
	"fmt"
	"strings"

	"workbench/app"
	"workbench/transcript"
	"workbench/ui/canvas"
	"workbench/ui/keys"
	"workbench/ui/pane"
	"workbench/ui/pane/curate"
	"workbench/ui/pane/side"
	"workbench/ui/render"
)

const tokenBarWidth = 8

// Tab is a pane.Tab.
type Tab struct {
	screen *pane.Screen
	rows   *side.Rows
	tables keys.Tables
	use    pane.Derived[app.ContextUse]
	// drawn is how many rows the last frame had.
	drawn int
}

// New returns the tab.
func New(s *pane.Screen) *Tab {
	t := &Tab{screen: s}
	t.rows = side.NewRows(s, t, func() { s.Layout.Browse(t.selected()) })
	t.tables = keys.Tables{t.rows.Table, curate.Table(s, t.selected)}
	return t
}

func (t *Tab) Title() string     { return "Context" }
func (t *Tab) Keys() keys.Tables { return t.tables }
func (t *Tab) Hint() string {
	return t.screen.Keys.Hint("{hide-exchange} hide · {edit-block} edit · {pin} pin · {tab-next} next")
}

// Focus selects the newest exchange.
func (t *Tab) Focus() { t.rows.Selected = max(t.drawn-1, 0) }

// Use is what the next request holds, as last worked out.
func (t *Tab) Use() app.ContextUse {
	s := t.screen
	return t.use.Get(s, [2]any{s.Snapshot, s.Session.Settings()}, s.Session.ContextUse)
}

func (t *Tab) selected() *transcript.Block {
	if entries := t.use.Value.Entries; t.rows.Selected < len(entries) {
		return t.screen.Log.Block(entries[t.rows.Selected].Block.ID)
	}
	return nil
}

// Draw draws the total, and a row for each exchange.
func (t *Tab) Draw(area canvas.Rect, focused bool) {
	use := t.Use()
	largest := 1
	for _, entry := range use.Entries {
		largest = max(largest, entry.Tokens)
	}
	// The list may lag behind the transcript, so a selection on its last row stays on the last.
	if !focused || t.rows.Selected >= t.drawn-1 {
		t.rows.Selected = max(len(use.Entries)-1, 0)
	}
	t.drawn = len(use.Entries)
	note := fmt.Sprintf("The next request holds %s of %s tokens, %s of them instructions and tools.\n\n",
		transcript.Abbreviate(use.Tokens), transcript.Abbreviate(use.Window), transcript.Abbreviate(use.Fixed))
	digits := len(fmt.Sprint(t.screen.Snapshot.Exchanges()))
	t.rows.Draw(area, focused, note, len(use.Entries), func(i int) render.Line {
		entry := use.Entries[i]
		if now := t.screen.Log.Block(entry.Block.ID); now != nil {
			entry.Block = now
		}
		return pane.Spread(t.screen.OutlineRow(entry.Block, digits), t.size(entry, largest), area.W)
	})
}

// size is an entry's share of the request, or why it has none.
func (t *Tab) size(entry app.ContextEntry, largest int) render.Line {
	theme := t.screen.Renderer.Theme
	bar := render.Styled(tokenBar(entry.Tokens, largest), theme.Code)
	count := render.Styled(fmt.Sprintf("%5s", transcript.Abbreviate(entry.Tokens)), theme.Muted)
	switch {
	case entry.Block.Private:
		return render.Line{render.Styled("hidden", theme.Warning)}
	case entry.Covered:
		return render.Line{render.Styled("in summary", theme.Muted)}
	case entry.Block.Pinned:
		return render.Line{render.Styled("pinned ", theme.Warning), bar, count}
	}
	return render.Line{bar, count}
}

// tokenBar draws a share in halves of a cell.
func tokenBar(part, whole int) string {
	halves := (2*tokenBarWidth*part + whole - 1) / whole
	bar := strings.Repeat("━", halves/2) + strings.Repeat("╸", halves%2)
	return bar + strings.Repeat(" ", tokenBarWidth-render.Width(bar))
}
