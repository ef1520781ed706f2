package transcript

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"workbench/transcript/width"
)

// headlineRunes bounds a headline, however long its line.
const headlineRunes = 200

// Headline is the start of the first line that has any text, safe to print.
func Headline(text string) string {
	return fmt.Sprintf("%.*s", headlineRunes, Inert(strings.Join(strings.Fields(firstLine(text)), " ")))
}

// Headline is that of the block's text.
func (b *Block) Headline() string {
	line := cmp.Or(firstLine(b.Text), firstLine(b.Tail))
	if b.Kind == Output || b.Kind == Error {
		line = ansi.Strip(line)
	}
	return Headline(line)
}

func firstLine(text string) string {
	text = strings.TrimSpace(text)
	line, _, _ := strings.Cut(text[:min(len(text), 8*headlineRunes)], "\n")
	return line
}

// Brief is a headline that fits a row of a table.
func Brief(text string) string { return width.Truncate(Headline(text), 72, "…") }
