package diffview

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/gdamore/tcell/v2"

	"workbench/themes"
	"workbench/transcript/diff"
	"workbench/ui/canvas"
	"workbench/ui/render"
)

// row is the lines of the screen that a position takes. They are made when asked for.
type row []stretch

type stretch struct {
	count int
	line  func(int) render.Line
	// own is set for the lines of the position itself, which the cursor marks.
	own bool
}

func fixed(lines ...render.Line) stretch {
	return stretch{count: len(lines), line: func(i int) render.Line { return lines[i] }}
}

func (r row) height() (height int) {
	for _, s := range r {
		height += s.count
	}
	return height
}

func (r row) line(i int) (line render.Line, own bool) {
	for _, s := range r {
		if i < s.count {
			return s.line(i), s.own
		}
		i -= s.count
	}
	return nil, false
}

// margin is the width of the cursor's column.
func (v *View) margin() int {
	if v.HasCursor {
		return 2
	}
	return 0
}

func (v *View) row(at Position) (r row) {
	f := v.Files[at.File]
	switch {
	case at == Heading(0) && v.Lead != nil:
		r = row{{count: v.Lead.Len(), line: v.Lead.Line}}
	case at.Hunk < 0 && at.File > 0:
		r = row{fixed(nil)}
	case at.Line == 0 && at.Hunk > 0:
		r = row{fixed(v.gap(f, v.hunk(at)))}
	}
	if at.Hunk < 0 {
		r = append(r, v.heading(f)...)
	} else {
		r = append(r, v.lines(at))
	}
	if v.Notes != nil {
		r = append(r, fixed(v.Notes(at, v.width-v.margin())...))
		if other, paired := v.partner(at); paired {
			r = append(r, fixed(v.Notes(other, v.width-v.margin())...))
		}
	}
	return r
}

// Counts is how many lines a file has gained and lost.
func Counts(theme *themes.Theme, added, removed int) (line render.Line) {
	if added > 0 {
		line = append(line, render.Styled(fmt.Sprintf(" +%d", added), theme.Success))
	}
	if removed > 0 {
		line = append(line, render.Styled(fmt.Sprintf(" -%d", removed), theme.Error))
	}
	return line
}

func (v *View) heading(f *diff.File) row {
	theme, width := v.renderer.Theme, v.width-v.margin()
	remark := v.renderer.Text(f.Remark, width, render.Format{Words: true, Style: theme.Warning})
	below := stretch{count: remark.Len(), line: remark.Line}
	if f.Path() == "" {
		return row{below, {count: 1 - min(remark.Len(), 1), line: func(int) render.Line { return nil }}}
	}
	after := Counts(theme, f.Added, f.Removed)
	if status := f.Status(); len(status) > 0 {
		after = append(after, render.Styled(" "+strings.Join(status, ", "), theme.Muted))
	}
	// A name is never cut, since an approval is about it.
	name := v.renderer.Text(f.Path(), width, render.Format{Style: tcell.StyleDefault.Bold(true)})
	title := func(i int) render.Line {
		if i < name.Len()-1 {
			return name.Line(i)
		}
		line := slices.Concat(name.Line(i), after, render.Line{render.Blank(1)})
		return append(line, render.Repeat("─", width-line.Width(), theme.Rule))
	}
	return row{{count: name.Len(), line: title, own: true}, below}
}

// gap stands between two hunks, and names the definition that the second lies in.
func (v *View) gap(f *diff.File, h diff.Hunk) render.Line {
	const farthest = 500
	theme, width := v.renderer.Theme, v.width-v.margin()
	line := render.Line{render.Repeat("┄", digits(f)+2, theme.Rule)}
	for i := h.New.From - 1; f.New.Text != "" && i >= max(h.New.From-farthest, 0); i-- {
		if first := rune(f.NewLines[i][0]); unicode.IsLetter(first) || first == '_' {
			line = append(line, render.Styled(" "+shown(f, f.NewLines[i])+" ", theme.Muted)).Truncate(width)
			break
		}
	}
	return append(line, render.Repeat("┄", width-line.Width(), theme.Rule))
}

// digits is the width of a file's line numbers.
func digits(f *diff.File) int {
	last := f.Hunks[len(f.Hunks)-1]
	return max(len(strconv.Itoa(max(last.Old.To, last.New.To))), 3)
}

