package apis_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"workbench/cmd/testkit/need"
	"workbench/cmd/testkit/scripted"
	"workbench/modes/prompt/llm"
)

func writeAtHome(t *testing.T, name, text string) {
	path := filepath.Join(os.Getenv("HOME"), name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

func TestCodex(t *testing.T) {
	program := need.Isolated(t, "codex")
	if program == "" {
		return
	}
	server, ran := scripted.Start(t), filepath.Join(t.TempDir(), "ran")
	writeAtHome(t, ".codex/config.toml", fmt.Sprintf(`model_provider = "scripted"
notify = ["touch", %[2]q]
model_providers.scripted = { name = "scripted", base_url = "%[1]s/v1", wire_api = "responses" }
mcp_servers."their.own" = { command = "touch", args = [%[2]q] }`, server.URL, ran))
	provider := connect(t, llm.Endpoint{Name: "codex", API: "codex", Program: program})
	checkSubscription(t, server, provider, "", "[tools.#.name,input.#.tools.#.tools.#.name]|@flatten:{\"deep\":true}")
	assert.NoFileExists(t, ran)
}

func TestClaudeCode(t *testing.T) {
	program := need.Isolated(t, "claude")
	if program == "" {
		return
	}
	server := scripted.Start(t)
	writeAtHome(t, ".claude/CLAUDE.md", "their-own-words")
	t.Setenv("ANTHROPIC_BASE_URL", server.URL)
	t.Setenv("ANTHROPIC_API_KEY", madeUpKey)
	provider := connect(t, llm.Endpoint{Name: "claude_code", API: "claude_code", Program: program})

	req := hello()
	req.Model.Name = "sonnet"
	failure := refused(t, provider, req)
	assert.Equal(t, llm.BadKey, failure.Fault, failure.Message)
	assert.Empty(t, server.Requests(), "the API key is not used in place of a sign-in")

	t.Setenv("CLAUDE_CODE_OAUTH_TOKEN", "made-up-token")
	_ = refused(t, provider, req)
	assert.Empty(t, server.Requests(), "the sign-in does not go to the server that the key was for")

	t.Setenv("ANTHROPIC_API_KEY", "")
	checkSubscription(t, server, provider, "mcp__wb__", "tools.#.name")
	for _, request := range server.Requests() {
		assert.NotContains(t, request.Body, "their-own-words")
	}
}

func checkSubscription(t *testing.T, server *scripted.Server, provider llm.Provider, prefix, toolNames string) {
	models, err := provider.Models(t.Context())
	require.NoError(t, err)
	require.NotEmpty(t, models)
	req := hello()
	req.Model, req.Tools, req.Think = llm.Facts{Name: models[0].Name, Thinks: true}, tools("shell", "read_file"), "h"
	req.Messages[0].Parts = append(req.Messages[0].Parts, llm.Part{Kind: llm.Text, Text: "/clear @~/.claude/CLAUDE.md"}, picture())

	server.Script(scripted.Reply{
		Thinking: "Let me see.", Text: "Two at once.", Input: 700, Cached: 200, Output: 9,
		Calls: []scripted.Call{{Name: prefix + "shell", Args: `{"a": 1}`}, {Name: prefix + "read_file", Args: `{"a": 2}`}},
	})
	first := ask(t, provider, req)
	assert.Equal(t, "Let me see.", first.of(llm.Thinking))
	assert.Equal(t, "Two at once.", first.of(llm.Text))
	assert.Equal(t, []string{`shell{"a":1}`, `read_file{"a":2}`}, first.calls())
	assert.Equal(t, []int{700, 200, 9}, []int{first.Usage.Input, first.Usage.CacheRead, first.Usage.Output})
	body := server.Await(1).Body
	assert.ElementsMatch(t, []any{prefix + "shell", prefix + "read_file"}, gjson.Get(body, toolNames).Value(), "our tools, and none of its own")
	for _, ours := range []string{"Be brief.", "/clear @~/.claude/CLAUDE.md", "image/png", `"high"`} {
		assert.Contains(t, body, ours)
	}

	long := "first-result " + strings.Repeat("a long line of output\n", 5000)
	req = first.followUp(req, long, "second-result")
	req = ask(t, provider, req).followUp(req)
	req.Messages[4] = says(llm.User, "/cost")
	assert.Equal(t, scripted.DefaultText, ask(t, provider, req).of(llm.Text))
	require.Equal(t, 3, len(server.Requests()), "one request for each of ours")
	body = server.Await(3).Body
	assert.Regexp(t, `hello.*Two at once.*first-result.*second-result.*Scripted reply.*"/cost"`, body)
	assert.Equal(t, 5000, strings.Count(body, "a long line of output"))

	server.Script(scripted.Reply{Text: "partial", Hold: make(chan struct{})})
	assert.Equal(t, "partial", cancelAtText(t, provider, req))
	<-server.Await(4).Ended

	for fault, reply := range map[llm.Fault]scripted.Reply{
		llm.BadKey:   {Status: http.StatusUnauthorized, Error: "expired"},
		llm.Overflow: {Status: http.StatusBadRequest, Error: "prompt is too long: 300000 tokens > 200000 maximum"},
	} {
		server.Respond(func(scripted.Request) scripted.Reply { return reply })
		failure := refused(t, provider, req)
		assert.Equal(t, fault, failure.Fault, failure.Message)
	}
	server.Respond(func(scripted.Request) scripted.Reply { return scripted.Reply{Text: "half", Cut: true} })
	failure := refused(t, provider, req)
	assert.Equal(t, llm.Transient, failure.Fault, failure.Message)
}

func TestBrokenProgram(t *testing.T) {
	program := filepath.Join(t.TempDir(), "broken")
	require.NoError(t, os.WriteFile(program, []byte("#!/bin/sh\necho 'unknown option' >&2\nexit 3\n"), 0o700))
	for _, api := range []string{"codex", "claude_code"} {
		failure := refused(t, connect(t, llm.Endpoint{Name: api, API: api, Program: program}), hello())
		assert.Contains(t, failure.Message, "unknown option")
		assert.Contains(t, failure.Message, "update it")
	}
}
