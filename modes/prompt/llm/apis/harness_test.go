package apis_test

import (
	"bytes"
	"context"
	"encoding/json"
	"image"
	"image/png"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/scripted"
	"workbench/modes/prompt/llm"
	"workbench/modes/prompt/llm/apis"
)

const madeUpKey = "made-up-key-123"

func connect(t testing.TB, endpoint llm.Endpoint) llm.Provider {
	t.Helper()
	provider, err := apis.Connect(endpoint)
	require.NoError(t, err)
	return provider
}

func serve(t testing.TB, api string) (*scripted.Server, llm.Provider) {
	server := scripted.Start(t)
	return server, connect(t, llm.Endpoint{Name: "local", API: api, BaseURL: server.URL, Key: madeUpKey, KeySource: "$LOCAL_KEY"})
}

func eachAPI(t *testing.T, test func(t *testing.T, api string)) {
	t.Parallel()
	for _, api := range scripted.APIs {
		t.Run(api, func(t *testing.T) {
			t.Parallel()
			test(t, api)
		})
	}
}

// answer is a response, put together from its events.
type answer struct {
	llm.Response
	parts []llm.Part
	open  bool
}

func (a *answer) record(event llm.Event) {
	if last := len(a.parts) - 1; a.open && a.parts[last].Kind == event.Kind {
		a.parts[last].Text += event.Text
		a.parts[last].Replay = event.Replay
	} else {
		a.parts = append(a.parts, event.Part)
	}
	a.open = event.Delta
}

func (a answer) of(kind llm.PartKind) (text string) {
	for _, part := range a.parts {
		if part.Kind == kind {
			text += part.Text
		}
	}
	return text
}

// calls gives each call as its name and its arguments, with sorted keys.
func (a answer) calls() (calls []string) {
	for _, part := range a.parts {
		if part.Kind == llm.Call {
			var arguments any
			if json.Unmarshal([]byte(part.Text), &arguments) == nil {
				sorted, _ := json.Marshal(arguments)
				part.Text = string(sorted)
			}
			calls = append(calls, part.Name+part.Text)
		}
	}
	return calls
}

// followUp is the request that comes after the answer, with a result for each of its calls.
func (a answer) followUp(req llm.Request, results ...string) llm.Request {
	next := llm.Message{Role: llm.User}
	for _, part := range a.parts {
		if part.Kind == llm.Call {
			next.Parts = append(next.Parts, llm.Part{Kind: llm.Result, CallID: part.CallID, Name: part.Name, Text: results[len(next.Parts)]})
		}
	}
	if len(next.Parts) == 0 {
		next = says(llm.User, "go on")
	}
	req.Messages = append(slices.Clone(req.Messages), llm.Message{Role: llm.Assistant, Parts: a.parts}, next)
	return req
}

func try(ctx context.Context, provider llm.Provider, req llm.Request) (a answer, err error) {
	a.Response, err = provider.Stream(ctx, req, a.record)
	return a, err
}

func ask(t testing.TB, provider llm.Provider, req llm.Request) answer {
	t.Helper()
	a, err := try(t.Context(), provider, req)
	require.NoError(t, err)
	return a
}

func refused(t testing.TB, provider llm.Provider, req llm.Request) *llm.Error {
	t.Helper()
	_, err := try(t.Context(), provider, req)
	var failure *llm.Error
	require.ErrorAs(t, err, &failure)
	return failure
}

// cancelAtText cancels a request as soon as it has some text, and returns that.
func cancelAtText(t testing.TB, provider llm.Provider, req llm.Request) string {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var a answer
	_, err := provider.Stream(ctx, req, func(event llm.Event) {
		if a.record(event); event.Kind == llm.Text {
			cancel()
		}
	})
	require.Equal(t, context.Canceled, err)
	return a.of(llm.Text)
}

func says(role llm.Role, text string) llm.Message {
	return llm.Message{Role: role, Parts: []llm.Part{{Kind: llm.Text, Text: text}}}
}

func hello() llm.Request {
	return llm.Request{Model: llm.Facts{Name: "scripted"}, System: "Be brief.", Messages: []llm.Message{says(llm.User, "hello")}}
}

func tools(names ...string) (tools []llm.Tool) {
	for _, name := range names {
		tools = append(tools, llm.Tool{
			Name: name, Description: "Does " + name, Schema: json.RawMessage(`{"type":"object","properties":{"a":{"type":"integer"}},"required":["a"]}`),
		})
	}
	return tools
}

func picture() llm.Part {
	var data bytes.Buffer
	_ = png.Encode(&data, image.NewGray(image.Rect(0, 0, 16, 16)))
	return llm.Part{Kind: llm.Image, MIME: "image/png", Data: data.Bytes()}
}
