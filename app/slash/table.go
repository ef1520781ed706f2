package slash

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"workbench/transcript"
)

// Table lines up rows of plain text in columns.
func Table(rows [][]string) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	flatten := strings.NewReplacer("\t", " ", "\n", " ")
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = transcript.Inert(flatten.Replace(cell))
		}
		_, _ = fmt.Fprintln(w, strings.TrimRight(strings.Join(cells, "\t"), "\t")) // a Builder cannot fail
	}
	_ = w.Flush()
	return text.String()
}
