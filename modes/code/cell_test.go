package code

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "workbench/cmd/testkit/seeded"
	"workbench/kernel"
	"workbench/transcript"
)

func bundle(pairs ...string) kernel.Bundle {
	b := kernel.Bundle{}
	for i := 0; i < len(pairs); i += 2 {
		b[pairs[i]], _ = json.Marshal(pairs[i+1])
	}
	return b
}

func printed(name, text string) kernel.Output {
	return kernel.Output{Type: kernel.Stream, Name: name, Text: text}
}

func displayed(kind kernel.OutputType, id string, pairs ...string) kernel.Output {
	o := kernel.Output{Type: kind, Data: bundle(pairs...)}
	o.Transient.DisplayID = id
	return o
}

func addCell(s *cells, log *transcript.Log) *cell {
	return s.newCell(transcript.Scope{Log: log, Parent: log.Add(transcript.Block{Kind: transcript.Code})})
}

// blocksOf lists what stands under a cell as "KIND STREAM: TEXT".
func blocksOf(c *cell) (found []string) {
	for _, b := range c.out.Log.Snapshot().Group(c.out.Parent)[1:] {
		found = append(found, fmt.Sprintf("%s %s: %s", b.Kind, b.Meta.Stream, strings.TrimSuffix(b.Content(), "\n")))
	}
	return found
}

func show(outputs ...kernel.Output) []string {
	c := addCell(new(cells), transcript.NewLog())
	for _, o := range outputs {
		c.show(o)
	}
	c.end()
	return blocksOf(c)
}

func TestOutputsKeepTheirOrder(t *testing.T) {
	assert.Equal(t,
		[]string{"output stdout: ab", "output stderr: c", "display display: *d*", "output stdout: e", "output result: 1.50 0x10", "error : Oops: f"},
		show(
			printed("stdout", "a"), printed("stdout", "b\n"), printed("stderr", "c\n"),
			displayed(kernel.Display, "", plainText, "d", "text/markdown", "*d*"), printed("stdout", "e"),
			displayed(kernel.Result, "", plainText, "1.50\x1b]52;c;aGk=\a 0x10"),
			kernel.Output{Type: kernel.Error, Exception: kernel.Exception{Class: "Oops", Message: "f"}},
		))
}

func TestClearWaitsForTheNextOutput(t *testing.T) {
	wait := kernel.Output{Type: kernel.Clear, Wait: true}
	assert.Equal(t, []string{"output stdout: two"}, show(printed("stdout", "one"), wait, printed("stdout", "two"), wait))
	assert.Empty(t, show(printed("stdout", "one"), displayed(kernel.Display, "", plainText, "1"), kernel.Output{Type: kernel.Clear}))
}

func TestALaterCellUpdatesADisplay(t *testing.T) {
	s, log := new(cells), transcript.NewLog()
	first, second := addCell(s, log), addCell(s, log)
	first.show(displayed(kernel.Display, "bar", plainText, "0%"))
	first.show(printed("stdout", "below"))
	first.end()
	second.show(displayed(kernel.Update, "bar", plainText, "50%"))
	assert.Equal(t, []string{"output display: 50%", "output stdout: below"}, blocksOf(first))
	second.show(displayed(kernel.Update, "bar", "text/markdown", "**done**"))
	assert.Equal(t, []string{"output stdout: below", "display display: **done**"}, blocksOf(first))
	assert.Empty(t, blocksOf(second))
}

func TestAFloodOfOutputsIsBounded(t *testing.T) {
	var turns, displays []kernel.Output
	for range 3000 {
		turns = append(turns, printed("stdout", "out\n"), printed("stderr", "err\n"))
		displays = append(displays, displayed(kernel.Display, "", plainText, "1"))
	}
	shown := show(turns...)
	assert.Len(t, shown, maxStreamTurns+1)
	assert.Equal(t, 3000, strings.Count(strings.Join(shown, "\n")+"\n", "err\n"))

	last := []kernel.Output{printed("stdout", "last line"), displayed(kernel.Result, "", plainText, "42")}
	shown = show(slices.Concat(displays, last, displays)...)
	require.Len(t, shown, firstBlocks+1+latestBlocks)
	assert.Equal(t, []string{"output cut: " + cutMark, "output stdout: last line", "output result: 42"}, shown[firstBlocks:][:3])
	assert.Empty(t, show(append(displays, kernel.Output{Type: kernel.Clear})...))

	huge := show(displayed(kernel.Result, "", plainText, strings.Repeat("é\n", 2<<20)))[0]
	assert.Less(t, len(huge), 4<<20)
	assert.True(t, strings.Contains(huge, " cut …]"))
}

func TestNoBlockIsLeftRunning(t *testing.T) {
	outputs := []kernel.Output{
		printed("stdout", "a\n"), printed("stderr", "\rb"), {Type: kernel.Clear}, {Type: kernel.Clear, Wait: true}, {Type: kernel.Error},
		displayed(kernel.Display, "x", plainText, "1"), displayed(kernel.Update, "x", plainText, "2"), displayed(kernel.Update, "x", "text/markdown", "3"),
	}
	rapid.Check(t, func(t *rapid.T) {
		s, log := new(cells), transcript.NewLog()
		both := []*cell{addCell(s, log), addCell(s, log)}
		log.HideExchange(both[0].out.Parent, true)
		both[0].end()
		for range rapid.IntRange(0, 30).Draw(t, "count") {
			both[rapid.IntRange(0, 1).Draw(t, "cell")].show(rapid.SampledFrom(outputs).Draw(t, "output"))
		}
		both[1].end()
		s.close()
		require.Empty(t, log.Unfinished())
		for _, b := range log.Snapshot().Group(both[0].out.Parent) {
			require.True(t, b.Withheld)
		}
	})
}

func TestTheFormThatReadsBest(t *testing.T) {
	picture := base64.StdEncoding.EncodeToString([]byte("pixels"))
	for want, b := range map[string]kernel.Bundle{
		"image <Figure>":         bundle(plainText, "<Figure>", "image/png", picture+"\n"),
		"output broken":          bundle(plainText, "broken", "image/png", "not base64!"),
		"display Hello\n\nthere": bundle(plainText, "<IPython.core.display.HTML object>", "text/html", "<style>p{}</style><p>Hello</p><p>there</p>"),
		"display $x^2$":          bundle(plainText, "<IPython.core.display.Math object>", "text/latex", "$x^2$"),
		"output f(x)":            bundle(plainText, "f(x)", "text/latex", `$\weird x$`),
		"output An output of type application/pdf, which a terminal cannot show. /save NAME.ipynb keeps it.": bundle("application/pdf", "JVBE"),
		"output An output of type text/html, which a terminal cannot show: /view shows it in a browser.":     bundle("text/html", "<script>draw()</script>"),
		"output x²":      bundle(plainText, "x**2", "text/latex", "$x^2$"),
		"output [1] 1 2": bundle(plainText, "[1] 1 2", "text/markdown", "1. 1\n2. 2", "text/html", "<ol></ol>", "text/latex", "1 2"),
		"output a\nb":    {plainText: json.RawMessage(`["a\n", "b"]`)},
	} {
		block, ok := Rich(b)
		assert.True(t, ok)
		assert.Equal(t, want, fmt.Sprint(block.Kind, " ", block.Text))
	}
}
