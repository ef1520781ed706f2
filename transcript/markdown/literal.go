package markdown

// Replies are full of code that is not marked as code, and that CommonMark would take for markup.
// Here it stays text: a stray asterisk does less harm than a wrong formula or file name.

import (
	"bytes"
	"html"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

func isAlphanumeric(r rune) bool {
	return r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

var dunder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^__[A-Za-z]\w*__`) })

// emphasisParser reads *, _ and ~~ only where they stand around words, as a writer puts them.
type emphasisParser struct{}

func (emphasisParser) Trigger() []byte { return []byte("*_~") }

func (emphasisParser) Parse(_ ast.Node, block text.Reader, context parser.Context) ast.Node {
	before := block.PrecendingCharacter()
	line, segment := block.PeekLine()
	if name := dunder().Find(line); name != nil {
		block.Advance(len(name))
		return ast.NewTextSegment(segment.WithStop(segment.Start + len(name)))
	}
	marks := parser.ScanDelimiter(line, before, 1, markup(line[0]))
	after := ' '
	if marks.OriginalLength < len(line) {
		after = rune(line[marks.OriginalLength])
	}
	isSingle := marks.OriginalLength == 1
	followsSpace := unicode.IsSpace(before) || before > unicode.MaxASCII || strings.ContainsRune(`([*_~|>"'`, before)
	isWholeArgument := strings.ContainsRune(")],;", after) || marks.Char == '*' && after == '/' || isSingle && after == '.'
	word := wordBefore(block.Source(), segment.Start)
	isInCall := before == '(' && len(word) > 1 && isAlphanumeric(rune(word[len(word)-2]))
	endsPattern := marks.Char == '*' && strings.ContainsRune("/(", before) && (isSingle || after == '/') ||
		isSingle && bytes.Contains(word, []byte(".*"))
	isQuoted := before == after && strings.ContainsRune(`"'`, before)
	isMark := !isQuoted && (marks.Char != '~' || marks.OriginalLength == 2)
	marks.CanOpen = marks.CanOpen && isMark && followsSpace && !isWholeArgument && !isInCall
	marks.CanClose = marks.CanClose && isMark && !isAlphanumeric(after) && !endsPattern && after != '('
	marks.Segment = segment.WithStop(segment.Start + marks.OriginalLength)
	block.Advance(marks.OriginalLength)
	if !marks.CanOpen && !marks.CanClose {
		return ast.NewTextSegment(marks.Segment)
	}
	context.PushDelimiter(marks)
	return marks
}

func wordBefore(source []byte, at int) []byte {
	const longest = 80
	near := source[max(at-longest, 0):at]
	return near[bytes.LastIndexAny(near, " \n")+1:]
}

// markup is the character of a parser.Delimiter.
type markup byte

func (m markup) IsDelimiter(b byte) bool { return b == byte(m) }

func (markup) CanOpenCloser(opener, closer *parser.Delimiter) bool {
	const boldAndItalic = 3
	isPair := opener.OriginalLength == closer.OriginalLength || max(opener.OriginalLength, closer.OriginalLength) >= boldAndItalic
	return opener.Char == closer.Char && isPair
}

func (m markup) OnMatch(consumes int) ast.Node {
	if m == '~' {
		return gfm.NewStrikethrough()
	}
	return ast.NewEmphasis(consumes)
}

var escapeOrEntity = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\[[:punct:]]|&#?\w+;`) })

// Unescape reads backslashes and entities in one pass, so that \&amp; is not read twice. Outside a
// kernel's markdown, a backslash stays unless it guards markup: \\host and \d+\.\d+ mean theirs.
func Unescape(source string, strict bool) string {
	var out strings.Builder
	done := 0
	for _, at := range escapeOrEntity().FindAllStringIndex(source, -1) {
		match, lineStart := source[at[0]:at[1]], source[:at[0]]
		out.WriteString(source[done:at[0]])
		done = at[1]
		guardsBlock := len(lineStart) < 10 && strings.Trim(lineStart, "0123456789") == "" && strings.ContainsAny(match, ".)-+=")
		switch {
		case match[0] == '&':
			if entity := html.UnescapeString(match); !strings.HasSuffix(entity, ";") { // or only its start is one
				match = entity
			}
		case strict || guardsBlock || strings.ContainsAny(match[1:], "`*_[]<>|~&$#"):
			match = match[1:]
		}
		out.WriteString(match)
	}
	return out.String() + source[done:]
}

var tableRule = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\s>]*\|?(\s*:?-+:?\s*\|)+(\s*:?-+:?)?\s*$`) })

// MaskSurplusBars is the source as the parser is to see it. A table drops the cells that a row has
// too many of, so the bars that make them are hidden: first those in code, and then the last ones.
// Nothing moves, and text is drawn from the real source.
func MaskSurplusBars(source string) []byte {
	masked := []byte(source)
	var previous []byte
	most := -1
	for line := range bytes.Lines(masked) {
		switch {
		case len(bytes.Trim(line, "> \t\r\n")) == 0:
			most = -1
		case most >= 0:
			maskBars(line, most, true)
		case bytes.IndexByte(line, '|') >= 0 && tableRule().Match(line):
			most = len(innerBars(line))
			maskBars(previous, most, false)
		}
		previous = line
	}
	return masked
}

func maskBars(row []byte, most int, evenOutsideCode bool) {
	const mask = '/'
	bars := innerBars(row)
	if len(bars) <= most {
		return
	}
	for at := 0; at < len(row); at++ {
		fence := row[at : len(row)-len(bytes.TrimLeft(row[at:], "`"))]
		if len(fence) == 0 {
			continue
		}
		at += len(fence)
		if code, _, closed := bytes.Cut(row[at:], fence); closed {
			for i := range code {
				if code[i] == '|' && row[at+i-1] != '\\' {
					code[i] = mask
				}
			}
			at += len(code) + len(fence) - 1
		}
	}
	bars = innerBars(row)
	if evenOutsideCode && len(bars) > most {
		for _, at := range bars[most:] {
			row[at] = mask
		}
	}
}

// innerBars finds the bars that stand between a row's cells.
func innerBars(row []byte) (bars []int) {
	first := len(row) - len(bytes.TrimLeft(row, "> \t"))
	last := len(bytes.TrimRight(row, " \t\r\n")) - 1
	for at := first + 1; at < last; at++ {
		if row[at] == '|' && row[at-1] != '\\' {
			bars = append(bars, at)
		}
	}
	return bars
}

// IsIndex reports whether what parses as a link, at an offset, is code such as table[i](x).
func IsIndex(source string, at int, destination string) bool {
	return at > 0 && (isAlphanumeric(rune(source[at-1])) || source[at-1] == ']') && !strings.Contains(destination, "://")
}
