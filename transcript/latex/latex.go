// Package latex writes maths in Unicode, where that says the same as the source, and in MathML.
package latex

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Past these limits a formula stays as it was written.
const (
	maxLength  = 20_000
	maxNesting = 40
)

// Inline is a formula on one line. Without ok, it has something that Unicode cannot show.
func Inline(source string) (text string, ok bool) {
	rows, ok := parse(source)
	var lines []string
	for _, row := range rows {
		lines = append(lines, row.inline())
	}
	text = strings.Join(lines, "; ")
	return text, ok && text != ""
}

// Display is a formula that stands alone, where a matrix has a line for each row.
func Display(source string) (lines []string, ok bool) {
	rows, ok := parse(source)
	for _, row := range rows {
		lines = append(lines, row.display()...)
	}
	return lines, ok && strings.Join(lines, "") != ""
}

func parse(source string) ([]formula, bool) {
	if len(source) > maxLength {
		return nil, false
	}
	p := parser{rest: source}
	var rows []formula
	for _, cells := range p.rows() {
		rows = append(rows, slices.Concat(cells...))
	}
	return rows, !p.failed && p.rest == ""
}

type parser struct {
	rest   string
	depth  int
	failed bool
}

func (p *parser) fail() {
	p.failed = true
	p.rest = ""
}

