package page

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"workbench/transcript"
	"workbench/transcript/notebook"
)

var (
	//go:embed frame.css
	frameStyle string
	//go:embed frame.js
	frameScript string
	//go:embed chart.js
	chartScript string
)

// framePolicy lets an output use the web, as maps do, but nothing over plain HTTP, such as this machine's servers.
const framePolicy = "default-src 'unsafe-inline' 'unsafe-eval' data: blob: https:"

// IsRicher reports whether an output has a form that only a browser can draw.
func IsRicher(b *transcript.Block) bool {
	bundle, _ := b.Bundle()
	library, _ := chartIn(bundle)
	return library != "" || bundle.Data["text/html"] != nil || bundle.Data["text/latex"] != nil
}

func chartIn(bundle transcript.Bundle) (library Library, figure json.RawMessage) {
	for _, mime := range slices.Sorted(maps.Keys(bundle.Data)) {
		switch {
		case strings.HasPrefix(mime, "application/vnd.plotly."):
			return Plotly, bundle.Data[mime]
		case strings.HasPrefix(mime, "application/vnd.vega"):
			return Vega, bundle.Data[mime]
		}
	}
	return "", nil
}

// value draws an output in the richest form that it has.
func (w *writer) value(b *transcript.Block) {
	bundle, _ := b.Bundle()
	library, figure := chartIn(bundle)
	switch {
	case library != "":
		w.chart(library, figure, b)
	case bundle.Text("text/html") != "":
		w.frame(bundle.Text("text/html"), "", hasOwnLook().MatchString(bundle.Text("text/html")))
	case bundle.Text("text/markdown") != "":
		w.prose(bundle.Text("text/markdown"), jupyter)
	case bundle.Text("text/latex") != "":
		w.latex(bundle.Text("text/latex"))
	case bundle.Text("image/svg+xml") != "":
		w.picture("data:image/svg+xml;base64,"+base64.StdEncoding.EncodeToString(standalone(bundle.Text("image/svg+xml"))), b, 0)
	case b.Kind == transcript.Image:
		w.picture(notebook.DataURL(b), b, gjson.GetBytes(bundle.Metadata, gjson.Escape(b.Meta.MIME)+".width").Int())
	default:
		w.shown(b)
	}
}

// shown draws a block in the form that the screen has.
func (w *writer) shown(b *transcript.Block) {
	switch b.Kind {
	case transcript.Image:
		w.picture(notebook.DataURL(b), b, 0)
	case transcript.Display:
		w.prose(b.Text, written)
	case transcript.Error:
		w.terminal(b.Text, "traceback")
	default:
		w.terminal(b.Text, "")
	}
}

func (w *writer) picture(address string, b *transcript.Block, width int64) {
	w.printf(`<img class="picture" src="%s" alt="%s"`, html.EscapeString(address), escape(b.Headline()))
	if width > 0 {
		w.printf(` width="%d"`, width)
	}
	w.printf(">")
}

// standalone is SVG with the namespace that it needs outside HTML.
func standalone(svg string) []byte {
	const namespace = "http://www.w3.org/2000/svg"
	if !strings.Contains(svg, namespace) {
		svg = strings.Replace(svg, "<svg", `<svg xmlns="`+namespace+`"`, 1)
	}
	return []byte(svg)
}

// hasOwnLook matches HTML that was made for a white page, and may not be readable on a dark one.
var hasOwnLook = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)color\s*[:=]|background[\w-]*\s*:|<(script|svg|img|canvas|iframe)`)
})

func (w *writer) frame(content, style string, isWhite bool) {
	class := "themed"
	if isWhite {
		class = "white"
	}
	document := fmt.Sprintf(`<!doctype html><html class=%s><meta http-equiv=Content-Security-Policy content="%s"><base target=_blank><style>%s</style><script>%s</script><body>%s`,
		class, framePolicy, frameStyle+style, frameScript, content)
	w.printf(`<iframe class="%s" title="output" sandbox="allow-scripts allow-popups" srcdoc="%s"></iframe>`, class, html.EscapeString(document))
}

// chart shows the figure's picture, if it has one, until its library has drawn it.
func (w *writer) chart(library Library, figure json.RawMessage, b *transcript.Block) {
	w.needs = append(w.needs, library)
	var safe bytes.Buffer
	json.HTMLEscape(&safe, figure)
	still := &writer{}
	if b.Kind == transcript.Image {
		still.picture(notebook.DataURL(b), b, 0)
	}
	w.frame(fmt.Sprintf(`<div id=still>%s<p>Loading the chart…</p></div><div id=chart></div><script type=application/json id=figure>%s</script><script data-library=%s>%s</script>`,
		still.String(), safe.Bytes(), library, chartScript), "", true)
}
