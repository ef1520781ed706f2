// Package zoom is the pane that shows an image on the full screen.
package zoom

import (
	"fmt"
	"slices"

	"workbench/transcript"
	"workbench/ui/canvas"
	"workbench/ui/keys"
	"workbench/ui/pane"
	"workbench/ui/render"
)

// Pane is a pane.Pane.
type Pane struct {
	screen *pane.Screen
	table  *keys.Table
	id     transcript.ID

	layout  *render.Layout
	madeFor conditions
}

// conditions are all that a layout depends on.
type conditions struct {
	image    *transcript.Block
	renderer *render.Renderer
	area     canvas.Rect
}

// New returns a pane for an image block.
func New(s *pane.Screen, id transcript.ID) *Pane {
	p := &Pane{screen: s, id: id}
	p.table = &keys.Table{Title: "Zoomed image", Actions: []keys.Action{
		keys.Step("zoom-previous", "left up k", "Show the image before", p.step, -1),
		keys.Step("zoom-next", "right down j", "Show the next image", p.step, 1),
		keys.New("zoom-close", "esc q z", "Close the image", p.close),
	}}
	return p
}

// Latest zooms the newest image, or closes the one that is zoomed.
func Latest(s *pane.Screen) {
	if p, ok := s.Layout.Shown(pane.FullScreen).(*Pane); ok {
		p.close()
	} else if image := s.Snapshot.Last(isImage); image != nil {
		s.Layout.Show(New(s, image.ID), pane.FullScreen)
	} else {
		s.Say("There is no image yet")
	}
}

func isImage(b *transcript.Block) bool { return b.Kind == transcript.Image }

func (p *Pane) Keys() keys.Tables { return keys.Tables{p.table} }
func (p *Pane) Hint() string {
	return p.screen.Keys.Hint("{zoom-previous} {zoom-next} other images · {zoom-close} close")
}
func (p *Pane) Focus() {}

func (p *Pane) close() { p.screen.Layout.Close(p) }

func (p *Pane) step(by int) {
	blocks := p.screen.Snapshot.Blocks
	for at := p.screen.Snapshot.Index(p.id) + by; at >= 0 && at < len(blocks); at += by {
		if isImage(blocks[at]) {
			p.id = blocks[at].ID
			return
		}
	}
}

// Draw draws the image in the middle, with its caption below.
func (p *Pane) Draw(area canvas.Rect, _ bool) {
	s := p.screen
	muted := s.Renderer.Theme.Muted
	now := conditions{s.Log.Block(p.id), s.Renderer, area}
	s.Canvas.OnClick(area, p.close)
	if now.image == nil {
		s.Canvas.Draw(area, render.Styled("The cell has cleared this image.", muted))
		return
	}
	if now != p.madeFor {
		p.layout, p.madeFor = s.Renderer.Zoomed(now.image, area.W, area.H), now
	}
	area.CutTop((area.H - p.layout.Len()) / 2)
	for y := range min(p.layout.Len(), area.H) {
		line, row := p.layout.Line(y), area.Row(y)
		if y == p.layout.Len()-1 && now.image.Exchange > 0 {
			line = append(slices.Clip(line), render.Styled(fmt.Sprintf(" · #%d", now.image.Exchange), muted))
		}
		row.CutLeft((row.W - line.Width()) / 2)
		s.Canvas.Draw(row, line...)
	}
}
