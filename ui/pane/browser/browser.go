// Package browser is the keyboard's way through the transcript, with an outline beside it.
package browser

import (
	"fmt"

	"workbench/transcript"
	"workbench/ui/canvas"
	"workbench/ui/keys"
	"workbench/ui/pane"
	"workbench/ui/pane/curate"
	"workbench/ui/render"
	"workbench/ui/view"
)

// Pane is a pane.Pane. It draws the outline, and marks its selection in the screen's transcript.
type Pane struct {
	screen                 *pane.Screen
	browseKeys, searchKeys keys.Tables

	open bool
	// selected is zero while the browser follows the tail.
	selected transcript.ID
	search   search

	outline  pane.List
	inputs   []*transcript.Block
	inputsOf *transcript.Snapshot
}

// New returns a closed browser.
func New(s *pane.Screen) *Pane {
	p := &Pane{screen: s}
	byBlock := func(by int) { p.step(by, anyBlock) }
	byInput := func(by int) { p.step(by, isInput) }
	own := &keys.Table{Title: "Browser", Reach: func() { s.Layout.Focus(p) }, Actions: []keys.Action{
		keys.Step("block-previous", "up k", "Select the block before", byBlock, -1),
		keys.Step("block-next", "down j", "Select the next block", byBlock, 1),
		keys.Step("input-previous", "shift-up left K", "Select the input before", byInput, -1),
		keys.Step("input-next", "shift-down right J", "Select the next input", byInput, 1),
		keys.Step("browser-page-up", "pgup", "Scroll up a page", p.page, -1),
		keys.Step("browser-page-down", "pgdn", "Scroll down a page", p.page, 1),
		keys.New("browser-start", "g home", "Go to the start", func() { p.Select(s.View.Step(0, 1, anyBlock)) }),
		keys.New("browser-end", "G end", "Go to the end, and follow it", p.Follow),
		keys.New("fold-selected", "enter", "Fold or open the block", p.toggleFold),
		keys.New("rerun-cell", "r", "Edit the cell and run it again, keeping all after it", p.editAndRun),
		keys.Step("search-backward", "?", "Search backward", p.startSearch, -1),
		keys.Step("search-forward", "/", "Search forward", p.startSearch, 1),
		keys.Step("match-previous", "N", "Go to the previous match", p.nextMatch, -1),
		keys.Step("match-next", "n", "Go to the next match", p.nextMatch, 1),
		keys.New("browser-close", "esc q", "Leave the browser", func() { s.Layout.Close(p) }),
	}}
	p.browseKeys = keys.Tables{own, curate.Table(s, p.current)}
	p.searchKeys = keys.Tables{{Title: "Search", TakesText: true, Actions: []keys.Action{
		keys.New("search-accept", "enter", "Stay on the match", func() { p.search.typing = false }),
		keys.New("search-cancel", "esc ctrl-C", "Go back to where the search began", p.cancelSearch),
	}}}
	return p
}

func anyBlock(*transcript.Block) bool  { return true }
func isInput(b *transcript.Block) bool { return b.Kind.IsInput() }

// Keys are the search's while its query is being typed.
func (p *Pane) Keys() keys.Tables {
	if p.search.typing {
		return p.searchKeys
	}
	return p.browseKeys
}

// BrowseKeys are the tables in force while no search is being typed.
func (p *Pane) BrowseKeys() keys.Tables { return p.browseKeys }

// AllKeys are the tables for browsing and for searching.
func (p *Pane) AllKeys() keys.Tables { return append(p.browseKeys, p.searchKeys...) }

func (p *Pane) Hint() string {
	return p.screen.Keys.Hint("{hide-exchange} hide · {edit-block} edit · {search-forward} search · {copy-block} copy · {split} split · " +
		"{type} type · {rerun-cell} rerun · {redo-exchange} redo · {pin} pin · {browser-close} leave")
}

