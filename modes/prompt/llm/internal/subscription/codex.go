package subscription

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"

	"github.com/tidwall/gjson"

	"workbench/modes/prompt/llm"
	"workbench/modes/prompt/llm/internal/openai"
	"workbench/modes/prompt/llm/internal/wire"
	"workbench/transcript"
)

type codex struct {
	llm.Endpoint

	mu     sync.Mutex
	models []object // its catalog, once read
}

// Codex drives `codex app-server`.
func Codex(endpoint llm.Endpoint) llm.Provider { return &codex{Endpoint: endpoint} }

func (c *codex) program(arguments ...string) *program {
	return &program{Endpoint: c.Endpoint, arguments: arguments, keys: []string{"OPENAI_API_KEY", "CODEX_API_KEY"}, address: "OPENAI_BASE_URL"}
}

// catalog returns codex's description of its models, less the built-in tools that it gives them.
// Some of those have no setting, so a changed catalog is the only way to turn them off.
func (c *codex) catalog(ctx context.Context) ([]object, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.models != nil {
		return c.models, nil
	}
	var catalog struct{ Models []object }
	err := c.program("debug", "models").with(ctx, func(stdout io.Reader) error {
		decoder := json.NewDecoder(stdout)
		decoder.UseNumber()
		if err := decoder.Decode(&catalog); !errors.Is(err, io.EOF) {
			return err
		}
		return errEndedEarly
	})
	if err != nil {
		return nil, err
	}
	for _, model := range catalog.Models {
		model["tool_mode"] = "direct"
		model["shell_type"] = "disabled"
		model["supports_search_tool"] = false
		model["apply_patch_tool_type"] = nil
		model["multi_agent_version"] = nil
		model["experimental_supported_tools"] = []string{}
	}
	c.models = catalog.Models
	return c.models, nil
}

func (c *codex) Models(ctx context.Context) ([]llm.Facts, error) {
	catalog, err := c.catalog(ctx)
	listed := gjson.GetBytes(wire.JSON(catalog), `#(visibility=="list")#`).Array()
	slices.SortStableFunc(listed, func(a, b gjson.Result) int { return cmp.Compare(a.Get("priority").Int(), b.Get("priority").Int()) })
	var models []llm.Facts
	for _, model := range listed {
		models = append(models, llm.Facts{
			Name: model.Get("slug").Str, Window: int(model.Get("context_window").Int()),
			Thinks: true, Efforts: words(model.Get("supported_reasoning_levels.#.effort")),
		})
	}
	return models, err
}

func words(list gjson.Result) (words []string) {
	for _, word := range list.Array() {
		words = append(words, word.Str)
	}
	return words
}

func (c *codex) Stream(ctx context.Context, req llm.Request, emit func(llm.Event)) (llm.Response, error) {
	catalog, err := c.catalog(ctx)
	if err != nil {
		return llm.Response{}, err
	}
	turn := &codexTurn{program: c.program("app-server", "-c", "model_catalog_json="+ownFolder+"/models.json"), req: req}
	turn.files = map[string]string{"models.json": string(wire.JSON(object{"models": catalog}))}
	turn.reply.Emit = func(event llm.Event) {
		turn.began = true
		emit(event)
	}
	err = turn.run(ctx, &turn.reply, turn.handle, call("initialize", object{
		"clientInfo": object{"name": "workbench", "version": "1"}, "capabilities": object{"experimentalApi": true},
	}))
	return turn.reply.Response, err
}

// call is a request whose id is its method, since each is made once.
func call(method string, params object) object {
	return object{"id": method, "method": method, "params": params}
}

type codexTurn struct {
	*program
	req    llm.Request
	reply  wire.Reply
	thread string
	// started is set once the items that codex reports are the model's, and no longer our own history.
	started, began bool
}

func (t *codexTurn) handle(message gjson.Result) error {
	if method := message.Get("method").Str; method != "" {
		return t.notice(method, message.Get("params"))
	}
	if report := message.Get("error.message"); report.Exists() {
		return errors.New(report.Str)
	}
	switch message.Get("id").Str {
	case "initialize":
		t.send(object{"method": "initialized"})
		t.send(call("config/read", object{}))
	case "config/read":
		t.send(call("thread/start", t.threadParams(message.Get("result.config.mcp_servers"))))
	case "thread/start":
		t.thread = message.Get("result.thread.id").Str
		t.send(call("thread/inject_items", object{"threadId": t.thread, "items": openai.Items(t.req.Messages)}))
	case "thread/inject_items":
		params := object{"threadId": t.thread, "input": []object{}, "summary": "auto"}
		if effort := t.req.Effort(); effort != "" {
			params["effort"] = effort
		}
		t.send(call("turn/start", params))
	}
	return nil
}

