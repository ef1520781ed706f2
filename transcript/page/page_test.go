package page

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "workbench/cmd/testkit/seeded"
	"workbench/transcript"
)

func parsed(t require.TestingT, blocks ...*transcript.Block) *goquery.Selection {
	document, err := goquery.NewDocumentFromReader(strings.NewReader(Render(blocks).HTML))
	require.NoError(t, err)
	return document.Find("body")
}

func output(mime, text string) *transcript.Block {
	b := &transcript.Block{Kind: transcript.Output, Text: "plain", Depth: 1}
	quoted, _ := json.Marshal(text)
	b.KeepBundle(transcript.Bundle{Data: map[string]json.RawMessage{mime: quoted}})
	return b
}

func TestNoTextCanRunOrLoadAnythingInThePage(t *testing.T) {
	word := rapid.SampledFrom([]string{
		"<script>x</script>", "<img src=x onerror=x>", `" onload="x`, "</pre></section>", "</iframe>", "[a](javascript:x)", "<javascript:x>", "![a](https://a.example/b)",
		"$", `\text{<script>}`, "```", "`", "|", "\n", "\n\n", " ", "\x1b[31m", "\x1b[",
	})
	kind := rapid.SampledFrom([]transcript.Kind{
		transcript.Code, transcript.Shell, transcript.Prompt, transcript.Note, transcript.Output, transcript.Error, transcript.Display,
		transcript.Image, transcript.Attachment, transcript.Thinking, transcript.Reply, transcript.ToolCall,
	})
	mime := rapid.SampledFrom([]string{"text/html", "text/markdown", "text/latex", "image/svg+xml", "application/vnd.plotly.v1+json"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(word).Draw(t, "text"), "")
		own := &transcript.Block{Kind: kind.Draw(t, "kind"), Text: text, Meta: transcript.Meta{Name: text, Title: text, MIME: text}}
		for _, b := range []*transcript.Block{own, output(mime.Draw(t, "mime"), text)} {
			body := parsed(t, b)
			require.Equal(t, 1, body.Children().Length())
			require.Zero(t, body.Find(`script, [onerror], [onload], [href^=javascript], img:not([src^="data:"]), iframe:not([sandbox="allow-scripts allow-popups"])`).Length())
		}
	})
}

func TestAReplyKeepsItsWordsAndDrawsItsMaths(t *testing.T) {
	for source, want := range map[string]string{
		"a List<int> for $5 and $6": "a List<int> for $5 and $6", `\d+\.\d+ in f[i](x)`: `\d+\.\d+ in f[i](x)`,
		"<div>\nblock</div>": "<div>\nblock</div>", `$\unknown{x}$`: `$\unknown{x}$`, `$\alpha$ **b**`: "α b",
		"$\\begin{align}\na &= 2\n\\end{align}$": "a=2", "\\begin{align}\na &= 1\n\\end{align}": "a=1",
	} {
		assert.Equal(t, want, strings.TrimSpace(parsed(t, &transcript.Block{Kind: transcript.Reply, Text: source}).Text()))
	}
}

func TestOnlyTheKernelsOutputsGetAFrame(t *testing.T) {
	call := &transcript.Block{Kind: transcript.ToolCall, Text: `{"code":"x"}`, Meta: transcript.Meta{Name: "run_code"}}
	assert.Zero(t, parsed(t, call, output("text/html", "<b>x</b>")).Find("iframe").Length())
	call.Meta.Ran = "x"
	assert.Equal(t, 1, parsed(t, call, output("text/html", "<b>x</b>")).Find(".cell iframe").Length())
}

func TestALibraryIsInTheFileOnceAndOnlyIfItIsNeeded(t *testing.T) {
	chart := output("application/vnd.plotly.v1+json", "")
	file := string(Document("t", []transcript.Group{{{Kind: transcript.Code}, chart, chart}}, func(library Library) string { return "</script>source of " + string(library) }))
	assert.Equal(t, 1, strings.Count(file, "source of"))
	assert.Contains(t, file, `\u003c/script\u003esource of plotly`)
}
