package apis_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"workbench/cmd/testkit/scripted"
	_ "workbench/cmd/testkit/seeded"
	"workbench/modes/prompt/llm"
	"workbench/transcript"
)

func TestRoundTrip(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		server, provider := serve(t, api)
		server.Script(scripted.Reply{
			Thinking: "Let me see.", Text: "Two at \"once\" 漢字\n", Input: 100, Output: 7,
			Calls: []scripted.Call{{Name: "add", Args: `{"a": 1}`}, {Name: "list"}},
		})
		req := hello()
		req.Tools, req.Model.Thinks, req.Think = tools("add", "list"), true, "m"
		first := ask(t, provider, req)
		assert.Equal(t, "Let me see.", first.of(llm.Thinking))
		assert.Equal(t, "Two at \"once\" 漢字\n", first.of(llm.Text))
		assert.Equal(t, []string{`add{"a":1}`, "list{}"}, first.calls())
		assert.Equal(t, llm.Finished, first.Stop)
		assert.Equal(t, transcript.Usage{Input: 100, Output: 7}, first.Usage)

		req = first.followUp(req, "the-sum", "")
		req.Messages[2].Parts[0].Images = []llm.Part{picture()}
		assert.Equal(t, scripted.DefaultText, ask(t, provider, req).of(llm.Text))
		second := server.Await(2)
		assert.Contains(t, second.Body, "the-sum")
		assert.Contains(t, second.Body, "iVBOR")
		assert.Contains(t, fmt.Sprint(second.Header), madeUpKey)
		if api != scripted.Gemini { // which signs the call instead
			assert.Contains(t, second.Body, "Let me see.")
		}
	})
}

func TestCancelKeepsTheTextAndClosesTheRequest(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		server, provider := serve(t, api)
		server.Script(scripted.Reply{Text: "partial", Hold: make(chan struct{})})
		assert.Equal(t, "partial", cancelAtText(t, provider, hello()))
		<-server.Await(1).Ended
	})
}

func TestASilentServerIsWaitedForUntilCancelled(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		server, provider := serve(t, api)
		ctx, cancel := context.WithCancel(t.Context())
		server.Respond(func(scripted.Request) scripted.Reply {
			cancel()
			return scripted.Reply{Wait: make(chan struct{})}
		})
		_, err := try(ctx, provider, hello())
		assert.Equal(t, context.Canceled, err)
		<-server.Await(1).Ended
	})
}

func TestEndings(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		server, provider := serve(t, api)
		server.Script(scripted.Reply{Text: "half", Truncated: true}, scripted.Reply{Text: "half", Cut: true}, scripted.Reply{Text: "half", Error: "overloaded"})
		assert.Equal(t, llm.Truncated, ask(t, provider, hello()).Stop)
		for _, cause := range []string{"broke off", "overloaded"} {
			got, err := try(t.Context(), provider, hello())
			var failure *llm.Error
			require.ErrorAs(t, err, &failure)
			assert.Equal(t, llm.Transient, failure.Fault)
			assert.Contains(t, failure.Message, cause)
			assert.Equal(t, "half", got.of(llm.Text))
		}
	})
}

func TestCachedTokensAreAPartOfInput(t *testing.T) {
	t.Parallel()
	for _, api := range []string{scripted.Chat, scripted.Responses, scripted.Anthropic, scripted.Gemini} {
		server, provider := serve(t, api)
		server.Script(scripted.Reply{Text: "hi", Input: 100, Cached: 60, Output: 1})
		assert.Equal(t, transcript.Usage{Input: 100, CacheRead: 60, Output: 1}, ask(t, provider, hello()).Usage, api)
	}
}

func chatCalls(pieces ...string) string {
	var stream strings.Builder
	for _, piece := range pieces {
		fmt.Fprintf(&stream, "data: {\"choices\":[{\"delta\":{\"tool_calls\":[%s]}}]}\r\n\r\n", piece)
	}
	return stream.String() + `data: {"choices": [ {"delta":{},"finish_reason":"stop"} ]}`
}