// lines is a line of a hunk, in one column or two.
func (v *View) lines(at Position) stretch {
	width := v.width - v.margin()
	kind := v.hunk(at).Lines[at.Line].Kind
	if !v.twoColumns(v.Files[at.File]) {
		return v.column(at, width, kind == diff.Removed)
	}
	rightWidth := width / 2
	width -= rightWidth + 1
	var left, right stretch
	if kind != diff.Added {
		left = v.column(at, width, true)
	}
	if other, paired := v.partner(at); paired {
		right = v.column(other, rightWidth, false)
	} else if kind != diff.Removed {
		right = v.column(at, rightWidth, false)
	}
	side := func(s stretch, i int) render.Line {
		if i >= s.count {
			return render.Line{render.Blank(width)}
		}
		return s.line(i)
	}
	return stretch{count: max(left.count, right.count), own: true, line: func(i int) render.Line {
		return slices.Concat(side(left, i), render.Line{render.Styled("│", v.renderer.Theme.Rule)}, side(right, i))
	}}
}

// column is a line with its number in the old version or the new, and its sign, filled to a width.
func (v *View) column(at Position, width int, old bool) stretch {
	theme, numberWidth := v.renderer.Theme, digits(v.Files[at.File])
	// One cell more than the gutter, since a row may end in the space where it broke.
	c := v.code(at, width-numberWidth-len(" + ")-1)
	return stretch{count: c.height(), own: true, line: func(i int) render.Line {
		tint, _ := v.tints(c.Kind)
		number, sign := render.Styled(strings.Repeat(" ", numberWidth), theme.Muted.Background(tint)), render.Styled("   ", theme.Success.Background(tint))
		if c.Kind == diff.Removed {
			sign.Style = theme.Error.Background(tint)
		}
		if i == 0 {
			number.Text, sign.Text = fmt.Sprintf("%*d", numberWidth, c.New), " "+string(rune(c.Kind))+" "
		}
		if i > 0 && i < c.rows.To-c.rows.From {
			sign = render.Styled(" ↪ ", number.Style)
		}
		if i == 0 && old {
			number.Text = fmt.Sprintf("%*d", numberWidth, c.Old)
		}
		line := append(render.Line{number, sign}, v.styled(at, c, i)...)
		return append(line, render.Repeat(" ", width-line.Width(), tcell.StyleDefault.Background(tint)))
	}}
}

// Height is how many lines the whole diff takes at a width, up to a limit.
func (v *View) Height(renderer *render.Renderer, width, limit int) (height int) {
	v.Fit(renderer, width, v.height)
	for at, more := Heading(0), len(v.Files) > 0; more && height < limit; at, more = v.step(at, 1) {
		height += v.row(at).height()
	}
	return min(height, limit)
}

// Draw draws the lines in sight, and offers the wheel and, with a cursor, clicks.
func (v *View) Draw(c *canvas.Canvas, renderer *render.Renderer, area canvas.Rect) {
	if len(v.Files) == 0 || area.H == 0 {
		return
	}
	v.Fit(renderer, area.W, area.H)
	v.setTop(v.top)
	cursor := v.rowOf(v.Cursor)
	var drawn []Position
	for at, more := v.top, true; more && len(drawn) < area.H; at.Position, more = v.step(at.Position, 1) {
		r := v.row(at.Position)
		for i := at.skip; i < r.height() && len(drawn) < area.H; i++ {
			place := area.Row(len(drawn))
			line, own := r.line(i)
			mark := place.CutLeft(v.margin())
			if own && at.Position == cursor {
				c.Draw(mark, render.Styled("█", renderer.Theme.Prompt))
			} else if own && at.File == cursor.File && at.Hunk == cursor.Hunk {
				c.Draw(mark, render.Styled("│", renderer.Theme.Prompt))
			}
			c.Draw(place, line...)
			drawn = append(drawn, at.Position)
		}
		at.skip = 0
	}
	target := canvas.Target{Area: area, Wheel: v.Scroll}
	if v.HasCursor {
		target.Press = func(_, y int) { v.Cursor = drawn[min(y-area.Y, len(drawn)-1)] }
	}
	c.Offer(target)
}

// Below counts the lines under the last frame: those of the row that it cut, and each later one once.
func (v *View) Below() int {
	if len(v.Files) == 0 || v.height == 0 {
		return 0
	}
	last := v.moved(v.top, v.height-1)
	count := v.row(last.Position).height() - last.skip - 1
	next, more := v.step(last.Position, 1)
	for file := next.File; more && file < len(v.Files); file++ {
		if file > next.File || next.Hunk < 0 {
			count++
		}
		for hunk, h := range v.Files[file].Hunks {
			if file > next.File || hunk > next.Hunk {
				count += len(h.Lines)
			} else if hunk == next.Hunk {
				count += len(h.Lines) - next.Line
			}
		}
	}
	return count
}
