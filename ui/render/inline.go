package render

import (
	"net/url"
	"strings"

	"github.com/gdamore/tcell/v2"
	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"workbench/transcript/markdown"
)

// lineBreak stands among a paragraph's spans where a line must end.
var lineBreak = Span{Text: "\n"}

func (w *walker) inlines(parent ast.Node, style tcell.Style) Line {
	return w.appendInlines(nil, parent, Span{Style: style})
}

// appendInlines adds the children of a node, each in the look of its parent and more.
func (w *walker) appendInlines(line Line, parent ast.Node, look Span) Line {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		inner := look
		switch n := node.(type) {
		case *ast.Text:
			line = w.appendText(line, n.Segment, look, n.IsRaw())
			if end := n.Segment.Stop; n.HardLineBreak() && !w.isValue && strings.HasPrefix(w.text[end:], `\`) { // as in a long command
				line = w.appendText(line, text.NewSegment(end, end+1), look, true)
			}
			// Models and notes mean the line breaks that they write.
			if n.SoftLineBreak() || n.HardLineBreak() {
				line = append(line, lineBreak)
			}
		case *ast.String:
			inner.Text = string(n.Value)
			line = append(line, inner)
		case *ast.RawHTML:
			for _, segment := range n.Segments.Sliced(0, n.Segments.Len()) {
				if tag := strings.Trim(w.text[segment.Start:segment.Stop], "</ >"); strings.EqualFold(tag, "br") && !w.standsAsAWord(n, segment) {
					line = append(line, lineBreak)
				} else {
					line = w.appendText(line, segment, look, true)
				}
			}
		case *ast.AutoLink:
			inner = w.linked(look, string(n.URL(w.source)))
			inner.Text = string(n.Label(w.source))
			if at := strings.Index(w.text[max(n.Pos(), 0):], inner.Text); at >= 0 {
				inner.From = w.base + max(n.Pos(), 0) + at
				inner.To = inner.From + len(inner.Text)
			}
			line = append(line, inner)
		case *ast.Link:
			line = w.appendLink(line, n, string(n.Destination), string(n.Title), look)
		case *ast.Image:
			line = w.appendLink(line, n, string(n.Destination), string(n.Title), look)
		case *markdown.InlineMath:
			line = w.appendMath(line, n, look)
		case *gfm.TaskCheckBox:
			if list, ok := n.Parent().Parent().Parent().(*ast.List); ok && list.IsOrdered() {
				line = append(line, w.checkbox(n))
			}
		case *ast.CodeSpan:
			color, _, _ := w.renderer.Theme.Type.Decompose()
			if w.style == tcell.StyleDefault {
				inner.Style = look.Style.Foreground(color)
			}
			line = w.appendInlines(line, n, inner)
		case *ast.Emphasis:
			inner.Style = look.Style.Italic(true)
			if n.Level > 1 {
				inner.Style = look.Style.Bold(true)
			}
			line = w.appendInlines(line, n, inner)
		case *gfm.Strikethrough:
			inner.Style = look.Style.StrikeThrough(true)
			line = w.appendInlines(line, n, inner)
		}
	}
	return line
}

func (w *walker) appendText(line Line, segment text.Segment, span Span, raw bool) Line {
	span.Text = w.text[segment.Start:segment.Stop]
	span.From = w.base + segment.Start
	span.To = w.base + segment.Stop
	if !raw && strings.ContainsAny(span.Text, `\&`) {
		span.Text = markdown.Unescape(span.Text, w.isValue)
	}
	if strings.ContainsAny(span.Text, "\t\r\n") {
		span.Text = strings.NewReplacer("\t", " ", "\r", "", "\n", " ").Replace(span.Text)
	}
	if span.Text == "" {
		return line
	}
	return append(line, span)
}

// appendLink shows where a link goes as well, since not every terminal can, and a label may mislead.
func (w *walker) appendLink(line Line, node ast.Node, destination, title string, look Span) Line {
	target := strings.Join(strings.Fields(destination+" "+title), " ")
	if markdown.IsIndex(w.text, node.Pos(), destination) && node.Kind() == ast.KindLink {
		line = w.appendInlines(append(line, Styled("[", look.Style)), node, look)
		return append(line, Styled("]("+target+")", look.Style))
	}
	start := len(line)
	line = w.appendInlines(line, node, w.linked(look, destination))
	if line[start:].String() != target && target != "" {
		line = append(line, Styled(" ("+target+")", w.renderer.Theme.Muted))
	}
	return line
}

// standsAsAWord reports whether prose speaks of a tag, rather than uses it.
func (w *walker) standsAsAWord(tag ast.Node, at text.Segment) bool {
	return tag.Parent().Kind() != gfm.KindTableCell && strings.HasSuffix(w.text[:at.Start], " ") && strings.HasPrefix(w.text[at.Stop:], " ")
}

// linked makes a span a hyperlink, for the kinds of address that are safe to click.
func (w *walker) linked(look Span, destination string) Span {
	color, _, _ := w.renderer.Theme.Link.Decompose()
	look.Style = look.Style.Foreground(color).Underline(true)
	address, err := url.Parse(destination)
	if err != nil || address.Scheme != "https" && address.Scheme != "http" && address.Scheme != "mailto" {
		return look
	}
	// It goes inside an escape sequence, through terminfo, where $< has a meaning too.
	if link := address.String(); !strings.ContainsFunc(link, func(r rune) bool { return r <= ' ' || r > '~' || r == '<' }) {
		look.Link, look.Style = link, look.Style.Url(link)
	}
	return look
}

// wrapWords breaks spans into lines: after spaces and wide characters, and inside a word too long for one.
func wrapWords(spans Line, width int) []Line {
	type place struct{ span, at int }
	var lines []Line
	var start, wordStart, wordsEnd place
	cut := func(end, next place) {
		var line Line
		for i := start.span; i <= end.span && i < len(spans); i++ {
			from, to := 0, len(spans[i].Text)
			if i == start.span {
				from = start.at
			}
			if i == end.span {
				to = end.at
			}
			if from < to {
				line = append(line, spans[i].slice(from, to))
			}
		}
		lines = append(lines, line)
		start = next
		wordStart = next
	}
	column, wordWidth := 0, 0
	for i, span := range spans {
		if span == lineBreak {
			cut(place{i, 0}, place{i + 1, 0})
			column, wordWidth = 0, 0
			continue
		}
		for at := 0; at < len(span.Text); {
			size, cells := Next(span.Text[at:])
			here, after := place{i, at}, place{i, at + size}
			at += size
			isSpace := span.Text[here.at] == ' '
			if column+cells > width && column > 0 {
				switch {
				case isSpace:
					cut(here, after)
					column, wordWidth = 0, 0
					continue
				case wordStart != start && cells < 2:
					cut(wordsEnd, wordStart)
				default:
					cut(here, here)
					wordWidth = 0
				}
				column = wordWidth
			}
			column, wordWidth = column+cells, wordWidth+cells
			if isSpace {
				wordsEnd = here
				wordStart = after
				wordWidth = 0
			} else if cells == 2 {
				wordsEnd = after
				wordStart = after
				wordWidth = 0
			}
		}
	}
	if column > 0 || len(lines) == 0 && len(spans) > 0 {
		cut(place{len(spans), 0}, place{})
	}
	return lines
}
