package ui

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"workbench/app"
	"workbench/modes"
	"workbench/transcript"
	"workbench/ui/canvas"
	"workbench/ui/render"
)

const (
	contextTab = iota
	variablesTab
	changesTab
)

var tabNames = [...]string{"Context", "Variables", "Changes"}

const tokenBarWidth = 8

// tabContent is what a tab shows: a note, rows, and the keys that work there.
type tabContent struct {
	count      int
	row        func(int) render.Line
	note, keys string
}

type variables struct {
	list []app.Variable
	err  error
}

func (w *workspace) sideKeys() []binding {
	const s = scopeSide
	p := &w.panes
	move := func(rows int) func(int) {
		return func(by int) { p.rows[p.tab].selected = max(p.rows[p.tab].selected+by*rows, 0) }
	}
	return []binding{
		s.pair("left right shift-tab tab", "Go to the tab before or after", func(by int) { p.tab = (p.tab + by + len(tabNames)) % len(tabNames) }),
		s.pair("up down k j", "Select the row before or after", move(1)),
		s.pair("pgup pgdn", "The same, by a page", move(maxItemRows)),
		s.key("enter", "Browse the exchange, or show the file's diff", w.enterSide),
		s.key("esc", "Close the side pane", w.toggleSide),
	}
}

func (w *workspace) toggleSide() {
	p := &w.panes
	// On a narrow terminal an open pane is out of sight without the keyboard.
	p.sideOpen = !p.sideOpen || w.narrow() && w.focus != inSide
	if p.sideOpen {
		w.focus, w.popup = inSide, nil
		p.rows[contextTab].selected = max(p.contextEntries-1, 0)
	} else if w.focus == inSide {
		w.leavePane()
	}
}

func (w *workspace) chosenInContext() *transcript.Block {
	if entries, at := w.panes.context.value.Entries, w.panes.rows[contextTab].selected; at < len(entries) {
		return w.log.Block(entries[at].Block.ID)
	}
	return nil
}

func (w *workspace) enterSide() {
	p := &w.panes
	switch at := p.rows[p.tab].selected; {
	case p.tab == contextTab:
		w.openBrowser()
		w.selectBlock(w.chosenInContext())
	case p.tab == changesTab && at < len(p.changes.value):
		// Its id is one that no transcript reaches, and its epoch is new, so no cached layout is taken for it.
		p.diffsShown++
		const listRows = 8 // the diff needs the room more than the list of files does
		p.splitHeight = max(p.splitHeight, w.canvas.Area.H-chromeRows-listRows)
		change, id := p.changes.value[at], transcript.ID(math.MaxInt32)
		w.openSplit(&split{title: change.Path, fixed: &transcript.Block{
			ID: id, Root: id, Epoch: p.diffsShown, Kind: transcript.Result, Text: change.Diff[max(strings.Index(change.Diff, "@@"), 0):], Meta: transcript.Meta{Language: "diff"},
		}})
	}
}

func (w *workspace) drawSide(area canvas.Rect) {
	p, theme := &w.panes, w.renderer.Theme
	tabs := area.CutTop(1)
	for i, name := range tabNames {
		tab := render.Styled(" "+name+" ", theme.Muted)
		if i == p.tab {
			tab.Style = theme.Selected.Bold(true)
		}
		w.canvas.OnClick(tabs.CutLeft(w.canvas.Draw(tabs, tab)), func() { p.tab = i })
	}
	area.CutRight(1)
	var content tabContent
	switch p.tab {
	case contextTab:
		content = w.contextRows(area)
	case variablesTab:
		content = w.variableRows(area)
	case changesTab:
		content = w.changeRows(area)
	}
	if w.focus != inSide {
		content.keys = "F6 to select"
	}
	if area.H > 2*minPaneRows {
		w.canvas.Draw(area.CutBottom(1), render.Styled(" "+fitHints(content.keys, area.W-1), theme.Muted))
		area.CutTop(1)
	}
	if content.note != "" {
		lines := w.renderer.Text(content.note, area.W-1, render.Format{Style: theme.Muted, Words: true})
		for i := range lines.Len() {
			w.canvas.Draw(area.CutTop(1), append(render.Line{{Text: " "}}, lines.Line(i)...)...)
		}
	}
	rows := &p.rows[p.tab]
	rows.quiet = w.focus != inSide
	w.drawList(rows, area, content.count, content.row, func(i int) { rows.selected, w.focus = i, inSide })
}