func (t *codexTurn) threadParams(usersServers gjson.Result) object {
	servers := object{}
	for name := range usersServers.Map() {
		servers[name] = object{"enabled": false}
	}
	const unreachable = 1 << 30 // cutting and compacting are ours to do
	config := object{
		"web_search": "disabled", "mcp_servers": servers, "notify": []string{}, "project_doc_max_bytes": 0,
		"model_auto_compact_token_limit": unreachable, "tool_output_token_limit": unreachable,
	}
	for _, feature := range []string{
		"shell_tool", "shell_snapshot", "unified_exec", "view_image", "apps", "plugins", "hooks", "memories", "multi_agent", "multi_agent_v2",
		"code_mode", "code_mode_only", "image_generation", "goals", "tool_suggest", "sleep_tool", "browser_use", "computer_use",
		"unbounded_connection_retries",
	} {
		config["features."+feature] = false
	}
	for _, setting := range []string{
		"tools.update_plan.enabled", "tools.experimental_request_user_input.enabled", "agents.enabled", "skills.include_instructions",
		"include_permissions_instructions", "include_environment_context", "include_apps_instructions", "include_collaboration_mode_instructions",
	} {
		config[setting] = false
	}
	tools := []object{}
	for _, tool := range t.req.Tools {
		tools = append(tools, object{"type": "function", "name": tool.Name, "description": tool.Description, "inputSchema": wire.Schema(tool)})
	}
	return object{
		"model": t.req.Model.Name, "baseInstructions": cmp.Or(t.req.System, plainSystem), "dynamicTools": tools, "config": config,
		"ephemeral": true, "approvalPolicy": "never", "sandbox": "read-only", "environments": []object{}, "experimentalRawEvents": true,
	}
}

func (t *codexTurn) notice(method string, params gjson.Result) error {
	switch method {
	case "turn/started":
		t.started = true
	case "item/agentMessage/delta":
		t.reply.Delta(llm.Text, params.Get("delta").Str)
	case "item/reasoning/summaryTextDelta":
		t.reply.Delta(llm.Thinking, params.Get("delta").Str)
	case "item/reasoning/summaryPartAdded":
		if params.Get("summaryIndex").Int() > 0 {
			t.reply.Delta(llm.Thinking, "\n\n")
		}
	case "rawResponseItem/completed":
		if t.started {
			openai.EndItem(&t.reply, params.Get("item"))
		}
	case "rawResponse/completed":
		usage := params.Get("usage")
		t.reply.Usage = transcript.Usage{
			Input: int(usage.Get("inputTokens").Int()), Output: int(usage.Get("outputTokens").Int()),
			CacheRead: int(usage.Get("cachedInputTokens").Int()), CacheWrite: int(usage.Get("cacheWriteInputTokens").Int()),
		}
		t.reply.Stopped("completed")
		t.reply.Over = true
	case "turn/completed":
		return errors.New("its turn ended with no response")
	case "error":
		return t.trouble(params)
	}
	return nil
}

// trouble lets codex try again by itself, which is how it finds a transport that works, but not
// once that would repeat text or a bad sign-in.
func (t *codexTurn) trouble(params gjson.Result) error {
	report := params.Get("error")
	status := int(report.Get("codexErrorInfo.*.httpStatusCode").Int())
	t.reply.Flush()
	if params.Get("willRetry").Bool() && !t.began && status != http.StatusUnauthorized {
		return nil
	}
	said := wire.JSON(object{"message": cmp.Or(report.Get("additionalDetails").Str, report.Get("message").Str), "code": report.Get("codexErrorInfo").Str})
	failure := wire.Classify(t.Endpoint, status, string(said))
	if params.Get("willRetry").Bool() && failure.Fault == llm.Rejected {
		failure.Fault = llm.Transient
	}
	return failure
}