// peek is the next command or character, past any spaces.
func (p *parser) peek() string {
	p.rest = strings.TrimLeft(p.rest, " \t\r\n")
	name, isCommand := strings.CutPrefix(p.rest, `\`)
	_, size := utf8.DecodeRuneInString(name)
	if !isCommand {
		return name[:size]
	}
	letters := len(name) - len(strings.TrimLeftFunc(name, func(r rune) bool { return r < utf8.RuneSelf && unicode.IsLetter(r) }))
	return p.rest[:1+max(size, letters)]
}

func (p *parser) next() string {
	token := p.peek()
	p.rest = p.rest[len(token):]
	return token
}

func (p *parser) accept(token string) bool {
	if p.peek() != token {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.fail()
	}
}

// rows reads cells that & divides, in rows that \\ divides.
func (p *parser) rows() (rows [][]formula) {
	for {
		cells := []formula{p.formula()}
		for p.accept("&") {
			cells = append(cells, p.formula())
		}
		if len(cells) > 1 || len(cells[0]) > 0 {
			rows = append(rows, cells)
		}
		if !p.accept(`\\`) {
			return rows
		}
	}
}

func (p *parser) formula(ends ...string) (f formula) {
	for {
		switch token := p.peek(); {
		case slices.Contains(ends, token) || slices.Contains([]string{"", "}", "&", `\\`, `\end`, `\right`}, token):
			return f
		case token == "^" || token == "_":
			p.next()
			f = f.withScript(token, p.argument())
		default:
			term := p.term()
			if token == "{" && p.peek() == "^" && term.has(operator) {
				term = plain(term.enclosed())
			}
			f = append(f, term...)
		}
	}
}

// argument reads what a command or a script applies to.
func (p *parser) argument() formula {
	if p.peek() == "" {
		p.fail()
	}
	return p.term()
}

// words reads an argument that is text.
func (p *parser) words() string {
	p.expect("{")
	text, rest, closed := strings.Cut(p.rest, "}")
	p.rest = rest
	text = strings.NewReplacer(`\_`, "_", `\%`, "%", `\&`, "&", `\#`, "#", `\ `, " ").Replace(text)
	if !closed || strings.ContainsAny(text, "\\{$\n") {
		p.fail()
	}
	return text
}

func (p *parser) term() formula {
	p.depth++
	defer func() { p.depth-- }()
	if p.depth > maxNesting {
		p.fail()
	}
	token := p.next()
	if name, isCommand := strings.CutPrefix(token, `\`); isCommand {
		return p.command(name)
	}
	switch token {
	case "{":
		inner := p.formula()
		p.expect("}")
		return inner.grouped()
	case "}", "&", "^", "_", "$", "#":
		p.fail()
	case "~":
		return formula{{text: " ", class: spacing}}
	}
	return formula{symbol(token)}
}

func (p *parser) command(name string) formula {
	switch name {
	case "frac", "dfrac", "tfrac", "cfrac":
		return fraction(p.argument(), p.argument())
	case "binom":
		return plain("C(" + p.argument().inline() + ", " + p.argument().inline() + ")")
	case "sqrt":
		return p.root()
	case "text", "textrm", "textit", "textbf", "texttt", "mbox":
		return plain(p.words())
	case "operatorname":
		p.accept("*")
		return formula{{text: p.argument().inline(), class: function}}
	case "mathrm", "mathit", "mathsf", "mathtt", "mathbf", "boldsymbol", "bm":
		return p.argument()
	case "boxed":
		return formula{{text: "[", class: opening}, {text: p.argument().inline()}, {text: "]", class: closing}}
	case "displaystyle", "textstyle", "limits", "nolimits", "nonumber", "!", "big", "Big", "bigg", "Bigg", "bigl", "bigr", "Bigl", "Bigr":
		return nil
	case ",", ":", ";", " ":
		return formula{{text: " ", class: spacing}}
	case "quad", "qquad":
		return formula{{text: "  ", class: spacing}}
	case "left":
		return p.bracketed()
	case "begin":
		return p.environment()
	}
	return p.named(name)
}

func (p *parser) named(name string) formula {
	known := tables()
	if text, ok := known.symbols[name]; ok {
		return formula{symbol(text)}
	}
	if slices.Contains(known.functions, name) {
		return formula{{text: name, class: function}}
	}
	if mark, ok := known.accents[name]; ok {
		base := p.argument().inline()
		if utf8.RuneCountInString(base) == 1 {
			return plain(base + mark)
		}
	}
	if alphabet, ok := known.alphabets[name]; ok {
		if text, ok := translate(p.argument().inline(), alphabet); ok {
			return plain(text)
		}
	}
	p.fail()
	return nil
}

func (p *parser) root() formula {
	degree := ""
	if p.accept("[") {
		degree = p.formula("]").inline()
		p.expect("]")
	}
	sign, ok := translate(degree, tables().superscripts)
	if !ok {
		p.fail()
	}
	return formula{{text: sign + "√" + p.argument().enclosed(), class: loose}}
}

func (p *parser) bracketed() formula {
	left := p.bracket()
	inner := p.formula()
	p.expect(`\right`)
	right := p.bracket()
	if len(inner) == 1 && inner[0].matrix != nil && inner[0].matrix.left+inner[0].matrix.right == "" {
		inner[0].matrix.left, inner[0].matrix.right = left, right
		return inner
	}
	return slices.Concat(formula{{text: left, class: opening}}, inner, formula{{text: right, class: closing}})
}

func (p *parser) bracket() string {
	if p.accept(".") {
		return ""
	}
	return p.argument().inline()
}

func (p *parser) environment() formula {
	name := p.words()
	brackets, known := tables().environments[strings.TrimSuffix(name, "*")]
	if name == "array" {
		p.words() // how its columns align
	}
	m := &matrix{rows: p.rows(), left: brackets[0], right: brackets[1]}
	p.expect(`\end`)
	if !known || p.words() != name || len(m.rows) == 0 {
		p.fail()
		return nil
	}
	return formula{{matrix: m}}
}

// Script writes plain text raised, for the mark ^, or lowered, for _.
func Script(mark, text string) string {
	if small, ok := translate(strings.ReplaceAll(text, "−", "-"), smallLetters(mark)); ok {
		return small
	}
	return mark + "(" + text + ")"
}

func smallLetters(mark string) map[rune]rune {
	if mark == "^" {
		return tables().superscripts
	}
	return tables().subscripts
}
