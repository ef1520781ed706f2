package grid

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"workbench/kernel/tabular"
	"workbench/ui/render"
)

const (
	// A float is rounded to mostDecimals, and outside these sizes it has an exponent. The cursor's cell is reported whole.
	mostDecimals = 4
	tinyFloat    = 1e-3
	hugeFloat    = 1e15
)

// format is how a column's cells are written.
type format struct{ width, decimals int }

// fitting returns the format, grown to suit some more cells.
func (f format) fitting(column tabular.Column, cells tabular.Cells) format {
	if column.Kind == tabular.Float {
		for _, text := range cells.Texts {
			if _, fraction, found := strings.Cut(text, "."); found && !strings.Contains(fraction, "e") {
				f.decimals = max(f.decimals, min(len(fraction), mostDecimals))
			}
		}
	}
	for at, text := range cells.Texts {
		_, missing := slices.BinarySearch(cells.Missing, at)
		f.width = max(f.width, render.Width(f.write(column, tabular.Cell{Text: text, Missing: missing})))
	}
	return f
}

// write gives all of a column's floats the same decimals, so that their points line up.
func (f format) write(column tabular.Column, cell tabular.Cell) string {
	if column.Kind != tabular.Float || cell.Missing {
		return tabular.OneLine(cell.Text)
	}
	number, err := strconv.ParseFloat(cell.Text, 64)
	size := math.Abs(number)
	_, fraction, _ := strings.Cut(cell.Text, ".")
	isExact := len(fraction) <= f.decimals && !strings.Contains(cell.Text, "e")
	switch {
	case err != nil || math.IsInf(number, 0) || math.IsNaN(number):
		return tabular.OneLine(cell.Text)
	case size >= hugeFloat || size > 0 && size < tinyFloat && !isExact:
		return strconv.FormatFloat(number, 'e', 1, 64)
	}
	return strconv.FormatFloat(number, 'f', f.decimals, 64)
}

// typeLabel is what stands under a column's name. An index without a name needs none.
func typeLabel(column tabular.Column) string {
	if column.Index && strings.Join(column.Levels, "") == "" {
		return ""
	}
	return column.Type
}

// grouped writes a count with commas.
func grouped(n int) string {
	text := strconv.Itoa(n)
	for at := len(text) - 3; at > 0; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return grouped(n) + " " + noun
}

// aligned sets a line in a width, at the right or the left, and cuts it if it must.
func aligned(line render.Line, width int, right bool) render.Line {
	line = line.Truncate(width)
	padding := render.Line{render.Blank(max(width-line.Width(), 0))}
	if right {
		return slices.Concat(padding, line)
	}
	return slices.Concat(line, padding)
}
