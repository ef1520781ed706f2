// Package split is the pane that keeps one block in view, with all under it.
package split

import (
	"math"

	"workbench/transcript"
	"workbench/ui/canvas"
	"workbench/ui/keys"
	"workbench/ui/pane"
	"workbench/ui/render"
	"workbench/ui/view"
)

// Pane is a pane.Pane.
type Pane struct {
	screen *pane.Screen
	table  *keys.Table
	view   *view.View
	title  string
	id     transcript.ID
}

// Live shows a block of the transcript as it changes.
func Live(s *pane.Screen, b *transcript.Block) *Pane {
	title := string(b.Kind)
	if root := s.Log.Block(b.Root); root.Exchange > 0 {
		title = s.OutlineRow(root, 0).String()[1:]
	}
	p := newPane(s, title)
	p.id = b.ID
	return p
}

// AllKeys is the pane's table, for the palette and the reference.
func AllKeys(s *pane.Screen) keys.Tables { return newPane(s, "").Keys() }

func newPane(s *pane.Screen, title string) *Pane {
	p := &Pane{screen: s, view: view.New(nil), title: title}
	p.view.Whole = true
	page := func(by int) { p.view.Scroll(by * p.view.Page()) }
	p.table = &keys.Table{Title: "Split", Actions: []keys.Action{
		keys.Step("split-up", "up k", "Scroll up", p.view.Scroll, -1),
		keys.Step("split-down", "down j", "Scroll down", p.view.Scroll, 1),
		keys.Step("split-page-up", "pgup", "Scroll up a page", page, -1),
		keys.Step("split-page-down", "pgdn", "Scroll down a page", page, 1),
		keys.Step("split-start", "g home", "Go to the start", p.view.Scroll, -math.MaxInt32),
		keys.Step("split-end", "G end", "Go to the end", p.view.Scroll, math.MaxInt32),
		keys.New("split-close", "esc q s", "Close the split", p.close),
	}}
	return p
}

func (p *Pane) Keys() keys.Tables { return keys.Tables{p.table} }
func (p *Pane) Hint() string {
	return p.screen.Keys.Hint("{type} type · {pane-narrower} {pane-wider} resize · {split-close} close")
}
func (p *Pane) Focus() {}

// Shows reports whether the pane shows a block of the transcript.
func (p *Pane) Shows(id transcript.ID) bool { return p.id == id }

func (p *Pane) close() { p.screen.Layout.Close(p) }

// Draw draws the title and the blocks.
func (p *Pane) Draw(area canvas.Rect, focused bool) {
	s := p.screen
	style := s.Renderer.Theme.Muted
	if focused {
		style = s.Renderer.Theme.Selected
	}
	heading := area.CutTop(1)
	s.Canvas.Draw(heading, pane.Spread(render.Line{{Text: " " + p.title}}, render.Line{{Text: " × "}}, heading.W).In(style)...)
	s.Canvas.OnClick(heading.CutRight(3), p.close)
	p.view.Renderer = s.Renderer
	p.view.Show(&transcript.Snapshot{Blocks: p.blocks()}, area)
	p.view.Draw(&s.Canvas, view.Marks{})
	s.Canvas.Offer(p.view.Mouse(func(*transcript.Block) {}, s.Desktop.Copy))
}

func (p *Pane) blocks() []*transcript.Block {
	if group := p.screen.Snapshot.Group(p.id); group != nil {
		return group
	}
	// After a rewind the block is on a branch, and still worth seeing.
	if b := p.screen.Log.Block(p.id); b != nil {
		return []*transcript.Block{b}
	}
	return nil
}