func TestChatCallsAsServersReallySendThem(t *testing.T) {
	t.Parallel()
	piece := func(head, name, arguments string) string {
		return fmt.Sprintf(`{%s"function":{"name":%q,"arguments":%q}}`, head, name, arguments)
	}
	for name, c := range map[string]struct{ pieces, want []string }{
		"both at index 0, one with no id": {
			[]string{piece(`"index":0,"id":"x",`, "f", `{"a":1}`), piece(`"index":0,`, "f", `{"a":`), piece(`"index":0,`, "", `2}`)}, []string{`f{"a":1}`, `f{"a":2}`},
		},
		"no index":    {[]string{piece(`"id":"x",`, "f", ""), piece(`"id":"y",`, "f", `{}`)}, []string{"f{}", "f{}"}},
		"the same id": {[]string{piece(`"id":"x",`, "f", `{"a":1}`), piece(`"id":"x",`, "f", `{"a":2}`)}, []string{`f{"a":1}`, `f{"a":2}`}},
		"interleaved": {
			[]string{piece(`"index":0,`, "f", `{"a"`), piece(`"index":1,`, "g", `{"b"`), piece(`"index":0,`, "", `:1}`), piece(`"index":1,`, "", `:2}`)},
			[]string{`f{"a":1}`, `g{"b":2}`},
		},
		"the name in every piece": {
			[]string{piece(`"id":"x",`, "f", `{"a":{}`), piece(`"id":"x",`, "f", `}`), piece(`"id":"x",`, "f", "")}, []string{`f{"a":{}}`},
		},
		"the name once more, with no id":  {[]string{piece(`"id":"x",`, "f", `{"a":1}`), piece("", "f", "")}, []string{`f{"a":1}`}},
		"broken, then another with no id": {[]string{piece(`"id":"x",`, "f", `{"a":`), piece("", "g", `{}`)}, []string{`f{"a":`, "g{}"}},
		"an object for arguments":         {[]string{`{"function":{"name":"f","arguments":{"a":1}}}`}, []string{`f{"a":1}`}},
	} {
		server, provider := serve(t, scripted.Chat)
		server.Script(scripted.Reply{Raw: chatCalls(c.pieces...)})
		got := ask(t, provider, hello())
		assert.Equal(t, c.want, got.calls(), name)
		assert.Equal(t, llm.Finished, got.Stop, name)
		ask(t, provider, got.followUp(hello(), "1", "2"))
	}
}

// Texts that look like the JSON around them must not confuse the short cut for repeated chunks.
func TestAnyTextStreamsWhole(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		server, provider := serve(t, api)
		word := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"chatcmpl-1", "content", `"`, `\`, `"},"finish_reason":null`, "\n\ndata: [DONE]\n\n"}))
		rapid.Check(t, func(r *rapid.T) {
			text := strings.Join(rapid.SliceOf(word).Draw(r, "words"), " ")
			server.Script(scripted.Reply{Text: text, Calls: []scripted.Call{{Name: "f", Args: `{"a": "b c"}`}}})
			got := ask(t, provider, hello())
			require.Equal(r, text, got.of(llm.Text))
			require.Equal(r, []string{`f{"a":"b c"}`}, got.calls())
		})
	})
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{scripted.Chat, `{"choices":[{"delta":{},"finish_reason":"content_filter"}]}`, "content_filter"},
		{scripted.Gemini, `{"promptFeedback":{"blockReason":"PROHIBITED_CONTENT"}}`, "PROHIBITED_CONTENT"},
		{scripted.Gemini, `{"candidates":[{"finishReason":"SOMETHING_NEW"}]}`, "SOMETHING_NEW"},
		{scripted.Anthropic, `{"type":"message_delta","delta":{"stop_reason":"refusal"}}`, "refusal"},
	} {
		server, provider := serve(t, c[0])
		server.Script(scripted.Reply{Raw: "data: " + c[1] + "\n\n"})
		assert.Equal(t, llm.Response{Stop: llm.Refused, Reason: c[2]}, ask(t, provider, hello()).Response)
	}
}

