package pane

import (
	"fmt"
	"slices"
	"strings"

	"workbench/app/config"
	"workbench/transcript"
	"workbench/ui/canvas"
	"workbench/ui/field"
	"workbench/ui/render"
	"workbench/ui/view"
)

// DrawRule draws a line across an area, with text set into it.
func (s *Screen) DrawRule(area canvas.Rect, text render.Line) {
	rule := s.Renderer.Theme.Rule
	if len(text) > 0 {
		area.CutLeft(s.Canvas.Draw(area, render.Styled("─── ", rule)))
		area.CutLeft(s.Canvas.Draw(area, text.Truncate(area.W-1)...) + 1)
	}
	s.Canvas.Fill(area, "─", rule)
}

// FieldLook says how DrawField draws a field.
type FieldLook struct {
	field.Look
	Mark render.Span
	// Inactive hides the caret.
	Inactive bool
	// Clicked, if set, is called after a click has moved the caret.
	Clicked func()
}

// DrawField draws text being typed at the bottom of an area, and returns the rest of the caret's row.
func (s *Screen) DrawField(area *canvas.Rect, f *field.Field, look FieldLook) canvas.Rect {
	look.Width = area.W - view.Gutter
	look.OpenKey = s.Keys.Key("fold-last")
	lines, x, y := f.Show(s.Renderer, look.Look)
	rows := area.CutBottom(len(lines))
	s.Canvas.Draw(rows.CutLeft(view.Gutter), look.Mark)
	for i := range rows.H {
		s.Canvas.Draw(rows.Row(i), lines[i]...)
	}
	if !look.Inactive {
		s.Canvas.ShowCursor(rows.X+x, rows.Y+y)
	}
	s.Canvas.Offer(canvas.Target{Area: rows, Press: func(x, y int) {
		f.PlaceCaret(x-rows.X, y-rows.Y)
		if look.Clicked != nil {
			look.Clicked()
		}
	}})
	rest := rows.Row(y)
	rest.CutLeft(x)
	return rest
}

// OutlineRow is a top-level block in one line, with room for so many digits in its number.
func (s *Screen) OutlineRow(b *transcript.Block, digits int) render.Line {
	theme := s.Renderer.Theme
	number := render.Styled(fmt.Sprintf(" %*d ", digits, b.Exchange), theme.Muted)
	if b.Exchange == 0 {
		number = render.Blank(digits + 2)
	} else if b.State == transcript.Failed {
		number.Style = theme.Error
	} else if b.Meta.Standing() == transcript.Stale {
		number.Style = theme.Warning
	}
	mark := view.Mark(theme, b)
	mark.Text = string([]rune(mark.Text)[2:])
	line := render.Line{number, mark, {Text: b.Headline()}}
	if b.Withheld {
		return line.In(theme.Muted.Dim(true).StrikeThrough(true))
	}
	return line
}

// Spread sets text at the two ends of a width, and cuts the left one to make room.
func Spread(left, right render.Line, width int) render.Line {
	left = left.Truncate(max(width-right.Width()-1, 0))
	return slices.Concat(left, render.Line{render.Blank(width - left.Width() - right.Width())}, right)
}

// FitHints drops whole hints until the rest fit. The last, which is the way out or to more, stays.
func FitHints(text string, width int) string {
	hints := strings.Split(text, " · ")
	for len(hints) > 1 && render.Width(strings.Join(hints, " · ")) > width {
		hints = slices.Delete(hints, len(hints)-2, len(hints)-1)
	}
	return strings.Join(hints, " · ")
}

// ShortPath writes the home folder as ~, and drops folders from the left until the path fits.
func ShortPath(path string, width int) string {
	path = config.WithTilde(path)
	for rest := path; render.Width(path) > width; {
		_, shorter, found := strings.Cut(rest, "/")
		if !found {
			break
		}
		rest, path = shorter, "…/"+shorter
	}
	return path
}
