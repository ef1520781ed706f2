package grid

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gdamore/tcell/v2"

	"workbench/kernel/tabular"
	"workbench/ui/canvas"
	"workbench/ui/pane"
	"workbench/ui/render"
)

// quietTime is how long the kernel may take before the grid says what it waits for.
const quietTime = 200 * time.Millisecond

func bold(text string) render.Span { return render.Styled(text, tcell.StyleDefault.Bold(true)) }

// Draw draws what has been loaded, and asks for the rest.
func (p *Pane) Draw(area canvas.Rect, focused bool) {
	p.hasKeyboard = focused
	p.follow()
	title := area.CutTop(1)
	switch {
	case p.opened != nil:
		p.opened.draw(p.screen, area)
	case p.failure != nil:
		p.drawNote(area, p.failure.Error()+"\n"+p.screen.Keys.Hint("{grid-reload} tries again"))
	case p.hasColumns():
		if p.profile.isOpen {
			p.drawProfile(&area)
		}
		p.drawTable(area)
	default:
		p.height = max(area.H, 1)
	}
	p.fetch()
	p.drawTitle(title)
}

func (p *Pane) wrapped(text string, width int) []render.Line {
	layout := p.screen.Renderer.Text(text, max(width, 1), render.Format{Style: p.screen.Renderer.Theme.Muted, Words: true})
	lines := make([]render.Line, layout.Len())
	for i := range lines {
		lines[i] = layout.Line(i)
	}
	return lines
}

func (p *Pane) drawNote(area canvas.Rect, text string) {
	area.CutTop(1)
	area.CutLeft(1)
	for _, line := range p.wrapped(text, area.W-1) {
		p.screen.Canvas.Draw(area.CutTop(1), line...)
	}
}

func (p *Pane) drawTitle(area canvas.Rect) {
	s, theme := p.screen, p.screen.Renderer.Theme
	name := render.Line{bold(" " + tabular.OneLine(cmp.Or(p.title, p.source.Text)))}
	left := append(name.Truncate(max(area.W/2, 1)), render.Styled("  "+p.size(), theme.Muted))
	if arranged := p.describeArrangement(); arranged != "" {
		left = append(left, render.Styled("  "+arranged, theme.Code))
	}
	right := render.Line{render.Styled(p.activity(), theme.Warning), render.Styled(" × ", theme.Muted)}
	s.Canvas.Draw(area, pane.Spread(left, right, area.W)...)
	s.Canvas.OnClick(area.CutRight(3), p.close)
}

func (p *Pane) size() string {
	if p.loaded.Page == nil || p.failure != nil {
		return ""
	}
	rows := counted(p.rows, "row")
	switch {
	case p.rows == tabular.Unknown:
		rows = "… rows"
	case p.total != tabular.Unknown && p.total != p.rows:
		rows = grouped(p.rows) + " of " + counted(p.total, "row")
	}
	size := rows + " × " + counted(p.columns.count, "column")
	if hidden := len(p.columns.all) - len(p.columns.shown); hidden > 0 {
		size += fmt.Sprintf(", %d hidden", hidden)
	}
	return size
}

// activity says what the grid waits for, once that has taken a while.
func (p *Pane) activity() string {
	if p.running == nil {
		return ""
	}
	if wait := quietTime - time.Since(p.running.since); wait > 0 {
		p.screen.RedrawIn(wait)
		return ""
	}
	if !p.running.began {
		return "waiting for the kernel"
	}
	return p.running.doing + "…"
}

// Report says where the cursor is, and gives its cell unrounded.
func (p *Pane) Report() string {
	switch {
	case p.entry != nil:
		return p.entry.help
	case !p.hasCells() || p.failure != nil:
		return "grid"
	case p.anchor != nil:
		first, last := p.selection()
		return counted(last.row-first.row+1, "row") + " × " + counted(last.column-first.column+1, "column") + " selected"
	}
	text := fmt.Sprintf("row %s · %s", grouped(p.cursor.row+1), p.column().Name())
	if cell, isLoaded := p.page.Cell(p.cursor.row, p.column().Key); isLoaded && p.opened == nil {
		text += ": " + cell.Text
	}
	return tabular.OneLine(text)
}

// keepCursorInSight scrolls no further than it must, but puts a cursor that has jumped in the middle.
func (p *Pane) keepCursorInSight() {
	if p.cursor.row < p.top-p.height || p.cursor.row >= p.top+2*p.height {
		p.top = p.cursor.row - p.height/2
	}
	p.top = max(min(p.top, p.cursor.row), p.cursor.row-p.height+1)
	if p.rows != tabular.Unknown {
		p.top = min(p.top, p.rows-p.height)
	}
	p.top = max(p.top, 0)
}

// gutterWidth is the room for the rows' positions, which stand in for an index.
func (p *Pane) gutterWidth() int {
	if p.columns.shown[0].Index {
		return 0
	}
	return len(strconv.Itoa(p.top+p.height-1)) + gap
}

