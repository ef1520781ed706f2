// Package cells shows a notebook to the model as cells, and changes a cell's source in place, so that
// every other byte of the file stays.
package cells

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/tidwall/gjson"
)

// Cell is one cell of a notebook.
type Cell struct {
	Source string
	value  gjson.Result
}

// IsNotebook reports whether a path names a notebook.
func IsNotebook(path string) bool { return strings.EqualFold(filepath.Ext(path), ".ipynb") }

// Of returns the cells in a notebook's JSON, and none for any other text.
func Of(text string) []Cell {
	// Jupyter writes NaN and Infinity, which JSON lacks.
	if !gjson.Valid(strings.NewReplacer("NaN", "0", "Infinity", "0").Replace(text)) {
		return nil
	}
	var cells []Cell
	gjson.Get(text, "cells").ForEach(func(_, value gjson.Result) bool {
		cells = append(cells, Cell{joined(value.Get("source")), value})
		return true
	})
	return cells
}

// joined is a text that nbformat keeps whole, or as a list of lines.
func joined(value gjson.Result) string {
	var text strings.Builder
	for _, line := range value.Array() {
		text.WriteString(line.String())
	}
	return text.String()
}

// Show writes every cell with the text of its outputs. Pictures are only named.
func Show(cells []Cell) string {
	embedded := regexp.MustCompile(`;base64,[A-Za-z0-9+/=]{100,}`)
	var text strings.Builder
	for i, cell := range cells {
		fmt.Fprintf(&text, "[cell %d: %s]\n", i+1, cell.value.Get("cell_type").Str)
		text.WriteString(withLineEnd(cell.Source))
		for _, output := range cell.value.Get("outputs").Array() {
			text.WriteString(showOutput(output))
		}
	}
	return embedded.ReplaceAllString(text.String(), ";base64,…")
}

func withLineEnd(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

func showOutput(output gjson.Result) string {
	label := "output"
	data := output.Get("data").Map()
	text := cmp.Or(joined(output.Get("text")), joined(data["text/markdown"]), joined(data["text/plain"]))
	if output.Get("output_type").Str == "error" {
		label = "error"
		text = output.Get("ename").Str + ": " + output.Get("evalue").Str
	}
	for _, kind := range output.Get("data.@keys").Array() {
		if strings.HasPrefix(kind.Str, "image/") || text == "" {
			label += ", " + kind.Str + " not shown"
		}
	}
	return "[" + label + "]\n" + shorten(withLineEnd(ansi.Strip(text)))
}

// shorten keeps the start of an output, in whole lines: half a secret would not be known for one.
func shorten(text string) string {
	const most = 4 << 10
	if len(text) <= most {
		return text
	}
	end := strings.LastIndexByte(text[:most], '\n') + 1
	return fmt.Sprintf("%s[%d more lines]\n", text[:end], strings.Count(text[end:], "\n"))
}

// WithSource returns the notebook that the cell came from, with another source for the cell.
// The new lines are indented as the old ones were.
func (c Cell) WithSource(notebook, source string) string {
	old := c.value.Get("source")
	written := quote(source)
	if old.IsArray() {
		inner := old.Raw[1 : len(old.Raw)-1]
		before := inner[:len(inner)-len(strings.TrimLeft(inner, " \t\r\n"))]
		after := inner[len(strings.TrimRight(inner, " \t\r\n")):]
		var lines []string
		for line := range strings.Lines(source) {
			lines = append(lines, before+quote(line))
		}
		written = "[" + strings.Join(lines, ",") + after + "]"
	}
	return notebook[:old.Index] + written + notebook[old.Index+len(old.Raw):]
}

func quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // every string has a JSON form
	return strings.TrimSpace(quoted.String())
}
