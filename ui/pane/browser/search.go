package browser

import (
	"fmt"
	"maps"
	"strings"

	"workbench/transcript"
	"workbench/ui/field"
	"workbench/ui/pane"
	"workbench/ui/render"
)

// search is the browser's search through the transcript.
type search struct {
	// typing is set while the query is being typed.
	typing    bool
	query     field.Field
	direction int
	// origin is the block that was selected when the search began.
	origin  transcript.ID
	current transcript.Span

	found      map[transcript.ID]found
	foundFor   string
	count      string
	countedFor countKey
}

// countKey is all that the count of matches depends on.
type countKey struct {
	snapshot *transcript.Snapshot
	query    string
	selected transcript.ID
	current  transcript.Span
}

// found is the matches in one version of a block.
type found struct {
	block *transcript.Block
	spans []transcript.Span
}

func (s *search) matches(b *transcript.Block) []transcript.Span {
	switch query := s.query.Text(); {
	case s.found != nil && query == s.foundFor:
	case s.foundFor != "" && strings.HasPrefix(query, s.foundFor):
		// A block without the shorter query is without the longer one too.
		maps.DeleteFunc(s.found, func(_ transcript.ID, f found) bool { return len(f.spans) > 0 })
		s.foundFor = query
	default:
		s.found, s.foundFor = map[transcript.ID]found{}, query
	}
	if s.found[b.ID].block != b {
		s.found[b.ID] = found{b, b.Find(s.foundFor)}
	}
	return s.found[b.ID].spans
}

// Entry is the query, while it is being typed.
func (p *Pane) Entry() *pane.Entry {
	if !p.search.typing {
		return nil
	}
	mark := "  / "
	if p.search.direction < 0 {
		mark = "  ? "
	}
	return &pane.Entry{Field: &p.search.query, Mark: render.Styled(mark, p.screen.Renderer.Theme.Warning), Edited: p.searchFromOrigin}
}

func (p *Pane) startSearch(direction int) {
	p.search = search{typing: true, direction: direction, origin: p.selected}
}

func (p *Pane) cancelSearch() {
	p.search.query.Set("", nil)
	p.searchFromOrigin()
	p.search.typing = false
}

func (p *Pane) searchFromOrigin() {
	p.selected = p.search.origin
	p.search.current = transcript.Span{}
	if p.selected == 0 {
		p.screen.View.Follow()
	} else {
		p.screen.View.Reveal(p.selected)
	}
	p.nextMatch(1)
}

// nextMatch goes on in the search's direction (by 1) or against it, round the ends.
func (p *Pane) nextMatch(by int) {
	s, blocks := &p.search, p.screen.Snapshot.Blocks
	by *= s.direction
	if s.query.Text() == "" || len(blocks) == 0 {
		return
	}
	// From the tail, forward is from the first block, and backward is from the last.
	start := p.screen.Snapshot.Index(p.selected)
	if start < 0 {
		start = max(-by, 0) * (len(blocks) - 1)
	}
	for step := 0; step <= len(blocks); step++ {
		block := blocks[(start+by*step+len(blocks))%len(blocks)]
		spans := s.matches(block)
		for i := range spans {
			if by < 0 {
				i = len(spans) - 1 - i
			}
			if span := spans[i]; step > 0 || s.current.End == 0 || by*(span.Start-s.current.Start) > 0 {
				p.selected, s.current = block.ID, span
				p.screen.View.RevealOffset(block.ID, span.Start)
				return
			}
		}
	}
}

// searchCount says how many matches there are, and which is current. Only a change counts them again.
func (p *Pane) searchCount() string {
	s := &p.search
	if now := (countKey{p.screen.Snapshot, s.query.Text(), p.selected, s.current}); now != s.countedFor {
		s.count, s.countedFor = p.countMatches(), now
	}
	return s.count
}

func (p *Pane) countMatches() string {
	s := &p.search
	total, place := 0, 0
	for _, block := range p.screen.Snapshot.Blocks {
		spans := s.matches(block)
		for i := 0; block.ID == p.selected && i < len(spans); i++ {
			if spans[i] == s.current {
				place = total + i + 1
			}
		}
		total += len(spans)
	}
	switch {
	case total == 0:
		return fmt.Sprintf("no match for %q", s.query.Text())
	case place == 0:
		return fmt.Sprintf("%d found", total)
	}
	return fmt.Sprintf("match %d/%d", place, total)
}
