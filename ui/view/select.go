package view

import (
	"math"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"workbench/transcript"
	"workbench/ui/canvas"
)

// selection is text dragged over with the mouse.
type selection struct {
	pressed, reached character
	pressedY         int
	dragged          bool
	// toggling is the block that folds if the press ends as a click.
	toggling transcript.ID
}

// character is the source of one cell.
type character struct {
	id       transcript.ID
	from, to int
}

// Mouse is the pane's target. A click on the gutter folds, another calls click, and a drag calls
// take with the source text that it covered.
func (v *View) Mouse(click func(*transcript.Block), take func(string)) canvas.Target {
	return canvas.Target{
		Area:  v.area,
		Wheel: v.Scroll,
		Press: func(x, y int) {
			v.Deselect()
			y -= v.area.Y
			v.pressedY = y
			if y >= len(v.rows) {
				v.pressed = v.characterAt(x, y)
				return
			}
			r := v.rows[y]
			click(r.item.block)
			if x < r.x || r.line < 0 && len(r.text) > 0 {
				v.toggling = r.item.block.ID
			}
			v.pressed = v.characterAt(x, y)
		},
		Drag: func(x, y int) {
			if v.pressed.id == 0 {
				return
			}
			y -= v.area.Y
			if y <= 0 && v.pressedY > 0 {
				v.Scroll(-1)
			} else if y >= v.area.H {
				v.Scroll(1)
			}
			v.reached, v.dragged = v.characterAt(x, y), true
		},
		Release: func() {
			if !v.dragged {
				v.Toggle(v.toggling)
			} else if text := v.selectedText(); text != "" {
				take(text)
			}
		},
	}
}

// Deselect drops the selection.
func (v *View) Deselect() { v.selection = selection{} }

func (v *View) characterAt(x, y int) character {
	if len(v.rows) == 0 {
		return character{}
	}
	if y >= len(v.rows) {
		x, y = math.MaxInt32, len(v.rows)-1
	}
	r := v.rows[max(y, 0)]
	if r.line < 0 || r.line >= r.item.layout.Len() {
		return character{id: r.item.block.ID}
	}
	from, to, ok := r.text.At(x - r.x)
	if !ok {
		from = r.item.layout.Offset(r.line)
		to = from
	}
	return character{r.item.block.ID, from, to}
}

// selected is the part of a block that the selection covers.
func (v *View) selected(index int) transcript.Span {
	if !v.dragged {
		return transcript.Span{}
	}
	first, last := v.pressed, v.reached
	from, to := v.snapshot.Index(first.id), v.snapshot.Index(last.id)
	if from > to || from == to && first.from > last.from {
		first, last = last, first
		from, to = to, from
	}
	if from < 0 || index < from || index > to {
		return transcript.Span{}
	}
	b := v.snapshot.Blocks[index]
	span := transcript.Span{End: len(b.Text) + len(b.Tail)}
	if index == to {
		span.End = min(last.to, span.End)
	}
	if index == from {
		span.Start = min(first.from, span.End)
	}
	return span
}

func (v *View) selectedText() string {
	var pieces []string
	from, to := v.snapshot.Index(v.pressed.id), v.snapshot.Index(v.reached.id)
	for index := min(from, to); index >= 0 && index <= max(from, to); index = v.next(index) {
		b, span := v.snapshot.Blocks[index], v.selected(index)
		text := b.Content()[span.Start:span.End]
		if b.Kind == transcript.Output || b.Kind == transcript.Error {
			text = ansi.Strip(text)
		}
		if text != "" && v.item(index).layout != nil {
			pieces = append(pieces, strings.TrimSuffix(text, "\n"))
		}
	}
	return strings.Join(pieces, "\n")
}
