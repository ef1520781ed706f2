package latex

import (
	"cmp"
	"html"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// MathML is a formula as browsers draw it. Without ok, it has something that is not known here.
func MathML(source string, display bool) (markup string, ok bool) {
	if len(source) > maxLength {
		return "", false
	}
	m := mathParser{parser: parser{rest: source}}
	rows := m.rows()
	markup = table(rows, "rl")
	if len(rows) == 1 && len(rows[0]) == 1 {
		markup = rows[0][0]
	}
	attributes := ""
	if display {
		attributes = ` display="block"`
	}
	return element("math", attributes, markup), !m.failed && m.rest == "" && len(rows) > 0
}

// mathParser reads with parser's tokens, and writes MathML. Each result is one element, or empty.
type mathParser struct {
	parser
	// font is the command that chose the letters in use, such as mathbb.
	font string
}

type markupTables struct{ over, under, spaces, sizes, styles map[string]string }

var markups = sync.OnceValue(func() *markupTables {
	spaces := pairs(", 0.17em : 0.22em > 0.22em ; 0.28em ! 0em quad 1em qquad 2em enspace 0.5em thinspace 0.17em")
	spaces[" "] = "0.33em"
	return &markupTables{
		over:  pairs("hat ^ widehat ^ tilde ~ widetilde ~ bar ¯ overline ‾ dot ˙ ddot ¨ vec → overrightarrow → check ˇ breve ˘ acute ´ grave ` overbrace ⏞"),
		under: pairs("underline _ underbrace ⏟"), spaces: spaces, sizes: pairs("big 1.2em Big 1.8em bigg 2.4em Bigg 3em"),
		styles: pairs(`mathbf font-weight:bold textbf font-weight:bold boldsymbol font-weight:bold bm font-weight:bold textit font-style:italic
			mathsf font-family:sans-serif textsf font-family:sans-serif mathtt font-family:monospace texttt font-family:monospace`),
	}
})

func element(name, attributes string, children ...string) string {
	return "<" + name + attributes + ">" + strings.Join(children, "") + "</" + name + ">"
}

func leaf(name, attributes, text string) string {
	return element(name, attributes, html.EscapeString(text))
}

func row(children ...string) string { return element("mrow", "", children...) }

func space(width string) string { return element("mspace", ` width="`+width+`"`) }

func styled(command, markup string) string {
	if style := markups().styles[command]; style != "" {
		return element("mrow", ` style="`+style+`"`, markup)
	}
	return markup
}

func fenced(left, inner, right string) string {
	fence := func(form, text string) string {
		if text == "" {
			return ""
		}
		return leaf("mo", ` stretchy="true" symmetric="true" form="`+form+`" lspace="0" rspace="0"`, text)
	}
	return row(fence("prefix", left), inner, fence("postfix", right))
}

// table aligns its columns by the letters l, c and r, which repeat. Each cell has its letter as its class.
func table(rows [][]string, columns string) string {
	var markup []string
	for _, cells := range rows {
		var line []string
		for i, cell := range cells {
			line = append(line, element("mtd", ` class="`+string(columns[i%len(columns)])+`"`, cell))
		}
		markup = append(markup, element("mtr", "", line...))
	}
	if columns == "rl" {
		return element("mtable", ` class="aligned" displaystyle="true"`, markup...)
	}
	return element("mtable", "", markup...)
}

func (m *mathParser) rows() (rows [][]string) {
	for {
		cells := []string{m.formula()}
		for m.accept("&") {
			cells = append(cells, m.formula("&"))
		}
		if len(cells) > 1 || cells[0] != row() {
			rows = append(rows, cells)
		}
		if !m.accept(`\\`) && !m.accept(`\cr`) {
			return rows
		}
		if height, rest, closed := strings.Cut(m.rest, "]"); closed && strings.HasPrefix(height, "[") && len(height) < len("[-1.25ex]") {
			m.rest = rest
		}
	}
}

func (m *mathParser) formula(ends ...string) string {
	var terms []string
	if slices.Contains(ends, "&") && strings.ContainsAny(m.peek(), "=<>+-") {
		terms = append(terms, leaf("mi", "", "")) // so that the sign after & has its spaces
	}
	defer func(font string) { m.font = font }(m.font)
	for {
		switch token := m.peek(); {
		case slices.Contains(ends, token) || slices.Contains([]string{"", "}", "&", `\\`, `\cr`, `\end`, `\right`}, token):
			return row(terms...)
		case token == `\over`:
			m.next()
			return element("mfrac", "", row(terms...), m.nested(ends))
		case token == `\choose`:
			m.next()
			return binomial(row(terms...), m.nested(ends))
		case token == `\displaystyle`:
			m.next()
			return row(append(terms, element("mstyle", ` displaystyle="true"`, m.nested(ends)))...)
		case token == `\rm` || token == `\bf` || token == `\it` || token == `\cal`:
			m.font = "math" + m.next()[1:]
			return row(append(terms, styled(m.font, m.nested(ends)))...)
		default:
			terms = append(terms, m.scripted())
		}
	}
}

// nested reads the rest of a formula, one level down.
func (m *mathParser) nested(ends []string) string {
	m.depth++
	defer func() { m.depth-- }()
	if m.depth > maxNesting {
		m.fail()
	}
	return m.formula(ends...)
}

func binomial(above, below string) string {
	return fenced("(", element("mfrac", ` linethickness="0"`, above, below), ")")
}

// scripted reads a term with its primes, subscript and superscript.
func (m *mathParser) scripted() string {
	token := m.peek()
	base := row()
	if token != "^" && token != "_" {
		base = m.term(true)
	}
	hasLimits := strings.Contains(base, "movablelimits") && strings.HasPrefix(base, "<mo") || token == `\underbrace` || token == `\overbrace`
	var below, above string
	for more := true; more; {
		switch {
		case m.accept(`\limits`):
			hasLimits = true
		case m.accept(`\nolimits`):
			hasLimits = false
		case m.accept("'"):
			above += leaf("mo", ` lspace="0" rspace="0"`, "′")
		case m.accept("^"):
			above += m.argument()
		case m.accept("_"):
			below += m.argument()
		default:
			more = false
		}
	}
	names := [3]string{"msub", "msup", "msubsup"}
	if hasLimits {
		names = [3]string{"munder", "mover", "munderover"}
	}
	switch {
	case below != "" && above != "":
		return element(names[2], "", cmp.Or(base, row()), row(below), row(above))
	case below != "":
		return element(names[0], "", cmp.Or(base, row()), row(below))
	case above != "":
		return element(names[1], "", cmp.Or(base, row()), row(above))
	}
	return base
}

func (m *mathParser) argument() string {
	if m.peek() == "" {
		m.fail()
	}
	return cmp.Or(m.term(false), row())
}

// term reads one thing. As an argument, a number is only its first digit.
func (m *mathParser) term(wholeNumber bool) string {
	m.depth++
	defer func() { m.depth-- }()
	if m.depth > maxNesting {
		m.fail()
	}
	token := m.next()
	if name, isCommand := strings.CutPrefix(token, `\`); isCommand {
		return m.command(name)
	}
	switch token {
	case "{":
		inner := m.formula()
		m.expect("}")
		return inner
	case "", "}", "&", "^", "_", "$", "#":
		m.fail()
	case "~":
		return space("0.33em")
	}
	if wholeNumber && strings.ContainsAny(token, "0123456789") {
		digits := len(m.rest) - len(strings.TrimLeft(m.rest, "0123456789."))
		token += m.rest[:digits]
		m.rest = m.rest[digits:]
	}
	return m.character(token)
}

func (m *mathParser) character(text string) string {
	if other, ok := translate(text, tables().alphabets[m.font]); ok {
		return leaf("mi", "", other)
	}
	first, _ := utf8.DecodeRuneInString(text)
	isUpright := m.font != "" && m.font != "boldsymbol" && m.font != "bm" && m.font != "mathit"
	switch {
	case unicode.IsDigit(first):
		return leaf("mn", "", text)
	case text == "mod":
		return leaf("mo", "", text)
	case strings.ContainsAny(text, "∑∏∐⋃⋂⨁⨂"):
		return leaf("mo", ` movablelimits="true"`, text)
	case strings.ContainsAny(text, "()[]{}⟨⟩⌊⌋⌈⌉|‖/"):
		return leaf("mo", ` stretchy="false" lspace="0" rspace="0"`, text)
	case strings.ContainsAny(text, "∞∇∅%$#.…⊤") || unicode.IsLetter(first) && (isUpright || first >= 'Γ' && first <= 'Ω'):
		return leaf("mi", ` mathvariant="normal"`, text)
	case unicode.IsLetter(first) || text == "∂":
		return leaf("mi", "", text)
	}
	return leaf("mo", "", strings.NewReplacer("-", "−", "*", "∗").Replace(text))
}

func (m *mathParser) command(name string) string {
	switch name {
	case "frac", "tfrac":
		return element("mfrac", "", m.argument(), m.argument())
	case "dfrac", "cfrac":
		return element("mfrac", ` displaystyle="true"`, m.argument(), m.argument())
	case "binom", "dbinom", "tbinom":
		return binomial(m.argument(), m.argument())
	case "sqrt":
		return m.root()
	case "text", "textrm", "textnormal", "textit", "textbf", "textsf", "texttt", "mbox":
		return styled(name, m.text())
	case "mathrm", "mathit", "mathbf", "mathsf", "mathtt", "mathbb", "mathcal", "mathscr", "mathfrak", "boldsymbol", "bm":
		return styled(name, m.inFont(name))
	case "operatorname", "mathop":
		m.accept("*")
		return row(space("0.1em"), m.inFont("mathrm"), space("0.1em"))
	case "overset", "stackrel":
		above := m.argument()
		return element("mover", "", m.argument(), above)
	case "underset":
		below := m.argument()
		return element("munder", "", m.argument(), below)
	case "xrightarrow":
		return element("mover", "", leaf("mo", "", "→"), m.argument())
	case "boxed":
		return element("mrow", ` style="border:1px solid;padding:.25em"`, m.argument())
	case "phantom":
		return element("mphantom", "", m.argument())
	case "pmod":
		return row(space("1em"), fenced("(", row(leaf("mi", "", "mod"), space("0.33em"), m.argument()), ")"))
	case "not":
		return leaf("mo", "", m.bracket()+"\u0338")
	case "tag":
		return row(space("2em"), leaf("mtext", "", "("+m.words()+")"))
	case "label", "color", "textcolor", "hspace":
		m.words()
		return ""
	case "nonumber", "notag", "textstyle", "scriptstyle", "hline":
		return ""
	case "left":
		left := m.bracket()
		inner := m.formula()
		m.expect(`\right`)
		return fenced(left, inner, m.bracket())
	case "middle":
		return leaf("mo", ` stretchy="true"`, m.bracket())
	case "substack":
		m.expect("{")
		stack := table(m.rows(), "c")
		m.expect("}")
		return stack
	case "begin":
		return m.environment()
	}
	return m.named(name)
}

// text reads an argument of words, which may have maths between dollar signs.
func (m *mathParser) text() string {
	m.expect("{")
	var parts []string
	var words strings.Builder
	for {
		end := strings.IndexAny(m.rest, `{}$\`)
		if end < 0 || m.rest[end] == '{' {
			m.fail()
			return ""
		}
		words.WriteString(m.rest[:end])
		m.rest = m.rest[end:]
		mark := m.next()
		if len(mark) == 2 && strings.ContainsAny(mark, "_%&#${} ") {
			words.WriteString(mark[1:])
			continue
		}
		parts = append(parts, leaf("mtext", "", strings.ReplaceAll(words.String(), " ", "\u00a0")))
		words.Reset()
		switch mark {
		case "}":
			return row(parts...)
		case "$":
			parts = append(parts, m.formula("$"))
			m.expect("$")
		default:
			m.fail()
		}
	}
}

func (m *mathParser) inFont(font string) string {
	defer func(outer string) { m.font = outer }(m.font)
	m.font = font
	return m.argument()
}

func (m *mathParser) root() string {
	if !m.accept("[") {
		return element("msqrt", "", m.argument())
	}
	degree := m.formula("]")
	m.expect("]")
	return element("mroot", "", m.argument(), degree)
}

func (m *mathParser) named(name string) string {
	known := markups()
	stretch := ` stretchy="false"`
	if strings.HasPrefix(name, "wide") || strings.HasPrefix(name, "over") {
		stretch = ` stretchy="true"`
	}
	switch size := known.sizes[strings.TrimRight(name, "lrm")]; {
	case tables().symbols[name] != "":
		return m.character(tables().symbols[name])
	case slices.Contains([]string{"lim", "limsup", "liminf", "max", "min", "sup", "inf", "argmax", "argmin"}, name):
		return leaf("mo", ` movablelimits="true" lspace="0.1em" rspace="0.17em"`, name)
	case slices.Contains(tables().functions, name):
		return leaf("mo", ` lspace="0.1em" rspace="0.1em"`, name)
	case known.over[name] != "":
		return element("mover", ` accent="true"`, m.argument(), leaf("mo", stretch, known.over[name]))
	case known.under[name] != "":
		return element("munder", ` accentunder="true"`, m.argument(), leaf("mo", ` stretchy="true"`, known.under[name]))
	case known.spaces[name] != "":
		return space(known.spaces[name])
	case size != "":
		return leaf("mo", ` stretchy="true" symmetric="true" lspace="0" rspace="0" minsize="`+size+`" maxsize="`+size+`"`, m.bracket())
	}
	m.fail()
	return ""
}

func (m *mathParser) environment() string {
	name := m.words()
	kind := strings.TrimSuffix(name, "*")
	brackets, known := tables().environments[kind]
	columns := "c"
	switch kind {
	case "array":
		columns = cmp.Or(strings.Map(func(r rune) rune {
			if strings.ContainsRune("lcr", r) {
				return r
			}
			return -1
		}, m.words()), columns)
	case "cases":
		columns = "l"
	case "align", "aligned", "split":
		columns = "rl"
	case "eqnarray":
		columns, known = "rcl", true
	case "multline", "gathered":
		known = true
	}
	rows := m.rows()
	m.expect(`\end`)
	if !known || m.words() != name || len(rows) == 0 {
		m.fail()
		return ""
	}
	if kind == "equation" && len(rows) == 1 {
		return row(rows[0]...)
	}
	return fenced(brackets[0], table(rows, columns), brackets[1])
}
