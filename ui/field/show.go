package field

import (
	"fmt"
	"strings"

	"github.com/gdamore/tcell/v2"

	"workbench/transcript"
	"workbench/ui/render"
)

// Look says how the text is drawn.
type Look struct {
	Width, MaxRows int
	Language       string
	// Prose wraps between words and picks out a prompt's references.
	Prose bool
	// Masked shows a dot for each character.
	Masked bool
	// OpenKey is the key that opens a folded paste.
	OpenKey string
	// Selected is marked.
	Selected transcript.Span
}

// shown is the text as last drawn, with a chip in place of each folded paste.
type shown struct {
	layout *render.Layout
	chips  []chip
	top    int
	// What it was made from.
	renderer *render.Renderer
	look     Look
	state    state
}

// chip maps a stretch of the text to what stands for it.
type chip struct{ text, shown transcript.Span }

// Show lays out the rows around the caret, and says where in them it stands.
func (f *Field) Show(r *render.Renderer, look Look) (rows []render.Line, caretX, caretY int) {
	s := &f.shown
	selected := look.Selected
	look.Selected = transcript.Span{} // it needs no new layout
	samePastes := len(s.state.pastes) == len(f.pastes) && (len(f.pastes) == 0 || &s.state.pastes[0] == &f.pastes[0])
	if s.renderer != r || s.look != look || s.state.text != f.text || !samePastes {
		s.renderer = r
		s.look = look
		s.state = f.state
		s.layOut()
	}
	caret := s.toShown(f.cursor)
	row := s.layout.LineAt(caret)
	s.top = max(min(s.top, row, s.layout.Len()-look.MaxRows), row-look.MaxRows+1, 0)
	for i := s.top; i < min(s.layout.Len(), s.top+look.MaxRows); i++ {
		line := s.layout.Line(i)
		for _, chip := range s.chips {
			if !look.Masked {
				line = line.Restyle(chip.shown.Start, chip.shown.End, func(tcell.Style) tcell.Style { return r.Theme.Selected })
			}
		}
		if selected.Start < selected.End {
			line = line.Restyle(s.toShown(selected.Start), s.toShown(selected.End), func(tcell.Style) tcell.Style { return r.Theme.Selected })
		}
		rows = append(rows, line)
	}
	return rows, min(rows[row-s.top].Column(caret), look.Width-1), row - s.top
}

func (s *shown) layOut() {
	var text strings.Builder
	var pasted []transcript.Span
	source, at := s.state.text, 0
	s.chips = nil
	substitute := func(span transcript.Span, label string) {
		text.WriteString(source[at:span.Start])
		s.chips = append(s.chips, chip{span, transcript.Span{Start: text.Len(), End: text.Len() + len(label)}})
		text.WriteString(label)
		at = span.End
	}
	for s.look.Masked && at < len(source) {
		size, _ := render.Next(source[at:])
		substitute(transcript.Span{Start: at, End: at + size}, "•")
	}
	for _, p := range s.state.pastes {
		if p.folded && !s.look.Masked {
			substitute(p.Span, chipLabel(source[p.Start:p.End], s.look.OpenKey))
		}
		pasted = append(pasted, transcript.Span{Start: s.toShown(p.Start), End: s.toShown(p.End)})
	}
	text.WriteString(source[at:])
	format := render.Format{Language: s.look.Language, Words: s.look.Prose, Caret: true}
	if s.look.Prose {
		s.layout = s.renderer.Prompt(text.String(), pasted, s.look.Width, format)
	} else {
		s.layout = s.renderer.Text(text.String(), s.look.Width, format)
	}
}

func chipLabel(text, openKey string) string {
	if lines := strings.Count(strings.TrimRight(text, "\n"), "\n") + 1; lines > 1 {
		return fmt.Sprintf(" %d lines pasted · %s opens ", lines, openKey)
	}
	return fmt.Sprintf(" %d bytes pasted · %s opens ", len(text), openKey)
}

func (s *shown) toShown(offset int) int {
	shift := 0
	for _, chip := range s.chips {
		if chip.text.End <= offset {
			shift = chip.shown.End - chip.text.End
		}
	}
	return offset + shift
}

func (s *shown) toText(offset int) int {
	shift := 0
	for _, chip := range s.chips {
		if chip.shown.Start < offset {
			offset, shift = max(offset, chip.shown.End), chip.text.End-chip.shown.End
		}
	}
	return offset + shift
}

// current reports whether what was last drawn is still the text.
func (f *Field) current() bool { return f.shown.layout != nil && f.shown.state.text == f.text }

// MoveRows moves the caret up or down the rows as drawn, and reports whether there was such a row.
func (f *Field) MoveRows(by int) bool {
	if !f.current() {
		return false
	}
	caret := f.shown.toShown(f.cursor)
	row := f.shown.layout.LineAt(caret)
	return f.PlaceCaret(f.shown.layout.Line(row).Column(caret), row+by-f.shown.top)
}

// PlaceCaret moves the caret to a cell of the rows that Show returned.
func (f *Field) PlaceCaret(x, y int) bool {
	s := &f.shown
	row := s.top + y
	if !f.current() || row < 0 || row >= s.layout.Len() {
		return false
	}
	offset, _, ok := s.layout.Line(row).At(x)
	if !ok {
		offset = s.layout.Offset(row)
	}
	f.cursor = s.toText(offset)
	if s.layout.LineAt(offset) > row {
		f.Move(Left) // the end of a wrapped row is the start of the next
	}
	return true
}
