package code

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Past these limits a value shows in its plain form.
const (
	maxHTML    = 4 << 20
	maxColumns = 200
)

// readHTML returns the text of a page, and its markdown if it is one table, as a DataFrame's is.
func readHTML(page string) (markdown, words string) {
	if page == "" || len(page) > maxHTML {
		return "", ""
	}
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		return "", ""
	}
	words = textOf(root)
	tables := slices.Collect(elements(root, atom.Table))
	if len(tables) != 1 {
		return "", words
	}
	table := tableMarkdown(tables[0])
	if table == "" {
		return "", words
	}
	// What is left says how large the whole frame is.
	var captions []string
	for caption := range elements(tables[0], atom.Caption) {
		captions = append(captions, textOf(caption))
	}
	tables[0].Parent.RemoveChild(tables[0])
	caption := escape(strings.TrimSpace(strings.Join(append(captions, textOf(root)), " ")))
	return strings.TrimSpace(table + "\n" + caption), words
}

// tableTitle stands for a folded table, whose first line is mostly bars.
func tableTitle(markdown string) string {
	head, _, _ := strings.Cut(markdown, "\n")
	names := strings.Split(strings.Trim(head, "| "), " | ")
	return strings.TrimSuffix(fmt.Sprintf("table of %.200s", strings.Join(names, ", ")), " of ")
}

func elements(root *html.Node, kinds ...atom.Atom) iter.Seq[*html.Node] {
	return func(yield func(*html.Node) bool) {
		for n := range root.Descendants() {
			if slices.Contains(kinds, n.DataAtom) && !yield(n) {
				return
			}
		}
	}
}

func textOf(root *html.Node) string {
	var text strings.Builder
	for n := range root.Descendants() {
		switch {
		case n.Type == html.TextNode && n.Parent.DataAtom != atom.Style && n.Parent.DataAtom != atom.Script:
			text.WriteString(n.Data)
		case slices.Contains([]atom.Atom{atom.Br, atom.P, atom.Div, atom.Li, atom.Tr}, n.DataAtom):
			text.WriteByte('\n')
		case n.DataAtom == atom.Td || n.DataAtom == atom.Th:
			text.WriteByte(' ')
		}
	}
	var lines []string
	for line := range strings.Lines(text.String()) {
		line = strings.Join(strings.Fields(line), " ")
		if line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

func tableMarkdown(table *html.Node) string {
	rows, headRows, width := grid(table)
	if width == 0 || len(rows) == headRows || width > maxColumns {
		return ""
	}
	// Markdown has one row of headings, where a frame may have several levels and an index's name.
	head, rule := make([]string, width), make([]string, width)
	for x := range width {
		for _, row := range rows[:headRows] {
			head[x] = strings.TrimSpace(head[x] + " " + row[x])
		}
		rule[x] = "--:"
		if slices.ContainsFunc(rows[headRows:], func(row []string) bool { return !isNumber(row[x]) }) {
			rule[x] = "---"
		}
	}
	var text strings.Builder
	for _, row := range slices.Concat([][]string{head, rule}, rows[headRows:]) {
		for _, cell := range row {
			text.WriteString("| " + escape(cell) + " ")
		}
		text.WriteString("|\n")
	}
	return text.String()
}

// grid lays a table's cells out in rows of one width. A heading stands over each column that it
// spans, and a label of several rows in the first of them.
func grid(table *html.Node) (rows [][]string, headRows, width int) {
	var coveredUntil [maxColumns + 1]int
	for tr := range elements(table, atom.Tr) {
		var row []string
		inHead := tr.Parent.DataAtom == atom.Thead && headRows == len(rows)
		for cell := range elements(tr, atom.Th, atom.Td) {
			for len(row) <= maxColumns && coveredUntil[len(row)] > len(rows) {
				row = append(row, "")
			}
			text := textOf(cell)
			for range min(span(cell, "colspan"), maxColumns+1-len(row)) {
				coveredUntil[len(row)] = len(rows) + span(cell, "rowspan")
				row = append(row, text)
				if !inHead {
					text = ""
				}
			}
		}
		rows, width = append(rows, row), max(width, len(row))
		if inHead {
			headRows++
		}
	}
	for y, row := range rows {
		rows[y] = append(row, make([]string, width-len(row))...)
	}
	return rows, headRows, width
}

func span(cell *html.Node, name string) int {
	for _, attribute := range cell.Attr {
		if attribute.Key == name {
			count, _ := strconv.ParseUint(attribute.Val, 10, 16)
			return cmp.Or(int(count), 1)
		}
	}
	return 1
}

func isNumber(text string) bool {
	_, err := strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64)
	return err == nil || slices.Contains([]string{"", "...", "…", "⋮", "NA", "<NA>", "null", "None"}, text)
}

// escape keeps a cell's text from being read as markdown. An underscore inside a word is not, and
// stays as it is for the model to copy.
func escape(text string) string {
	runes := []rune(strings.ReplaceAll(text, "\n", " "))
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	var escaped strings.Builder
	for i, r := range runes {
		if strings.ContainsRune("\\`*[<|~&", r) || r == '_' && (!inWord(i-1) || !inWord(i+1)) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}
