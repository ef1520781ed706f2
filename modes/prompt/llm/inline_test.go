package llm

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "workbench/cmd/testkit/seeded"
)

// writer is a provider that streams its pieces as text.
type writer struct {
	Provider
	pieces []string
}

func (w writer) Stream(_ context.Context, _ Request, emit func(Event)) (Response, error) {
	for _, piece := range w.pieces {
		emit(Event{Part: Part{Kind: Text, Text: piece}, Delta: true})
	}
	return Response{Stop: Finished}, nil
}

func read(model string, pieces []string) ([]string, error) {
	schema := json.RawMessage(`{"properties":{"path":{"type":"string"},"limit":{"type":"integer"}}}`)
	req := Request{Model: Facts{Name: model}, Tools: []Tool{{Name: "read_file", Schema: schema}}}
	var parts []Part
	_, err := Lenient{Provider: writer{pieces: pieces}}.Stream(context.Background(), req, func(event Event) {
		last := len(parts) - 1
		continues := last >= 0 && parts[last].Kind == event.Kind
		switch {
		case event.Retracts && continues:
			parts = parts[:last]
		case event.Retracts:
		case event.Delta && continues:
			parts[last].Text += event.Text
		default:
			parts = append(parts, event.Part)
		}
	})
	var described []string
	for _, part := range parts {
		described = append(described, fmt.Sprintf("%s %s%s", part.Kind, part.Name, part.Text))
	}
	return described, err
}

func TestThinkingAndCallsAreFoundInTextHoweverItIsCut(t *testing.T) {
	const call = `{"name": "read_file", "arguments": {"path":"a"}}`
	const asCall = `call read_file{"path":"a"}`
	cases := []struct {
		model, text string
		// want is nil for text that stays as it is.
		want []string
	}{
		{"m", "<think>which flag?</think>\n\ndu -sh .", []string{"thinking which flag?", "text du -sh ."}},
		{"m", "\n<think>a < b</think>ok", []string{"thinking a < b", "text ok"}},
		{"m", "which flag?\n</think>\n\ndu -sh .", []string{"thinking which flag?\n", "text du -sh ."}},
		{"m", "</think>done", []string{"text done"}},
		{"m", "<think>never closed</thi", []string{"thinking never closed</thi"}},
		{"m", "<think>a</think>It ends with\n</think>", []string{"thinking a", "text It ends with\n</think>"}},
		{"qwq-32b", "hm</think>\nyes", []string{"thinking hm", "text yes"}},
		{"qwq-32b", "plain <", nil},
		{"m", "Qwen writes <think> and </think> around it.", nil},
		{"m", "It ends with `</think>`.", nil},
		{"m", "It ends with </think>\nand goes on.", nil},
		{"m", "```\n</think>\n```", nil},
		{"m", "<thing>", nil},
		{"m", "    indented", nil},
		{"m", call, []string{asCall}},
		{"m", "```json\n" + call + "\n```\n", []string{asCall}},
		{"m", "[" + call + "," + call + "]", []string{asCall, asCall}},
		{"m", `{"name": "read_file", "parameters": "{\"path\":\"a\"}"}`, []string{asCall}},
		{"m", "<think>look</think>\n<tool_call>\n" + call + "\n</tool_call>\n<tool_call>" + call, []string{"thinking look", asCall, asCall}},
		{"m", `<tool_call>{"name": "other", "arguments": {}}</tool_call>`, []string{"call other{}"}},
		{
			"m", "<tool_call>\n<function=read_file>\n<parameter=path>\n12\n</parameter>\n<parameter=limit>\n5\n</parameter>\n</function>\n</tool_call>",
			[]string{`call read_file{"limit":5,"path":"12"}`},
		},
		{"m", call + " is how you would read it.", nil},
		{"m", "Use " + call, nil},
		{"m", "```json\n" + call + "\n```\nThat reads it.", nil},
		{"m", `{"name": "Ann", "arguments": {}}`, nil},
		{"m", `{"name": "read_file", "description": "Reads", "parameters": {}}`, nil},
		{"m", `{"name": "read_file", "arguments": {"path":`, nil},
	}
	for _, c := range cases {
		if c.want == nil {
			c.want = []string{"text " + c.text}
		}
		rapid.Check(t, func(t *rapid.T) {
			var pieces []string
			for rest := c.text; rest != ""; {
				size := rapid.IntRange(1, len(rest)).Draw(t, "size")
				pieces = append(pieces, rest[:size])
				rest = rest[size:]
			}
			got, err := read(c.model, pieces)
			require.NoError(t, err)
			require.Equal(t, c.want, got, "%q", pieces)
		})
	}
}
