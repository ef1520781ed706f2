package latex

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"workbench/transcript/width"
)

// class decides the spaces around an atom.
type class int

const (
	ordinary class = iota
	operator
	relation
	function
	opening
	closing
	punctuation
	spacing
	// quotient is a fraction, and loose a root or a script that Unicode lacks. Neither shows where it ends.
	quotient
	loose
)

type atom struct {
	text   string
	class  class
	matrix *matrix
}

type formula []atom

func plain(text string) formula { return formula{{text: text}} }

func symbol(text string) atom {
	a := atom{text: text}
	switch {
	case text == "'":
		a.text = "′"
	case text == "mod" || strings.ContainsAny(text, "=<>≤≥≠≈≡∼≃≅∝≪≫∈∉∋⊂⊃⊆⊇→←↔⇒⇐⇔⟹⟺⟶↦∣⊥∥≔"):
		a.class = relation
	case strings.ContainsAny(text, "+-±∓×÷·∘∗∪∩∧∨⊕⊗⊙∖"):
		a.class = operator
	case strings.ContainsAny(text, "∑∏∫∬∭∮⋃⋂"):
		a.class = function
	case strings.ContainsAny(text, "([{⟨⌊⌈"):
		a.class = opening
	case strings.ContainsAny(text, ")]}⟩⌋⌉"):
		a.class = closing
	case text == "," || text == ";" || text == ":":
		a.class = punctuation
	}
	return a
}

// grouped is what braces hold. They hide a comma or a sign from its neighbours, as in 1{,}000.
func (f formula) grouped() formula {
	if len(f) == 1 && (f[0].class == punctuation || f[0].class == operator) {
		return plain(f[0].text)
	}
	return f
}

func fraction(above, below formula) formula {
	top := above.inline()
	if above.has(operator, relation, quotient, function, spacing, loose) && !above.isBracketed() {
		top = "(" + top + ")"
	}
	return formula{{text: top + "/" + below.enclosed(), class: quotient}}
}

// has looks outside all brackets.
func (f formula) has(classes ...class) bool {
	depth := 0
	for _, a := range f {
		depth += a.nesting()
		if depth <= 0 && slices.Contains(classes, a.class) {
			return true
		}
	}
	return false
}

func (a atom) nesting() int {
	switch a.class {
	case opening:
		return 1
	case closing:
		return -1
	}
	return 0
}

// isBracketed reports whether one pair of brackets holds it all.
func (f formula) isBracketed() bool {
	depth := 0
	for i, a := range f {
		depth += a.nesting()
		if depth <= 0 {
			return i > 0 && i == len(f)-1 && a.text == ")"
		}
	}
	return false
}

// enclosed is the formula in brackets, unless it is one symbol or one number.
func (f formula) enclosed() string {
	text := f.inline()
	isNumber := strings.Trim(text, "0123456789.") == ""
	if isNumber || len(f) == 1 && f[0].class != quotient || f.isBracketed() {
		return text
	}
	return "(" + text + ")"
}

func (f formula) withScript(mark string, script formula) formula {
	if len(f) == 0 {
		f = plain("")
	}
	last := &f[len(f)-1]
	if last.matrix != nil {
		f = append(f, atom{})
		last = &f[len(f)-1]
	}
	if last.class == quotient || last.class == loose && mark == "^" && strings.ContainsAny(last.text, "√^") {
		*last = atom{text: "(" + last.text + ")"}
	}
	if small, ok := translate(strings.ReplaceAll(script.inline(), " ", ""), smallLetters(mark)); ok {
		last.text += small
		return f
	}
	text := script.inline()
	if utf8.RuneCountInString(text) > 1 && !script.isBracketed() {
		text = "(" + text + ")"
	}
	last.text += mark + text
	if last.class == ordinary {
		last.class = loose
	}
	return f
}

func translate(text string, alphabet map[rune]rune) (string, bool) {
	translated := []rune(text)
	for i, r := range translated {
		translated[i] = alphabet[r]
	}
	return string(translated), !slices.Contains(translated, 0)
}

// spaced is each atom's text, with the space that goes before it.
func (f formula) spaced() []string {
	texts := make([]string, len(f))
	before := atom{class: opening}
	for i, a := range f {
		if a.class == operator && slices.Contains([]class{opening, operator, relation, punctuation, function}, before.class) {
			a.class = opening // a sign
			if before.class != opening {
				texts[i] = " "
			}
		} else if i > 0 && f.needsSpace(i, before) {
			texts[i] = " "
		}
		if a.class == quotient && f.touchesFactor(i) {
			a = atom{text: "(" + a.text + ")"}
		}
		texts[i] += a.text
		before = a
	}
	return texts
}

