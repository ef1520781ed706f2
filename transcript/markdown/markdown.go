// Package markdown parses replies, notes and outputs, for the screen and for the page.
package markdown

import (
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/util"
)

const (
	// Markdown nested deeper than maxNesting shows as it was written: parsing it takes quadratic time.
	maxNesting = 200
	// So does markdown with more than maxMarks in a paragraph, each of which may open a span.
	maxMarks = 10_000
)

// Parser reads GitHub's markdown, with maths. Hand it what MaskSurplusBars returns.
var Parser = sync.OnceValue(func() parser.Parser {
	const beforeGoldmarks = 450
	return goldmark.New(
		goldmark.WithExtensions(extension.Linkify, extension.Table, extension.TaskList),
		goldmark.WithParserOptions(
			parser.WithBlockParsers(util.Prioritized(displayMathParser{}, beforeGoldmarks)),
			parser.WithInlineParsers(util.Prioritized(inlineMathParser{}, beforeGoldmarks), util.Prioritized(emphasisParser{}, beforeGoldmarks)),
		),
	).Parser()
})

// TooDeep reports whether markdown is to be shown as it was written.
func TooDeep(source string) bool {
	marks := 0
	for line := range strings.Lines(source) {
		if strings.TrimSpace(line) == "" {
			marks = 0
		}
		for _, mark := range []string{"*", "_", "[", "<", "`"} {
			marks += strings.Count(line, mark)
		}
		if marks > maxMarks {
			return true
		}
		margin := line[:len(line)-len(strings.TrimLeft(line, "> -*+"))]
		if len(margin) > maxNesting && strings.Count(margin, ">")+strings.Count(margin, "- ")+strings.Count(margin, "* ")+strings.Count(margin, "+ ") > maxNesting {
			return true
		}
	}
	return false
}
