package window

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"workbench/transcript"
)

func TestARequestBuiltOnEarlierOnesIsThatOfANewWindow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		log, w, spec := transcript.NewLog(), knowing(), roomy()
		running := transcript.Outcome{State: transcript.Running}
		anyBlock := func(t *rapid.T) *transcript.Block {
			if len(log.Snapshot().Blocks) == 0 {
				t.Skip("there is none")
			}
			return rapid.SampledFrom(log.Snapshot().Blocks).Draw(t, "block")
		}
		count := 0
		text := func() string {
			count++
			return fmt.Sprint("text ", count, strings.Repeat(" word", count%2*100))
		}
		step := func(result transcript.Block) {
			if log.Snapshot().Index(spec.Turn) >= 0 {
				stamp := w.Build(log, spec).Stamp(spec.Model.ID, count+1)
				stamp.Replay = []byte(`"signature"`)
				result.Parent = log.Add(transcript.Block{Kind: transcript.ToolCall, Parent: spec.Turn, Text: "{}", Meta: stamp})
				result.Kind, result.Text = transcript.Result, text()
				log.Add(result)
			}
		}
		summarise := func(plan *Compaction) {
			if plan != nil {
				plan.Block.Text = text()
				log.Add(plan.Block)
			}
		}
		var earlier Request
		var earlierText string
		t.Repeat(map[string]func(*rapid.T){
			"command": func(*rapid.T) { command(log, text(), text()) },
			"cell":    func(*rapid.T) { log.Add(transcript.Block{Kind: transcript.Code, Text: text(), Outcome: running}) },
			"finish":  func(t *rapid.T) { log.Finish(anyBlock(t).Root, transcript.Outcome{}) },
			"prompt": func(t *rapid.T) {
				log.Finish(spec.Turn, transcript.Outcome{})
				spec.Turn = log.Add(transcript.Block{Kind: transcript.Prompt, Text: text(), Outcome: running, Private: rapid.Bool().Draw(t, "private")})
				Annotate(log, log.Snapshot(), spec.Turn, Notes{Git: fmt.Sprint(count / 4), Variables: fmt.Sprint(count / 3)})
				spec.Began = log.Snapshot()
			},
			"step":      func(*rapid.T) { step(transcript.Block{}) },
			"copy":      func(t *rapid.T) { step(transcript.Block{Meta: CopyOf(anyBlock(t), transcript.Meta{})}) },
			"hide":      func(t *rapid.T) { log.Hide(anyBlock(t).ID, rapid.Bool().Draw(t, "on")) },
			"edit":      func(t *rapid.T) { log.Edit(anyBlock(t).ID, text()) },
			"rewind":    func(t *rapid.T) { log.Rewind(anyBlock(t).Root) },
			"clear":     func(*rapid.T) { w.ClearResults(log, spec, 0, 1) },
			"summarise": func(*rapid.T) { summarise(w.CompactHistory(log, spec, Keep{Tokens: 20})) },
			"": func(t *rapid.T) {
				next := spec
				next.Turn, next.Began = 0, nil
				for _, spec := range rapid.SampledFrom([][]Spec{{spec}, {next}, {spec, next}, {next, spec}}).Draw(t, "specs") {
					request := w.Build(log, spec)
					require.Equal(t, knowing().Build(log, spec), request)
					require.Equal(t, knowing().Measure(log, spec), w.Measure(log, spec))
					if earlierText != "" {
						require.Equal(t, earlierText, fmt.Sprint(earlier), "a request changed after it was made")
					}
					earlier, earlierText = request, fmt.Sprint(request)
				}
			},
		})
	})
}

func TestANoteGoesOnceAndVariablesGoWithTheirCells(t *testing.T) {
	log, w := transcript.NewLog(), knowing()
	cell := log.Add(transcript.Block{Kind: transcript.Code, Text: "load()"})
	ask := func(notes Notes) {
		prompt := log.Add(transcript.Block{Kind: transcript.Prompt, Text: "hi"})
		Annotate(log, log.Snapshot(), prompt, notes)
	}
	ask(Notes{Git: "on main", Variables: "payroll: list 3"})
	first := sent(w, log)
	ask(Notes{Git: "on main", Variables: "payroll: list 4"})
	assert.Equal(t, first+"\n[kernel variables: payroll: list 4]\nhi", sent(w, log))
	assert.Contains(t, first, "[git: on main]")

	log.HideExchange(cell, true)
	assert.NotContains(t, sent(w, log), "payroll")
}
