package page

import (
	"cmp"
	_ "embed"
	"net/url"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"workbench/transcript/latex"
	"workbench/transcript/markdown"
)

//go:embed prose.css
var proseStyle string

// dialect is how markdown was meant.
type dialect int

const (
	// written is a reply or a typed note: its line breaks count, and its HTML is text.
	written dialect = iota
	// jupyter is a notebook's or a kernel's, whose HTML is meant to be drawn.
	jupyter
)

func (w *writer) prose(source string, meant dialect) {
	if markdown.TooDeep(source) {
		w.terminal(source, "")
		return
	}
	root := markdown.Parser().Parse(text.NewReader(markdown.MaskSurplusBars(source)))
	own := &proseRenderer{source: source, meant: meant, isFramed: meant == jupyter && needsFrame(root)}
	const beforeGoldmarks, goldmarks = 100, 1000
	var body strings.Builder
	_ = renderer.NewRenderer(renderer.WithNodeRenderers( // it fails only if its writer does
		util.Prioritized(own, beforeGoldmarks), util.Prioritized(html.NewRenderer(), goldmarks),
		util.Prioritized(extension.NewTableHTMLRenderer(), goldmarks), util.Prioritized(extension.NewStrikethroughHTMLRenderer(), goldmarks),
		util.Prioritized(extension.NewTaskCheckBoxHTMLRenderer(), goldmarks),
	)).Render(&body, []byte(source), root)
	prose := `<div class="prose">` + body.String() + "</div>"
	if own.isFramed {
		w.frame(prose, proseStyle, strings.Contains(source, "background"))
	} else {
		w.printf("%s", prose)
	}
}

// needsFrame reports whether markdown has HTML, or a picture from the web.
func needsFrame(root ast.Node) (needs bool) {
	_ = ast.Walk(root, func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		image, isImage := node.(*ast.Image)
		needs = needs || node.Kind() == ast.KindRawHTML || node.Kind() == ast.KindHTMLBlock || isImage && hasScheme(image.Destination, "https")
		return ast.WalkContinue, nil
	})
	return needs
}

func hasScheme(destination []byte, schemes ...string) bool {
	address, err := url.Parse(string(destination))
	return err == nil && slices.Contains(schemes, address.Scheme)
}

// latex draws an output that is one formula, or text with some in it.
func (w *writer) latex(source string) {
	formula := strings.Trim(source, "$ \n")
	if markup, ok := latex.MathML(formula, false); ok && strings.HasPrefix(strings.TrimSpace(source), "$") {
		w.printf(`<div class="prose formula">%s</div>`, markup)
		return
	}
	w.prose(source, jupyter)
}

// proseRenderer draws the nodes where goldmark would drop text, or let it reach the network.
type proseRenderer struct {
	source   string
	meant    dialect
	isFramed bool
}

func (r *proseRenderer) RegisterFuncs(kinds renderer.NodeRendererFuncRegisterer) {
	leaf := func(out util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			_, _ = out.WriteString(r.leaf(node))
		}
		return ast.WalkSkipChildren, nil
	}
	for _, kind := range []ast.NodeKind{ast.KindText, ast.KindRawHTML, ast.KindHTMLBlock, ast.KindFencedCodeBlock, ast.KindCodeBlock, markdown.MathKind()} {
		kinds.Register(kind, leaf)
	}
	kinds.Register(ast.KindAutoLink, leaf)
	kinds.Register(ast.KindImage, leaf)
	kinds.Register(ast.KindLink, func(out util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		opening, closing := r.linkMarks(node.(*ast.Link))
		if entering {
			_, _ = out.WriteString(opening)
		} else {
			_, _ = out.WriteString(closing)
		}
		return ast.WalkContinue, nil
	})
}

func (r *proseRenderer) textOf(segments *text.Segments) string {
	var joined strings.Builder
	for _, segment := range segments.Sliced(0, segments.Len()) {
		joined.WriteString(strings.Repeat(" ", segment.Padding) + r.source[segment.Start:segment.Stop])
	}
	return joined.String()
}

func (r *proseRenderer) leaf(node ast.Node) string {
	w := &writer{}
	switch n := node.(type) {
	case *ast.Text:
		return r.text(n)
	case *ast.RawHTML:
		if tag := r.textOf(n.Segments); !r.isFramed && strings.EqualFold(strings.Trim(tag, "</ >"), "br") {
			return "<br>"
		}
		return r.raw(r.textOf(n.Segments))
	case *ast.HTMLBlock:
		block := r.textOf(n.Lines())
		if n.HasClosure() {
			block += r.source[n.ClosureLine.Start:n.ClosureLine.Stop]
		}
		if r.isFramed {
			return block
		}
		return `<p class="literal">` + escape(block) + "</p>"
	case *ast.FencedCodeBlock:
		w.source(r.textOf(n.Lines()), string(n.Language([]byte(r.source))))
	case *ast.CodeBlock:
		w.source(r.textOf(n.Lines()), "")
	case *ast.AutoLink:
		return link(n.URL([]byte(r.source)), escape(string(n.Label([]byte(r.source)))))
	case *ast.Image:
		return r.image(n)
	case *markdown.InlineMath:
		written := r.source[n.Segment.Start:n.Segment.Stop]
		if markup, ok := latex.MathML(n.Formula, strings.HasPrefix(written, "$$") || strings.HasPrefix(written, `\[`)); ok {
			return markup
		}
		return "<code>" + escape(written) + "</code>"
	case *markdown.DisplayMath:
		formula, closed := n.Formula([]byte(r.source))
		if markup, ok := latex.MathML(formula, true); ok && closed {
			return markup
		}
		w.source(r.textOf(n.Lines()), "")
	}
	return w.String()
}

func (r *proseRenderer) raw(markup string) string {
	if r.isFramed {
		return markup
	}
	return escape(markup)
}

func (r *proseRenderer) text(n *ast.Text) string {
	words := r.source[n.Segment.Start:n.Segment.Stop]
	if !n.IsRaw() {
		words = markdown.Unescape(words, r.meant == jupyter)
	}
	switch {
	case n.HardLineBreak() || n.SoftLineBreak() && r.meant == written:
		return escape(words) + "<br>\n"
	case n.SoftLineBreak():
		return escape(words) + "\n"
	}
	return escape(words)
}

// image is a link unless the picture is in the text, since loading it would tell its server what a reply put in its address.
func (r *proseRenderer) image(n *ast.Image) string {
	var label string
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		if words, isText := child.(*ast.Text); isText {
			label += escape(r.source[words.Segment.Start:words.Segment.Stop])
		}
	}
	address := string(n.Destination)
	if strings.HasPrefix(address, "data:image/") || r.isFramed && hasScheme(n.Destination, "https") {
		return `<img src="` + escape(address) + `" alt="` + label + `">`
	}
	return link(n.Destination, cmp.Or(label, escape(address)))
}

func link(destination []byte, label string) string {
	return linkStart(destination) + label + "</a>"
}

// linkStart leads somewhere only for the kinds of address that are safe to click.
func linkStart(destination []byte) string {
	if hasScheme(destination, "https", "http", "mailto") {
		return `<a target="_blank" rel="noreferrer" href="` + escape(string(destination)) + `">`
	}
	return `<a title="` + escape(string(destination)) + `">`
}

func (r *proseRenderer) linkMarks(n *ast.Link) (opening, closing string) {
	if markdown.IsIndex(r.source, n.Pos(), string(n.Destination)) {
		return "[", "](" + escape(string(n.Destination)) + ")"
	}
	return linkStart(n.Destination), "</a>"
}
