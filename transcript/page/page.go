// Package page writes a transcript as HTML, for /save and for the live page. Text is always escaped.
// What a kernel made as HTML runs in a sandboxed frame, which cannot read the page.
package page

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"html"
	"slices"
	"strings"

	"workbench/transcript"
)

var (
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
	//go:embed live.js
	liveScript string
)

// pagePolicy binds the frames too, which may add to it but not loosen it.
const pagePolicy = "img-src data: blob: https:; frame-src data: blob: https:; object-src 'none'; form-action 'none'"

// Library is a program that draws charts in a browser.
type Library string

// The libraries that a page may need.
const (
	Plotly Library = "plotly"
	Vega   Library = "vega"
)

// Piece is the HTML of one of Parts.
type Piece struct {
	// Key changes when the HTML does.
	Key, HTML string
	Needs     []Library
}

// Anchor names a piece's place in the page, by the first of its blocks.
func Anchor(id transcript.ID) string { return fmt.Sprintf("block-%d", id) }

// Parts splits an exchange into what is drawn by itself: its input, and each thing under that.
func Parts(group transcript.Group) []transcript.Group {
	if group.Head().Kind == transcript.Note {
		return []transcript.Group{group}
	}
	return slices.AppendSeq([]transcript.Group{group[:1]}, group.Children())
}

// Document is one file with all of some portable exchanges. source returns a library's JavaScript,
// or nothing, and then the browser fetches it from its makers.
func Document(title string, groups []transcript.Group, source func(Library) string) []byte {
	var pieces []Piece
	var needs []Library
	for _, group := range groups {
		for _, part := range Parts(group) {
			piece := Render(part)
			pieces = append(pieces, piece)
			needs = append(needs, piece.Needs...)
		}
	}
	var libraries strings.Builder
	for _, library := range slices.Compact(slices.Sorted(slices.Values(needs))) {
		quoted, _ := json.Marshal(source(library)) // text always encodes, and with no < left in it
		fmt.Fprintf(&libraries, `<script type="application/json" id="library-%s">%s</script>`, library, quoted)
	}
	return whole(title, libraries.String(), pieces, "")
}

// Live is a page that asks its server for changes after this version, and for libraries.
func Live(title string, pieces []Piece, version string) []byte {
	return whole(title, "", pieces, `<script data-version="`+html.EscapeString(version)+`">`+liveScript+"</script>")
}

func whole(title, head string, pieces []Piece, tail string) []byte {
	// A frame can read its page's base address, which must not be the one with the secret in it.
	out := fmt.Appendf(nil, `<!doctype html>
<html><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer"><meta http-equiv="Content-Security-Policy" content="%s">
<base href="about:blank"><link rel="icon" href="data:,"><title>%s</title>
<style>%s</style>%s<script>%s</script></head>
<body><header><span>%[2]s</span><span id="state"></span></header><main>`, pagePolicy, escape(title), pageStyle+proseStyle, head, pageScript)
	for _, piece := range pieces {
		out = append(out, piece.HTML...)
	}
	return append(out, "</main>"+tail+"</body></html>\n"...)
}

// escape makes text of anything, in an element or an attribute.
func escape(text string) string {
	return html.EscapeString(transcript.Inert(strings.ReplaceAll(text, "\r\n", "\n")))
}
