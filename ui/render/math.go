package render

import (
	"slices"

	"workbench/transcript/latex"
	"workbench/transcript/markdown"
)

func (w *walker) appendMath(line Line, math *markdown.InlineMath, look Span) Line {
	line = w.appendText(line, math.Segment, look, true)
	if formula, ok := latex.Inline(math.Formula); ok {
		line[len(line)-1].Text = formula
	}
	return line
}

// math draws a formula in Unicode if it can be, and else as it was written.
func (w *walker) math(math *markdown.DisplayMath) {
	segments := math.Lines().Sliced(0, math.Lines().Len())
	source, closed := math.Formula([]byte(w.text))
	rows, ok := latex.Display(source)
	tooWide := func(row string) bool { return Width(row) > w.room()-2 }
	if len(rows) > 1 && slices.ContainsFunc(rows, tooWide) {
		formula, _ := latex.Inline(source)
		rows = []string{formula}
	}
	w.indented(Blank(2), Blank(2), func() {
		if !ok || !closed {
			w.verbatim(segments, "")
			return
		}
		for _, row := range rows {
			span := Span{Text: row, Style: w.style, From: w.base + segments[0].Start, To: w.base + segments[len(segments)-1].Stop}
			w.lines(wrapWords(Line{span}, w.room())...)
		}
	})
}
