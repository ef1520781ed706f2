package markdown

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// maxInlineMath bounds the search for a closing mark, which every $ in a line starts.
const maxInlineMath = 1000

// MathKind is the kind of InlineMath and DisplayMath.
var MathKind = sync.OnceValue(func() ast.NodeKind { return ast.NewNodeKind("Math") })

// mathMarks returns the marks around the maths that a line starts with, if it may.
func mathMarks(line []byte) (open, end string) {
	for _, marks := range [][2]string{{"$$", "$$"}, {"$", "$"}, {`\(`, `\)`}, {`\[`, `\]`}} {
		if bytes.HasPrefix(line, []byte(marks[0])) {
			return marks[0], marks[1]
		}
	}
	return "", ""
}

// InlineMath is a formula within a line.
type InlineMath struct {
	ast.BaseInline
	// Segment has the marks, and Formula does not.
	Segment text.Segment
	Formula string
}

func (*InlineMath) Kind() ast.NodeKind { return MathKind() }
func (*InlineMath) Dump([]byte, int)   {}

type inlineMathParser struct{}

func (inlineMathParser) Trigger() []byte { return []byte(`$\`) }

func (inlineMathParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, segment := block.PeekLine()
	open, end := mathMarks(line)
	if open == "" {
		return nil
	}
	source, after, closed := cutAtMark(string(line[len(open):min(len(line), maxInlineMath)]), end)
	if !closed || !isMath(block.PrecendingCharacter(), open, source, after) {
		return nil
	}
	size := len(open) + len(source) + len(end)
	block.Advance(size)
	return &InlineMath{Segment: segment.WithStop(segment.Start + size), Formula: source}
}

// cutAtMark cuts at the first mark that no backslash escapes.
func cutAtMark(line, mark string) (before, after string, found bool) {
	for i := 0; i < len(line); i++ {
		if strings.HasPrefix(line[i:], mark) {
			return line[:i], line[i+len(mark):], true
		}
		if line[i] == '\\' {
			i++
		}
	}
	return "", "", false
}

var (
	word = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Za-z]{3}|[A-Za-z]{2} +[A-Za-z]{2}`) })
	// What follows a dollar sign in a script or a price, as in $MY_DIR, ${x} and $5 or 6$.
	notMath = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^([A-Za-z]{2,}_|[A-Z]+_[A-Z]{2}|\{|[?!@*#]|[\d.,]+ +(\d|[A-Za-z]{2}))`)
	})
)

// isMath tells maths from prices, a shell's variables and escaped brackets.
func isMath(before rune, open, source, after string) bool {
	if strings.TrimSpace(source) == "" || strings.Contains(source, "`") {
		return false
	}
	hasMarkup := strings.ContainsAny(source, `\^_=`)
	switch open {
	case `\[`:
		return hasMarkup
	case `\(`:
		return hasMarkup || !word().MatchString(source)
	}
	isTight := source == strings.TrimSpace(source)
	endsAWord := isAlphanumeric(before) || before == '$'
	startsAWord := after != "" && (isAlphanumeric(rune(after[0])) || strings.ContainsRune("{(_$", rune(after[0])))
	switch {
	case endsAWord || startsAWord || open == "$" && !isTight:
		return false
	case strings.Contains(source, `\`):
		return true
	}
	return !notMath().MatchString(source) && (hasMarkup || !word().MatchString(source))
}

// DisplayMath is a formula on lines of its own, with its marks.
type DisplayMath struct {
	ast.BaseBlock
	open, end string
	closed    bool
}

func (*DisplayMath) Kind() ast.NodeKind { return MathKind() }
func (*DisplayMath) Dump([]byte, int)   {}
func (*DisplayMath) IsRaw() bool        { return true }

var environment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\$?\\begin\{((?:equation|align|aligned|eqnarray|gather|multline|cases|[pbv]?matrix)\*?)\}`)
})

type displayMathParser struct{}

func (displayMathParser) Trigger() []byte                             { return []byte(`$\`) }
func (displayMathParser) Close(ast.Node, text.Reader, parser.Context) {}
func (displayMathParser) CanInterruptParagraph() bool                 { return true }
func (displayMathParser) CanAcceptIndentedLine() bool                 { return false }

func (displayMathParser) Open(_ ast.Node, reader text.Reader, _ parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	line = bytes.TrimSpace(line)
	// On one line with words, it is for the inline parser.
	if name := environment().FindSubmatch(line); name != nil && bytes.Count(line, []byte("$")) < 2 {
		math := &DisplayMath{end: `\end{` + string(name[1]) + "}"}
		math.closed = bytes.Contains(line, []byte(math.end))
		math.takeLine(reader)
		return math, parser.NoChildren
	}
	open, end := mathMarks(line)
	if open != "$$" && open != `\[` {
		return nil, parser.NoChildren
	}
	source, after, closed := cutAtMark(string(line[len(open):]), end)
	startsFormula := !closed && (len(line) == len(open) || open == "$$" && bytes.ContainsRune(line, '\\'))
	if !startsFormula && (!closed || after != "" || !isMath(' ', open, source, "")) {
		return nil, parser.NoChildren
	}
	math := &DisplayMath{open: open, end: end, closed: closed}
	math.takeLine(reader)
	return math, parser.NoChildren
}

func (displayMathParser) Continue(node ast.Node, reader text.Reader, _ parser.Context) parser.State {
	math := node.(*DisplayMath)
	line, _ := reader.PeekLine()
	if math.closed || len(bytes.TrimSpace(line)) == 0 {
		return parser.Close
	}
	math.closed = bytes.Contains(line, []byte(math.end))
	math.takeLine(reader)
	return parser.Continue | parser.NoChildren
}

func (m *DisplayMath) takeLine(reader text.Reader) {
	_, segment := reader.PeekLine()
	m.Lines().Append(segment)
	reader.AdvanceToEOL()
}

// Formula is what stands between the marks. Without closed, its end has not come.
func (m *DisplayMath) Formula(source []byte) (formula string, closed bool) {
	formula = strings.TrimSpace(string(m.Lines().Value(source)))
	if m.open == "" { // an environment, which is its own marks
		return strings.Trim(formula, "$"), m.closed
	}
	return strings.CutSuffix(strings.TrimPrefix(formula, m.open), m.end)
}