// Whatever a model or another provider has left in the history, each API takes the request.
func TestAnyHistoryIsAccepted(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		_, provider := serve(t, api)
		text := rapid.SampledFrom([]string{"", " \n", "words", "\x00\xff<tag>"})
		rapid.Check(t, func(r *rapid.T) {
			req := hello()
			req.Model = llm.Facts{Name: rapid.SampledFrom([]string{"m", "devstral", "claude-haiku-4-5"}).Draw(r, "model"), Thinks: rapid.Bool().Draw(r, "thinks")}
			req.Model.NoTools, req.Model.NoVision = rapid.Bool().Draw(r, "no tools"), rapid.Bool().Draw(r, "no vision")
			req.Tools, req.Think, req.Temperature, req.MaxTokens = tools("f"), "x", new(0.5), rapid.SampledFrom([]int{0, 1, 1100, 9000}).Draw(r, "limit")
			for range rapid.IntRange(0, 4).Draw(r, "turns") {
				var a answer
				for range rapid.IntRange(0, 3).Draw(r, "parts") {
					part := llm.Part{Kind: rapid.SampledFrom([]llm.PartKind{llm.Text, llm.Thinking, llm.Call}).Draw(r, "kind"), Text: text.Draw(r, "text")}
					if part.Kind == llm.Call {
						part.CallID = rapid.SampledFrom([]string{"", "functions.add:0", "abcdefghi", strings.Repeat("x", 80)}).Draw(r, "id")
						part.Name = rapid.SampledFrom([]string{"f", "", "no such.tool"}).Draw(r, "name")
					}
					a.parts = append(a.parts, part)
				}
				req = a.followUp(req, text.Draw(r, "result"), "2", "3")
				last := &req.Messages[len(req.Messages)-1]
				if last.Parts[0].Kind == llm.Result && rapid.Bool().Draw(r, "image") {
					last.Parts[0].Images, last.Parts[0].IsError = []llm.Part{picture()}, true
				}
				last.Parts = append(last.Parts, llm.Part{Kind: llm.Text, Text: text.Draw(r, "more")})
			}
			_, err := try(t.Context(), llm.Lenient{Provider: provider}, req)
			require.NoError(r, err)
		})
	})
}

func FuzzStream(f *testing.F) {
	f.Add(chatCalls(`{"id":"x","function":{"name":"f","arguments":"{}"}}`))
	f.Add(`data: {"choices":[{"delta":{"content":[{"thinking":[{"text":"a"}]}],"reasoning_details":[{"type":[],"text":"a"},1]}}]}`)
	f.Add("data: {\"type\":\"content_block_stop\",\"index\":3}\n\ndata: {\"type\":\"response.completed\"}")
	f.Add(`data: {"candidates":[{"content":{"parts":[{"functionCall":{}}]},"finishReason":"STOP"}]}`)
	f.Add(`{"message":{"tool_calls":[{}]},"done":true}`)
	server := scripted.Start(f)
	f.Fuzz(func(t *testing.T, stream string) {
		server.Respond(func(scripted.Request) scripted.Reply { return scripted.Reply{Raw: stream} })
		for _, api := range scripted.APIs {
			got, err := try(t.Context(), connect(t, llm.Endpoint{API: api, BaseURL: server.URL}), hello())
			if err != nil {
				require.IsType(t, &llm.Error{}, err)
			} else {
				require.NotEmpty(t, got.Stop)
			}
		}
	})
}

// BenchmarkBurst reads a reply of 50,000 small deltas.
func BenchmarkBurst(b *testing.B) {
	for _, api := range scripted.APIs {
		b.Run(api, func(b *testing.B) {
			script, recording := scripted.Start(b), httptest.NewRecorder()
			script.Script(scripted.Reply{Text: strings.Repeat("word ", 50_000)})
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if recording.Body.Len() == 0 {
					script.ServeHTTP(recording, r)
				}
				_, _ = io.Copy(io.Discard, r.Body)
				_, _ = w.Write(recording.Body.Bytes())
			}))
			defer server.Close()
			provider := connect(b, llm.Endpoint{API: api, BaseURL: server.URL})
			ask(b, provider, hello())
			for b.Loop() {
				_, err := provider.Stream(b.Context(), hello(), func(llm.Event) {})
				require.NoError(b, err)
			}
		})
	}
}

// BenchmarkLongHistory sends 200 steps with 400 KB of results.
func BenchmarkLongHistory(b *testing.B) {
	req := hello()
	for i := range 200 {
		req = answer{parts: []llm.Part{{Kind: llm.Call, CallID: fmt.Sprint("c", i), Name: "f", Text: "{}"}}}.followUp(req, strings.Repeat("a line of output\n", 120))
	}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
	defer server.Close()
	for _, api := range scripted.APIs {
		b.Run(api, func(b *testing.B) {
			provider := connect(b, llm.Endpoint{API: api, BaseURL: server.URL})
			for b.Loop() {
				_ = refused(b, provider, req)
			}
		})
	}
}

func TestGeminiEndingsThatAreNoRefusal(t *testing.T) {
	t.Parallel()
	server, provider := serve(t, scripted.Gemini)
	for _, reason := range []string{"CONTINUATION", "MALFORMED_FUNCTION_CALL"} {
		server.Script(scripted.Reply{Raw: `data: {"candidates":[{"finishReason":"` + reason + `"}]}`})
	}
	assert.Equal(t, llm.Truncated, ask(t, provider, hello()).Stop)
	assert.Equal(t, llm.Transient, refused(t, provider, hello()).Fault)
}
