package apis_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"workbench/cmd/testkit/scripted"
	"workbench/modes/prompt/llm"
)

func TestModelsThatNeedTheirReasoningBackGetItUnderAnyProvider(t *testing.T) {
	t.Parallel()
	for model, want := range map[string]string{"deepseek/deepseek-v4-pro": `["",""]`, "moonshotai/Kimi-K2.6": `[""]`, "qwen3": `[]`} {
		server, provider := serve(t, scripted.Chat)
		server.Script(scripted.Reply{Text: "Hello."}, scripted.Reply{Calls: []scripted.Call{{Name: "f"}}})
		req := hello()
		req.Model.Name = model
		req.Tools = tools("f")
		req = ask(t, provider, req).followUp(req)
		ask(t, provider, ask(t, provider, req).followUp(req, "done"))
		assert.Equal(t, want, gjson.Get(server.Await(3).Body, "messages.#.reasoning_content").Raw, model)
	}
}

func TestARefusedOptionalFieldIsLeftOutFromThenOn(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ api, model, field, message, kept string }{
		{scripted.Responses, "gpt-6", "reasoning.summary", "Your organization must be verified to generate reasoning summaries: 'reasoning.summary'", "reasoning.effort"},
		{scripted.Responses, "gpt-6", "prompt_cache_key", "Unknown parameter: prompt_cache_key", "store"},
		{scripted.Chat, "m", "stream_options", `{"type":"extra_forbidden","loc":["body","stream_options"]}`, "max_tokens"},
		{scripted.Chat, "m", "max_tokens", `Unknown field 'max_tokens' in {"model": "m", "stream_options": {}, "max_tokens": 4000}`, "stream_options"},
		{scripted.Chat, "m", "max_tokens", "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", "max_completion_tokens"},
		{scripted.Anthropic, "claude-opus-5", "thinking.display", "thinking.adaptive.display: Extra inputs are not permitted", "thinking.type"},
	} {
		server, provider := serve(t, c.api)
		server.RefuseField(c.field, c.message)
		req := hello()
		req.Model = llm.Facts{Name: c.model, Thinks: true}
		req.Think = "m"
		req.CacheKey = "session"
		req.MaxTokens = 4000
		ask(t, provider, req)
		ask(t, provider, req)
		require.Len(t, server.Requests(), 3, c.field)
		assert.True(t, gjson.Get(server.Await(3).Body, c.kept).Exists(), c.kept)
	}
}

func TestFailuresAreKnownByTheirKind(t *testing.T) {
	t.Parallel()
	server, provider := serve(t, scripted.Chat)
	for message, window := range map[string]int{
		"This model's maximum prompt length is 131072 but the request contains 537812 tokens": 131072,
		"Input is too long for requested model.":                                              0,
		"Your request exceeded model token limit: 262144":                                     262144,
		"Please reduce the length of the messages or completion.":                             0,
		"Range of input length should be [1, 30720]":                                          0,
		"Prompt contains 40000 tokens, too large for model with 32768 maximum context length": 0,
		"prompt token count of 9000 exceeds the limit of 8000":                                0,
	} {
		server.Script(scripted.Reply{Status: 400, Error: message})
		failure := refused(t, provider, hello())
		assert.Equal(t, llm.Overflow, failure.Fault, message)
		assert.Equal(t, window, failure.Window, message)
	}
	for _, c := range []struct {
		api   string
		reply scripted.Reply
		fault llm.Fault
		delay time.Duration
	}{
		{scripted.Gemini, scripted.Reply{Raw: `data: {"candidates":[{"finishReason":"MALFORMED_RESPONSE"}]}`}, llm.Transient, 0},
		{scripted.Chat, scripted.Reply{Raw: `data: {"choices":[{"finish_reason":"insufficient_system_resource"}]}`}, llm.Transient, 0},
		{scripted.Chat, scripted.Reply{Status: 400, Raw: `{"error":{"message":"Failed to call a function.","code":"tool_use_failed"}}`}, llm.Transient, 0},
		{scripted.Anthropic, scripted.Reply{Raw: `data: {"type":"message_delta","delta":{"stop_reason":"model_context_window_exceeded"}}`}, llm.Overflow, 0},
		{scripted.Responses, scripted.Reply{
			Raw: `data: {"type":"response.failed","response":{"error":{"code":"rate_limit_exceeded","message":"Please try again in 11.054s. Visit us."}}}`,
		}, llm.Transient, 11054 * time.Millisecond},
	} {
		server, provider := serve(t, c.api)
		server.Script(c.reply)
		failure := refused(t, provider, hello())
		assert.Equal(t, c.fault, failure.Fault, c.reply.Raw)
		assert.Equal(t, c.delay, failure.RetryAfter, c.reply.Raw)
	}
}