func (p *Pane) drawTable(area canvas.Rect) {
	heading := area.CutTop(p.columns.levels + 1)
	rule := area.CutTop(1)
	p.height = max(area.H, 1)
	p.keepCursorInSight()
	const divider = 1
	p.columns.place(area.W-p.gutterWidth()-divider, p.cursor.column, p.sortMark)
	for level := range heading.H {
		p.drawLine(heading.Row(level), "", false, func(slot slot) render.Line { return p.headingCell(slot, level) })
	}
	p.drawRule(rule)
	rows := area.H
	if p.rows != tabular.Unknown {
		rows = min(rows, p.rows-p.top)
	}
	for y := range rows {
		row := p.top + y
		isMarked := p.hasKeyboard && p.anchor == nil && row == p.cursor.row
		p.drawLine(area.Row(y), strconv.Itoa(row), isMarked, func(slot slot) render.Line { return p.cell(slot, row) })
	}
	if p.rows == 0 && p.total != 0 && len(p.arrangement.Filters) > 0 {
		p.drawNote(area, "No row passes the filters. "+p.screen.Keys.Hint("{grid-undo} takes the last one back."))
	} else if p.rows == 0 {
		p.drawNote(area, "No rows.")
	}
	p.offerMouse(heading, area)
}

// drawLine draws one line of the table, with the divider after the columns that keep still.
func (p *Pane) drawLine(area canvas.Rect, position string, isMarked bool, cell func(slot) render.Line) {
	s, theme := p.screen, p.screen.Renderer.Theme
	gutter, divider := theme.Muted, theme.Rule
	if isMarked {
		s.Canvas.Fill(area, " ", theme.Selected)
		_, background, _ := theme.Selected.Decompose()
		gutter, divider = theme.Selected, divider.Background(background)
	}
	s.Canvas.DrawRight(area.CutLeft(p.gutterWidth()), render.Styled(position+" ", gutter))
	for i, slot := range p.columns.inSight {
		if i == p.columns.still {
			s.Canvas.Draw(area.CutLeft(1), render.Styled("│", divider))
		}
		s.Canvas.Draw(area.CutLeft(slot.width), cell(slot)...)
	}
}

// drawRule ends the heading, and says how many columns are out of sight on each side.
func (p *Pane) drawRule(area canvas.Rect) {
	s, theme := p.screen, p.screen.Renderer.Theme
	c := &p.columns
	before := p.gutterWidth()
	for _, slot := range c.inSight[:c.still] {
		before += slot.width
	}
	var left, right render.Line
	if len(c.inSight) > c.still {
		left = render.Line{render.Repeat("─", before, theme.Rule), render.Styled("┼", theme.Rule)}
		if c.left > c.still {
			left = append(left, render.Styled(" ‹ "+grouped(c.left-c.still)+" ", theme.Muted))
		}
	}
	if c.beyond() > 0 {
		right = render.Line{render.Styled(" "+grouped(c.beyond())+" › ", theme.Muted)}
	}
	middle := render.Line{render.Repeat("─", max(area.W-left.Width()-right.Width(), 0), theme.Rule)}
	s.Canvas.Draw(area, slices.Concat(left, middle, right)...)
}

func padded(line render.Line, slot slot) render.Line {
	space := render.Line{render.Blank(1)}
	return slices.Concat(space, aligned(line, max(slot.width-gap, 0), slot.IsNumeric()), space)
}

// headingCell is one level of a column's name, or under the last, its type.
func (p *Pane) headingCell(slot slot, line int) render.Line {
	theme := p.screen.Renderer.Theme
	level := line - (p.columns.levels - len(slot.Levels))
	switch {
	case level < 0:
		return nil
	case p.repeatsHeading(slot, level):
		return padded(render.Line{render.Styled(tabular.OneLine(slot.Levels[level]), theme.Muted)}, slot)
	case level == len(slot.Levels):
		return padded(render.Line{render.Styled(typeLabel(slot.Column), theme.Muted)}, slot)
	}
	name := bold(tabular.OneLine(slot.Levels[level]))
	if slot.at == p.cursor.column {
		name.Style = theme.Code.Bold(true)
	}
	mark := ""
	if level == len(slot.Levels)-1 {
		mark = p.sortMark(slot.Key)
	}
	cut := render.Line{name}.Truncate(max(slot.width-gap-render.Width(mark), 1))
	return padded(append(cut, render.Styled(mark, theme.Code)), slot)
}

// repeatsHeading reports whether an upper level of a name is the same as in the column before it.
func (p *Pane) repeatsHeading(slot slot, level int) bool {
	if level >= len(slot.Levels)-1 || slot.at == 0 || slot.at == p.columns.left {
		return false
	}
	before := p.columns.shown[slot.at-1].Levels
	return len(before) == len(slot.Levels) && slices.Equal(before[:level+1], slot.Levels[:level+1])
}

func (p *Pane) cell(slot slot, row int) render.Line {
	theme := p.screen.Renderer.Theme
	cell, isLoaded := p.page.Cell(row, slot.Key)
	if !isLoaded {
		cell = tabular.Cell{Text: "⋯", Missing: true}
	}
	text := render.Span{Text: p.columns.formats[slot.Key].write(slot.Column, cell)}
	switch {
	case p.query != "" && isLoaded && strings.Contains(strings.ToLower(cell.Text), strings.ToLower(p.query)):
		text.Style = theme.Match
	case cell.Missing || slot.Index && typeLabel(slot.Column) == "":
		text.Style = theme.Muted
	}
	line := padded(render.Line{text}, slot)
	first, last := p.selection()
	isSelected := row >= first.row && row <= last.row && (p.anchor == nil || slot.at >= first.column && slot.at <= last.column)
	switch {
	case !p.hasKeyboard:
	case p.cursor == place{row, slot.at}:
		return line.In(theme.Code.Reverse(true))
	case isSelected:
		return line.In(theme.Selected)
	}
	return line
}