// Focus opens a closed browser at the text in sight.
func (p *Pane) Focus() {
	if p.open {
		return
	}
	p.open = true
	p.selected = 0
	if !p.screen.View.Following() {
		p.selectTop()
	}
}

// IsOpen reports whether the browser shows. It may be open without the keyboard.
func (p *Pane) IsOpen() bool { return p.open }

// Close forgets the search, and has the transcript follow its tail again.
func (p *Pane) Close() {
	p.open = false
	p.search = search{}
	p.Follow()
}

// Follow goes to the end, and stays with it.
func (p *Pane) Follow() {
	p.selected = 0
	p.screen.View.Follow()
}

// Select selects a block, if there is one, and scrolls to it.
func (p *Pane) Select(b *transcript.Block) {
	if b != nil {
		p.selected = b.ID
		p.search.current = transcript.Span{}
		p.screen.View.Reveal(b.ID)
	}
}

// SelectInPlace selects a block that is in sight, and holds the transcript still.
func (p *Pane) SelectInPlace(b *transcript.Block) {
	p.screen.View.Hold()
	p.selected = b.ID
}

// current is the selected block. While following the tail, that is the last one that the model may see.
func (p *Pane) current() *transcript.Block {
	s := p.screen
	if at := s.Snapshot.Index(p.selected); p.selected != 0 && at >= 0 {
		return s.Snapshot.Blocks[at]
	}
	if last := s.View.Step(0, -1, func(b *transcript.Block) bool { return b.Kind != transcript.Notice }); last != nil {
		return last
	}
	return s.View.Step(0, -1, anyBlock)
}

func (p *Pane) selectTop() {
	if top := p.screen.View.Top(); top != nil {
		p.SelectInPlace(top)
	}
}

func (p *Pane) step(by int, match func(*transcript.Block) bool) {
	if from := p.current(); from != nil {
		p.Select(p.screen.View.Step(from.ID, by, match))
	}
}

func (p *Pane) page(by int) {
	p.screen.View.Scroll(by * p.screen.View.Page())
	p.selectTop()
}

func (p *Pane) toggleFold() {
	if b := p.current(); b != nil {
		p.Select(b)
		p.screen.View.Toggle(b.ID)
	}
}

// Report says where the selection is, and how the search stands.
func (p *Pane) Report() string {
	text := "browser"
	if b := p.current(); b != nil && b.Exchange > 0 {
		text += fmt.Sprintf(" · %d of %d", b.Exchange, p.screen.Snapshot.Exchanges())
	}
	if p.search.query.Text() != "" {
		return p.searchCount() + " · " + text
	}
	if p.screen.View.Following() {
		return text + " · following"
	}
	return text
}

// Marks are the selection and the matches, for the transcript to draw.
func (p *Pane) Marks() view.Marks {
	if !p.open {
		return view.Marks{}
	}
	marks := view.Marks{Current: p.search.current}
	if b := p.current(); b != nil {
		marks.Selected = b.ID
	}
	if p.search.query.Text() != "" {
		marks.Matches = p.search.matches
	}
	return marks
}

// Draw draws the outline.
func (p *Pane) Draw(area canvas.Rect, _ bool) {
	s := p.screen
	if p.inputsOf != s.Snapshot {
		p.inputs, p.inputsOf = p.inputs[:0], s.Snapshot
		for _, block := range s.Snapshot.Blocks {
			if isInput(block) {
				p.inputs = append(p.inputs, block)
			}
		}
	}
	if b := p.current(); b != nil && b.Exchange > 0 {
		p.outline.Selected = b.Exchange - 1
	}
	inputs := p.inputs // as drawn, for a click that comes after a change of session
	digits := len(fmt.Sprint(len(inputs)))
	area.CutRight(1)
	p.outline.Draw(s, area, len(inputs),
		func(i int) render.Line { return s.OutlineRow(inputs[i], digits) },
		func(i int) { s.Layout.Browse(inputs[i]) })
}