func TestAKeyWithoutAWorkspaceIsToldItsCure(t *testing.T) {
	t.Parallel()
	server, provider := serve(t, scripted.Anthropic)
	server.Script(scripted.Reply{Status: 400, Error: "anthropic-workspace-id is required for this key"})
	assert.Contains(t, refused(t, provider, hello()).Message, "providers.local.headers.anthropic-workspace-id")
}

func TestUsageAsXAIAndGroqCountIt(t *testing.T) {
	t.Parallel()
	server, provider := serve(t, scripted.Chat)
	for _, usage := range []string{
		`"usage":{"prompt_tokens":10,"completion_tokens":2,"total_tokens":40,"completion_tokens_details":{"reasoning_tokens":28}}`,
		`"x_groq":{"usage":{"prompt_tokens":10,"completion_tokens":30}}`,
	} {
		server.Script(scripted.Reply{Raw: `data: {"choices":[{"finish_reason":"stop"}],` + usage + `}`})
		got := ask(t, provider, hello()).Usage
		assert.Equal(t, [2]int{10, 30}, [2]int{got.Input, got.Output}, usage)
	}
}

func TestOwnHeadersAndFieldsGoWithEachRequest(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		server := scripted.Start(t)
		provider := connect(t, llm.Endpoint{
			API: api, BaseURL: server.URL, Headers: map[string]string{"x-team": "data"},
			Fields: map[string]any{"service_tier": "flex", "options": map[string]any{"seed": 7}},
		})
		ask(t, provider, hello())
		sent := server.Await(1)
		assert.Equal(t, "data", sent.Header.Get("X-Team"))
		assert.Equal(t, `["flex",7]`, gjson.Get(sent.Body, "[service_tier,options.seed]").Raw)
		assert.Equal(t, api == scripted.Ollama, gjson.Get(sent.Body, "options.num_ctx").Exists())
	})
}

func TestAFetchedKeyIsRenewedOnceWhenRejected(t *testing.T) {
	t.Parallel()
	server := scripted.Start(t)
	issued := 1
	provider := connect(t, llm.Endpoint{Name: "local", API: scripted.Chat, BaseURL: server.URL, FetchKey: func(_ context.Context, rejected string) (string, error) {
		if rejected != "" {
			issued++
		}
		return fmt.Sprint("key-", issued), nil
	}})
	server.Script(scripted.Reply{Status: 401}, scripted.Reply{Text: "ok"}, scripted.Reply{Status: 401}, scripted.Reply{Status: 401, Error: "bad key-3"})
	ask(t, provider, hello())
	assert.Equal(t, "Bearer key-2", server.Await(2).Header.Get("Authorization"))
	message := refused(t, provider, hello()).Message
	assert.Contains(t, message, "providers.local.key_command")
	assert.NotContains(t, message, "key-3")
}

func TestAFieldOfTheUsersOwnIsNeverLeftOut(t *testing.T) {
	t.Parallel()
	server := scripted.Start(t)
	server.RefuseField("store", "Unknown parameter: 'store'.")
	provider := connect(t, llm.Endpoint{Name: "local", API: scripted.Chat, BaseURL: server.URL, Fields: map[string]any{"store": false}})
	assert.ErrorContains(t, refused(t, provider, hello()), "'store'")
}