func (f formula) needsSpace(i int, before atom) bool {
	a := f[i]
	switch {
	case a.class == spacing || before.class == spacing || before.class == opening || a.class == closing || a.class == punctuation:
		return false
	case before.class == function:
		first, _ := utf8.DecodeRuneInString(before.text)
		return a.class != opening || !unicode.IsLetter(first)
	case before.class == punctuation: // but not within 1,000
		return i < 2 || strings.Trim(f[i-2].text+a.text, "0123456789") != ""
	}
	return before.class == loose && a.class != opening || a.class == function || a.matrix != nil && before.matrix != nil ||
		a.class == operator || a.class == relation || before.class == operator || before.class == relation
}

// touchesFactor reports whether a fraction needs brackets, as in (1/2)x and 3(1/2).
func (f formula) touchesFactor(i int) bool {
	isFactor := func(neighbours formula, edge class) bool {
		for _, a := range neighbours {
			if a.class != spacing {
				return a.class == operator && a.text == "÷" || !slices.Contains([]class{edge, operator, relation, punctuation}, a.class)
			}
		}
		return false
	}
	before := slices.Clone(f[max(i-3, 0):i])
	slices.Reverse(before)
	return isFactor(before, opening) || isFactor(f[i+1:], closing)
}

func (f formula) inline() string {
	texts := f.spaced()
	for i, a := range f {
		if a.matrix != nil {
			texts[i] += a.matrix.inline()
		}
	}
	return strings.TrimSpace(strings.Join(texts, ""))
}

// display sets the atoms side by side, each at the middle of the tallest.
func (f formula) display() []string {
	var columns [][]string
	height := 1
	for i, text := range f.spaced() {
		columns = append(columns, []string{text})
		if m := f[i].matrix; m != nil {
			columns = append(columns, m.display())
			height = max(height, len(m.rows))
		}
	}
	lines := make([]string, height)
	for y := range lines {
		var line strings.Builder
		for _, column := range columns {
			if row := y - (height-len(column))/2; row >= 0 && row < len(column) {
				line.WriteString(column[row])
			} else {
				line.WriteString(pad("", width.String(column[0])))
			}
		}
		lines[y] = strings.TrimRight(line.String(), " ")
	}
	return lines
}

func pad(text string, cells int) string { return text + strings.Repeat(" ", cells-width.String(text)) }

// matrix is also a list of cases, or of aligned equations.
type matrix struct {
	rows        [][]formula
	left, right string
}

func (m *matrix) inline() string {
	var rows []string
	for _, row := range m.rows {
		var cells []string
		for _, cell := range row {
			cells = append(cells, cell.inline())
		}
		separator := ", "
		if m.left == "" {
			separator = " "
		}
		rows = append(rows, strings.Join(cells, separator))
	}
	return m.left + strings.Join(rows, "; ") + m.right
}

// display returns lines of one width.
func (m *matrix) display() []string {
	var widths []int
	cells := make([][]string, len(m.rows))
	for y, row := range m.rows {
		for x, cell := range row {
			cells[y] = append(cells[y], cell.inline())
			if x == len(widths) {
				widths = append(widths, 0)
			}
			widths[x] = max(widths[x], width.String(cells[y][x]))
		}
	}
	gap := "  "
	if m.left == "" {
		gap = " "
	}
	lines := make([]string, len(cells))
	for y, row := range cells {
		row = append(row, make([]string, len(widths)-len(row))...)
		for x := range row {
			row[x] = pad(row[x], widths[x])
		}
		lines[y] = tallBracket(m.left, y, len(lines)) + strings.Join(row, gap) + tallBracket(m.right, y, len(lines))
	}
	return lines
}

// tallBracket is the piece of a bracket that stands in one row.
func tallBracket(bracket string, row, rows int) string {
	pieces := []rune(tables().tallBrackets[bracket])
	switch {
	case len(pieces) == 0 || rows == 1:
		return bracket
	case row == 0:
		return string(pieces[0])
	case row == rows-1:
		return string(pieces[2])
	}
	return string(pieces[1])
}