func (w *workspace) contextRows(area canvas.Rect) tabContent {
	theme, use := w.renderer.Theme, w.contextUse()
	largest := 1
	for _, entry := range use.Entries {
		largest = max(largest, entry.Tokens)
	}
	// The list may lag behind the transcript, so a selection on its last row stays on the last.
	if rows := &w.panes.rows[contextTab]; w.focus != inSide || rows.selected >= w.panes.contextEntries-1 {
		rows.selected = max(len(use.Entries)-1, 0)
	}
	w.panes.contextEntries = len(use.Entries)
	note := fmt.Sprintf("The next request holds %s of %s tokens, %s of them instructions and tools.", transcript.Abbreviate(use.Tokens), transcript.Abbreviate(use.Window), transcript.Abbreviate(use.Fixed))
	digits := len(fmt.Sprint(w.snapshot.Exchanges()))
	row := func(i int) render.Line {
		entry := use.Entries[i]
		b := entry.Block
		if now := w.log.Block(b.ID); now != nil {
			b = now
		}
		size := render.Line{render.Styled(tokenBar(entry.Tokens, largest), theme.Code), render.Styled(fmt.Sprintf("%5s", transcript.Abbreviate(entry.Tokens)), theme.Muted)}
		switch {
		case b.Private:
			size = render.Line{render.Styled("hidden", theme.Warning)}
		case entry.Covered:
			size = render.Line{render.Styled("in summary", theme.Muted)}
		case b.Pinned:
			size = append(render.Line{render.Styled("pinned ", theme.Warning)}, size...)
		}
		return spread(w.outlineRow(b, digits), size, area.W)
	}
	return tabContent{len(use.Entries), row, note + "\n\n", "h hide · e edit · p pin · tab next"}
}

// tokenBar draws a share in halves of a cell.
func tokenBar(part, whole int) string {
	halves := (2*tokenBarWidth*part + whole - 1) / whole
	bar := strings.Repeat("━", halves/2) + strings.Repeat("╸", halves%2)
	return bar + strings.Repeat(" ", tokenBarWidth-render.Width(bar))
}

// afterWork changes when a piece of work of some kind has ended, and not while one runs.
func (w *workspace) afterWork(kinds ...transcript.Kind) any {
	last := w.snapshot.Last(func(b *transcript.Block) bool { return b.State != transcript.Running && slices.Contains(kinds, b.Kind) })
	if last == nil {
		return w.log
	}
	return [2]any{w.log, last.ID}
}

func (w *workspace) variableRows(area canvas.Rect) tabContent {
	theme := w.renderer.Theme
	changed := w.afterWork(transcript.Code, transcript.ToolCall, transcript.Event, transcript.Notice)
	vars := w.panes.variables.get(w, [2]any{changed, w.session.Busy(modes.Code)}, func() variables {
		list, err := w.session.Variables(w.ctx)
		return variables{list, err}
	})
	note := ""
	if vars.err != nil {
		note = vars.err.Error()
	} else if len(vars.list) == 0 && w.panes.variables.known {
		note = "What you define in code mode appears here."
	}
	// The pane is narrow, so each value has a row of its own.
	row := func(i int) render.Line {
		v := vars.list[i/2]
		if i%2 == 1 {
			return render.Line{render.Styled("   "+v.Value, theme.Muted)}
		}
		kind := render.Line{render.Styled(strings.TrimSpace(v.Type+" "+v.Shape), theme.Type)}
		return spread(render.Line{{Text: " " + v.Name}}, kind.Truncate(area.W*2/3), area.W)
	}
	return tabContent{2 * len(vars.list), row, note, "tab next"}
}

func (w *workspace) changeRows(area canvas.Rect) tabContent {
	theme := w.renderer.Theme
	changes := w.panes.changes.get(w, [2]any{w.afterWork(transcript.ToolCall, transcript.Notice), len(w.activities)}, w.session.Undo.Changes)
	note := ""
	if len(changes) == 0 && w.panes.changes.known {
		note = "Files that the model changes appear here."
	}
	row := func(i int) render.Line {
		c := changes[i]
		counts := render.Line{render.Styled(fmt.Sprintf("+%d ", c.Added), theme.Success), render.Styled(fmt.Sprintf("-%d", c.Removed), theme.Error)}
		return spread(render.Line{{Text: " " + shortPath(c.Path, area.W-counts.Width()-2)}}, counts, area.W)
	}
	return tabContent{len(changes), row, note, "enter diff · /undo [FILE]"}
}
