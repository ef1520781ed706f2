// Package render turns blocks into styled lines of a given width. A frame costs what is visible:
// lines are counted when a block changes, but styled and highlighted only when asked for.
package render

import (
	"strings"
	"unicode/utf8"

	"github.com/gdamore/tcell/v2"

	"workbench/transcript"
	"workbench/transcript/width"
)

const tabWidth = 8

// Span is text in one style. It may hold control characters: whatever draws it makes them inert.
type Span struct {
	Text  string
	Style tcell.Style
	// From and To are the bytes of the source that it shows. Both are zero for decoration.
	From, To int
	// Link is also in Style, which does not give it back.
	Link string
	// Shows is the part of a picture that the terminal paints over the text, which is blank.
	Shows *PictureRow
}

// Line is one row of the screen.
type Line []Span

// Styled is a span of decoration.
func Styled(text string, style tcell.Style) Span { return Span{Text: text, Style: style} }

// Blank is a run of spaces.
func Blank(width int) Span { return Repeat(" ", width, tcell.StyleDefault) }

// Repeat is a run of one character.
func Repeat(char string, count int, style tcell.Style) Span {
	return Styled(strings.Repeat(char, max(count, 0)), style)
}

// verbatim reports whether the text is the source's own, byte for byte.
func (s Span) verbatim() bool { return s.To-s.From == len(s.Text) }

func (s Span) slice(from, to int) Span {
	if s.verbatim() {
		s.From, s.To = s.From+from, s.From+to
	}
	s.Text = s.Text[from:to]
	return s
}

// Next measures the first whole character of text: its bytes, and its width once inert.
func Next(text string) (size, cells int) {
	if text[0] < utf8.RuneSelf && (len(text) == 1 || text[1] < utf8.RuneSelf) {
		return 1, 1
	}
	if r, size := utf8.DecodeRuneInString(text); transcript.InertRune(r) != r || r < ' ' {
		return size, 1
	}
	// Lines, bars and marks fill much of a frame, and nothing joins them but a following mark.
	if len(text) >= 3 && isBoxDrawing(text) && (len(text) == 3 || text[3] < utf8.RuneSelf || isBoxDrawing(text[3:])) {
		return 3, 1
	}
	return width.Next(text)
}

func isBoxDrawing(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return r >= '─' && r <= '▟'
}

// Width is how many cells text takes.
func Width(text string) int {
	_, width := Fit(text, len(text)*2)
	return width
}

// Fit measures the longest start of text that takes at most limit cells.
func Fit(text string, limit int) (size, width int) {
	for size < len(text) {
		n, w := Next(text[size:])
		if width+w > limit {
			break
		}
		size, width = size+n, width+w
	}
	return size, width
}

// Width is how many cells the line takes.
func (l Line) Width() int {
	width := 0
	for _, span := range l {
		width += Width(span.Text)
	}
	return width
}

// String is the line's text.
func (l Line) String() string {
	var text strings.Builder
	for _, span := range l {
		text.WriteString(span.Text)
	}
	return text.String()
}

// Truncate cuts the line to a width, and ends it with an ellipsis if it was longer.
func (l Line) Truncate(width int) Line {
	if l.Width() <= width {
		return l
	}
	var cut Line
	for room := width - 1; room >= 0; l = l[1:] {
		size, used := Fit(l[0].Text, room)
		cut, room = append(cut, l[0].slice(0, size)), room-used
		if size < len(l[0].Text) {
			return append(cut, Styled("…", l[0].Style))
		}
	}
	return cut
}

// Restyle changes the style of what shows the source from one offset to another.
func (l Line) Restyle(from, to int, change func(tcell.Style) tcell.Style) Line {
	out := make(Line, 0, len(l)+2)
	for _, span := range l {
		if span.To <= from || span.From >= to || span.To == span.From {
			out = append(out, span)
			continue
		}
		start, end := 0, len(span.Text)
		if span.verbatim() {
			start, end = max(from-span.From, 0), min(to-span.From, end)
		}
		middle := span.slice(start, end)
		middle.Style = change(span.Style)
		if start > 0 {
			out = append(out, span.slice(0, start))
		}
		out = append(out, middle)
		if end < len(span.Text) {
			out = append(out, span.slice(end, len(span.Text)))
		}
	}
	return out
}

// In is the line with one style throughout.
func (l Line) In(style tcell.Style) Line {
	out := make(Line, len(l))
	for i, span := range l {
		span.Style = style
		out[i] = span
	}
	return out
}

// Source is the range of the source that the line shows, if any.
func (l Line) Source() (from, to int, ok bool) {
	for _, span := range l {
		if span.To > span.From {
			if !ok {
				from, ok = span.From, true
			}
			to = span.To
		}
	}
	return from, to, ok
}

// At is the source of the character in a column. Off the text it is empty, at the nearest edge.
func (l Line) At(column int) (from, to int, ok bool) {
	for _, span := range l {
		size, width := Fit(span.Text, max(column, 0))
		switch {
		case span.To == span.From:
			width = Width(span.Text)
		case column < 0:
			return span.From, span.From, true
		case size == len(span.Text):
			from = span.To
			to = span.To
			ok = true
		case span.verbatim():
			n, _ := Next(span.Text[size:])
			return span.From + size, span.From + size + n, true
		default:
			return span.From, span.To, true
		}
		column -= width
	}
	return from, to, ok
}

// Column is where an offset of the source stands in the line.
func (l Line) Column(offset int) int {
	column := 0
	for _, span := range l {
		if offset < span.To {
			if span.verbatim() && offset > span.From {
				column += Width(span.Text[:offset-span.From])
			}
			break
		}
		column += Width(span.Text)
	}
	return column
}
