// Package lending runs the calls of an agent that is not the session's model. They pass the same gate,
// and the agent gets only what the model would.
package lending

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"workbench/app/slash"
	"workbench/kernel"
	"workbench/modes/prompt"
	"workbench/modes/prompt/llm"
	"workbench/modes/prompt/tools"
	"workbench/modes/prompt/window"
	"workbench/transcript"
)

const (
	// assumedWindow sets the limits of an output, since the caller's model is not known.
	assumedWindow = 200_000
	// transcriptTokens keeps read_transcript under the most that Claude Code takes from a tool.
	transcriptTokens = 20_000
)

// Options is what a Lender needs.
type Options struct {
	Host   slash.Host
	Gate   prompt.Gate
	Tools  prompt.Tools
	Window *window.Window
	// MaxLines is the most lines of one output.
	MaxLines int
	// Variables lists the kernel's variables, hidden ones too.
	Variables func(context.Context) ([]kernel.Variable, error)
}

// Lender runs the calls in one session.
type Lender struct{ opts Options }

// New returns a Lender.
func New(opts Options) *Lender { return &Lender{opts} }

// Call is one call of another agent's.
type Call struct {
	// Caller is the agent's name for itself.
	Caller    string          `json:"caller"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

// Result is what the caller gets.
type Result struct {
	Text   string  `json:"text"`
	Images []Image `json:"images,omitempty"`
	Failed bool    `json:"failed,omitempty"`
}

// Image is a picture of a size that models take.
type Image struct {
	MIME string `json:"mime"`
	Data []byte `json:"data"`
}

// Name is the caller's name as one plain word, since the user and the model both read it.
func (c Call) Name() string {
	word := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '.' || r == '_' {
			return r
		}
		return '-'
	}, fmt.Sprintf("%.40s", c.Caller))
	return cmp.Or(strings.Trim(word, "-"), "unnamed")
}

// Title stands for the call in the transcript.
func (c Call) Title() string { return fmt.Sprintf("%s, another agent, calls %s", c.Name(), c.Tool) }

// Run records a call as an exchange of its own, and takes it through the gate. The caller holds the prompt queue.
func (l *Lender) Run(ctx context.Context, call Call, private bool) Result {
	log := l.opts.Host.Log()
	look := &look{Lender: l, spec: window.Spec{
		Model: llm.Model{Facts: llm.Facts{Window: assumedWindow}}, Budget: transcriptTokens,
		Dir: l.opts.Host.Dir(), MaxLines: l.opts.MaxLines,
	}}
	table := append(l.modelsTools(), look.tools()...)
	at := slices.IndexFunc(table, func(tool tools.Tool) bool { return tool.Name == call.Tool })
	if at < 0 {
		return Result{Text: fmt.Sprintf("This session has no tool named %q.", call.Tool), Failed: true}
	}

	running := transcript.Outcome{State: transcript.Running}
	exchange := log.Add(transcript.Block{
		Kind: transcript.Prompt, Text: call.Title(), Private: private, Outcome: running,
		Meta: transcript.Meta{Author: call.Name(), Dir: look.spec.Dir, Stock: true},
	})
	look.spec.Turn = exchange
	id := log.Add(transcript.Block{
		Parent: exchange, Kind: transcript.ToolCall, Text: cmp.Or(string(call.Arguments), "{}"), Outcome: running,
		Meta: transcript.Meta{Author: call.Name(), Name: call.Tool, CallID: "call_" + rand.Text(), Step: 1},
	})
	log.Finish(id, l.opts.Gate.Call(ctx, table[at], log.Block(id), log))
	var outcome transcript.Outcome
	if ctx.Err() != nil {
		outcome.State = transcript.Interrupted
	}
	log.Finish(exchange, outcome)

	if log.Block(exchange).Private && !private {
		look.spec.Turn = 0 // the user has hidden it meanwhile
	}
	part := l.opts.Window.Result(log, look.spec, id)
	result := Result{Text: part.Text, Failed: part.IsError}
	if look.seen != "" && !result.Failed {
		result.Text += "\n" + look.seen
	}
	for _, image := range part.Images {
		result.Images = append(result.Images, Image{image.MIME, image.Data})
	}
	return result
}

// modelsTools are those of the model's own that are lent.
func (l *Lender) modelsTools() []tools.Tool {
	now, cancel := context.WithCancel(context.Background())
	cancel() // so that no MCP server is waited for
	return slices.DeleteFunc(l.opts.Tools.Table(now), func(tool tools.Tool) bool {
		return !slices.Contains([]string{"run_code", "shell", "read_block"}, tool.Name)
	})
}
