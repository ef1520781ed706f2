package render

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"workbench/transcript/latex"
)

// maxInlineMath bounds the search for a closing mark, which every $ in a line starts.
const maxInlineMath = 1000

var mathKind = sync.OnceValue(func() ast.NodeKind { return ast.NewNodeKind("Math") })

// mathMarks returns the marks around the maths that a line starts with, if it may.
func mathMarks(line []byte) (open, end string) {
	for _, marks := range [][2]string{{"$$", "$$"}, {"$", "$"}, {`\(`, `\)`}, {`\[`, `\]`}} {
		if bytes.HasPrefix(line, []byte(marks[0])) {
			return marks[0], marks[1]
		}
	}
	return "", ""
}

// inlineMath is a formula within a line.
type inlineMath struct {
	ast.BaseInline
	segment text.Segment
	source  string
}

func (*inlineMath) Kind() ast.NodeKind { return mathKind() }
func (*inlineMath) Dump([]byte, int)   {}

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
	return &inlineMath{segment: segment.WithStop(segment.Start + size), source: source}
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

func (w *walker) appendMath(line Line, math *inlineMath, look Span) Line {
	line = w.appendText(line, math.segment, look, true)
	if formula, ok := latex.Inline(math.source); ok {
		line[len(line)-1].Text = formula
	}
	return line
}

// displayMath is a formula on lines of its own, with its marks.
type displayMath struct {
	ast.BaseBlock
	open, end string
	closed    bool
}

func (*displayMath) Kind() ast.NodeKind { return mathKind() }
func (*displayMath) Dump([]byte, int)   {}
func (*displayMath) IsRaw() bool        { return true }

type displayMathParser struct{}

func (displayMathParser) Trigger() []byte                             { return []byte(`$\`) }
func (displayMathParser) Close(ast.Node, text.Reader, parser.Context) {}
func (displayMathParser) CanInterruptParagraph() bool                 { return true }
func (displayMathParser) CanAcceptIndentedLine() bool                 { return false }

func (displayMathParser) Open(_ ast.Node, reader text.Reader, _ parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	line = bytes.TrimSpace(line)
	open, end := mathMarks(line)
	if open != "$$" && open != `\[` {
		return nil, parser.NoChildren
	}
	source, after, closed := cutAtMark(string(line[len(open):]), end)
	startsFormula := !closed && (len(line) == len(open) || open == "$$" && bytes.ContainsRune(line, '\\'))
	if !startsFormula && (!closed || after != "" || !isMath(' ', open, source, "")) {
		return nil, parser.NoChildren
	}
	math := &displayMath{open: open, end: end, closed: closed}
	math.takeLine(reader)
	return math, parser.NoChildren
}

func (displayMathParser) Continue(node ast.Node, reader text.Reader, _ parser.Context) parser.State {
	math := node.(*displayMath)
	line, _ := reader.PeekLine()
	if math.closed || len(bytes.TrimSpace(line)) == 0 {
		return parser.Close
	}
	math.closed = bytes.Contains(line, []byte(math.end))
	math.takeLine(reader)
	return parser.Continue | parser.NoChildren
}

func (m *displayMath) takeLine(reader text.Reader) {
	_, segment := reader.PeekLine()
	m.Lines().Append(segment)
	reader.AdvanceToEOL()
}

// math draws a formula in Unicode if it can be, and else as it was written.
func (w *walker) math(math *displayMath) {
	segments := math.Lines().Sliced(0, math.Lines().Len())
	var whole strings.Builder
	for _, segment := range segments {
		whole.WriteString(w.text[segment.Start:segment.Stop])
	}
	source, closed := strings.CutSuffix(strings.TrimPrefix(strings.TrimSpace(whole.String()), math.open), math.end)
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
