package render

import (
	"strings"

	gfm "github.com/yuin/goldmark/extension/ast"

	"workbench/transcript"
	"workbench/transcript/htmltext"
)

const columnGap = 2

// column is one column of a table, with its heading as the first cell.
type column struct {
	cells []Line
	align gfm.Alignment
	// least is the width of its longest word, and most that of its longest cell.
	least, most int
}

// table lays out a table as wide as its content. If that is too wide, cells wrap between words. If
// even that is, the columns go in bands, each after the first column again. A kernel's table shows
// only the first band, and counts the rest.
func (w *walker) table(table *gfm.Table) {
	columns := make([]column, len(table.Alignments))
	longest := max((w.room()-columnGap)/2, 2)
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		cell := row.FirstChild()
		for i := range columns {
			var line Line
			if cell != nil {
				line, cell = w.inlines(cell, w.style.Bold(row == table.FirstChild())), cell.NextSibling()
			}
			c := &columns[i]
			c.cells = append(c.cells, line)
			c.align = table.Alignments[i]
			c.most = max(c.most, 1)
			for part := range strings.SplitSeq(line.String(), lineBreak.Text) {
				c.most = max(c.most, Width(part))
			}
			for word := range strings.FieldsSeq(line.String() + " .") {
				c.least = min(max(c.least, Width(word)), longest)
			}
		}
	}
	needed := -columnGap
	for _, c := range columns {
		needed += columnGap + c.least
	}
	if needed > w.room() || w.isValue { // with bands in any case, a row need not take several lines of each
		for i := range columns {
			columns[i].least = min(columns[i].most, longest)
		}
	}
	var lines []Line
	for rest := columns[1:]; ; lines = append(lines, nil) {
		band, room := []column{columns[0]}, w.room()-columns[0].least
		for len(rest) > 0 && (len(band) == 1 || room >= columnGap+rest[0].least) {
			band = append(band, rest[0])
			room -= columnGap + rest[0].least
			rest = rest[1:]
		}
		lines = append(lines, w.band(band, room)...)
		if len(rest) == 0 {
			break
		}
		if w.isValue {
			lines = append(lines, Line{Styled("… "+transcript.Count(countColumns(rest), "more column"), w.renderer.Theme.Muted)}.Truncate(w.room()))
			break
		}
	}
	w.lines(lines...)
}

// countColumns counts in those that the kernel has left out.
func countColumns(columns []column) (count int) {
	for _, c := range columns {
		count += htmltext.ColumnsUnder(c.cells[0].String())
	}
	return count
}

// band lays out columns side by side, and shares the spare width among those that can use it.
func (w *walker) band(columns []column, spare int) []Line {
	widths := make([]int, len(columns))
	for i, c := range columns {
		widths[i] = c.least
	}
	for grew := true; grew; {
		grew = false
		for i, c := range columns {
			if spare > 0 && widths[i] < c.most {
				widths[i]++
				spare--
				grew = true
			}
		}
	}
	var rule Line
	for _, width := range widths {
		rule = append(rule, Repeat("─", width, w.renderer.Theme.Rule), Blank(columnGap))
	}
	lines := append(tableRow(columns, widths, 0), rule[:len(rule)-1])
	for row := 1; row < len(columns[0].cells); row++ {
		lines = append(lines, tableRow(columns, widths, row)...)
	}
	return lines
}

func tableRow(columns []column, widths []int, row int) []Line {
	lines, left := []Line{nil}, 0
	for n, c := range columns {
		for i, text := range wrapWords(c.cells[row], widths[n]) {
			if i == len(lines) {
				lines = append(lines, nil)
			}
			start := left
			spare := widths[n] - text.Width()
			switch c.align {
			case gfm.AlignRight:
				start += spare
			case gfm.AlignCenter:
				start += spare / 2
			}
			lines[i] = append(append(lines[i], Blank(start-lines[i].Width())), text...)
		}
		left += widths[n] + columnGap
	}
	return lines
}
