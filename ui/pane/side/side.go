// Package side is the pane of tabs beside the transcript.
package side

import (
	"slices"

	"workbench/ui/canvas"
	"workbench/ui/keys"
	"workbench/ui/pane"
	"workbench/ui/render"
)

// A pane of no more than shortRows has no room for a hint.
const shortRows = 6

// Pane shows one of its tabs.
type Pane struct {
	screen *pane.Screen
	table  *keys.Table
	tabs   []pane.Tab
	front  int
}

// New returns a pane with its first tab in front.
func New(s *pane.Screen, tabs ...pane.Tab) *Pane {
	p := &Pane{screen: s, tabs: tabs}
	p.table = &keys.Table{Title: "Side pane", Reach: func() { s.Layout.Focus(p) }, Actions: []keys.Action{
		keys.Step("tab-previous", "left shift-tab", "Go to the tab before", p.step, -1),
		keys.Step("tab-next", "right tab", "Go to the next tab", p.step, 1),
		keys.New("side-close", "esc", "Close the side pane", func() { s.Layout.Close(p) }),
	}}
	return p
}

func (p *Pane) step(by int) { p.front = (p.front + by + len(p.tabs)) % len(p.tabs) }

// Raise brings a pane to the front if it is one of the tabs, and reports whether it is.
func (p *Pane) Raise(other pane.Pane) bool {
	at := slices.IndexFunc(p.tabs, func(tab pane.Tab) bool { return tab == other })
	if at >= 0 {
		p.front = at
	}
	return at >= 0
}

// Keys are those of the tab in front, and then the pane's own.
func (p *Pane) Keys() keys.Tables { return slices.Concat(p.tabs[p.front].Keys(), keys.Tables{p.table}) }

// AllKeys are the tables of the pane and of every tab.
func (p *Pane) AllKeys() keys.Tables {
	tables := keys.Tables{p.table}
	for _, tab := range p.tabs {
		tables = append(tables, tab.Keys()...)
	}
	return tables
}

// TabKeys are the tables in force in each tab.
func (p *Pane) TabKeys() []keys.Tables {
	var tables []keys.Tables
	for _, tab := range p.tabs {
		tables = append(tables, slices.Concat(tab.Keys(), keys.Tables{p.table}))
	}
	return tables
}

// Hint leaves out the tab's hint, which stands under the tab.
func (p *Pane) Hint() string {
	return p.screen.Keys.Hint("{type} type · {pane-narrower} {pane-wider} resize · {side-close} close")
}

// Focus passes to the tab in front.
func (p *Pane) Focus() { p.tabs[p.front].Focus() }

// Entry is the line being typed in the tab in front, if any.
func (p *Pane) Entry() *pane.Entry {
	if typist, ok := p.tabs[p.front].(pane.Typist); ok {
		return typist.Entry()
	}
	return nil
}

// Draw draws the titles, the tab in front and its hint.
func (p *Pane) Draw(area canvas.Rect, focused bool) {
	c, theme := &p.screen.Canvas, p.screen.Renderer.Theme
	titles := area.CutTop(1)
	for i, tab := range p.tabs {
		title := render.Styled(" "+tab.Title()+" ", theme.Muted)
		if i == p.front {
			title.Style = theme.Selected.Bold(true)
		}
		c.OnClick(titles.CutLeft(c.Draw(titles, title)), func() { p.front = i })
	}
	area.CutRight(1)
	tab := p.tabs[p.front]
	if area.H > shortRows {
		hint := tab.Hint()
		if !focused {
			hint = p.screen.Keys.Key("next-pane") + " to select"
		}
		c.Draw(area.CutBottom(1), render.Styled(" "+pane.FitHints(hint, area.W-1), theme.Muted))
		area.CutTop(1)
	}
	tab.Draw(area, focused)
}
