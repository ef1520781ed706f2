package subscription

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"workbench/modes/prompt/llm"
	"workbench/modes/prompt/llm/internal/anthropic"
	"workbench/modes/prompt/llm/internal/wire"
)

const (
	// toolPrefix is what claude puts before the names of our tools, which it gets as an MCP server's.
	toolPrefix = "mcp__wb__"
	// plainSystem stands in for an empty system prompt, which would bring in the program's own.
	plainSystem = "You are a helpful assistant."
)

type claude struct{ llm.Endpoint }

// Claude drives `claude -p`.
func Claude(endpoint llm.Endpoint) llm.Provider { return claude{endpoint} }

func (c claude) program(system string) *program {
	return &program{
		Endpoint: c.Endpoint,
		files:    map[string]string{"system.md": cmp.Or(system, plainSystem)},
		arguments: []string{
			"-p", "--input-format=stream-json", "--output-format=stream-json", "--verbose", "--include-partial-messages",
			"--system-prompt-file=system.md", "--tools=", "--strict-mcp-config", `--mcp-config={"mcpServers":{"wb":{"type":"sdk","name":"wb"}}}`,
			"--allowedTools=" + toolPrefix + "*", "--permission-mode=dontAsk", "--setting-sources=", "--disable-slash-commands",
			"--no-session-persistence", "--max-turns=1",
		},
		keys: []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"}, address: "ANTHROPIC_BASE_URL",
		unset: []string{"CLAUDECODE"},
		set: []string{
			"ENABLE_TOOL_SEARCH=false", "DISABLE_AUTO_COMPACT=1", "CLAUDE_CODE_DISABLE_CLAUDE_MDS=1", "CLAUDE_CODE_DISABLE_ATTACHMENTS=1",
			"CLAUDE_CODE_DISABLE_AUTO_MEMORY=1", "CLAUDE_CODE_DISABLE_ENVIRONMENT_INFO=1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
			"CLAUDE_CODE_MAX_RETRIES=0", "CLAUDE_CODE_NO_MODEL_FALLBACK=1", "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK=1",
		},
	}
}

func claudeGreeting() object {
	return object{"type": "control_request", "request_id": "initialize", "request": object{"subtype": "initialize"}}
}

func (c claude) Models(ctx context.Context) ([]llm.Facts, error) {
	var models []llm.Facts
	turn := &claudeTurn{program: c.program("")}
	err := turn.run(ctx, &turn.reply.Reply, func(message gjson.Result) error {
		turn.reply.Over = message.Get("type").Str == "control_response"
		if !turn.reply.Over {
			return turn.handle(message)
		}
		for _, model := range message.Get("response.response.models").Array() {
			models = append(models, llm.Facts{Name: model.Get("value").Str})
		}
		return nil
	}, claudeGreeting())
	return models, err
}

func (c claude) Stream(ctx context.Context, req llm.Request, emit func(llm.Event)) (llm.Response, error) {
	turn := &claudeTurn{program: c.program(req.System), tools: req.Tools, unsent: wire.Tidy(req.Messages, wire.PlainID)}
	turn.arguments = append(turn.arguments, "--model="+req.Model.Name)
	if effort := req.Effort(); effort != "" {
		turn.arguments = append(turn.arguments, "--effort="+effort)
	}
	if limit := req.OutputLimit(); limit > 0 {
		turn.set = append(turn.set, "CLAUDE_CODE_MAX_OUTPUT_TOKENS="+strconv.Itoa(limit))
	}
	turn.reply.Emit = func(event llm.Event) {
		// Signatures are bound to claude's own additions to the request, which differ from run to run.
		event.Name, event.Replay = strings.TrimPrefix(event.Name, toolPrefix), nil
		emit(event)
	}
	err := turn.run(ctx, &turn.reply.Reply, turn.handle, claudeGreeting())
	return turn.reply.Response, err
}

type claudeTurn struct {
	*program
	tools  []llm.Tool
	unsent []llm.Message
	reply  anthropic.Reply
}

func (t *claudeTurn) handle(message gjson.Result) error {
	switch message.Get("type").Str {
	case "stream_event":
		if len(t.unsent) > 0 {
			return errors.New("it does not take a history")
		}
		if message.Get("event.type").Str == "message_stop" && t.reply.Stop == "" { // as claude closes a stream that was cut
			return &llm.Error{Fault: llm.Transient, Message: t.Name + " broke off its answer. Try again."}
		}
		if report := t.reply.Event(message.Get("event")); report.Exists() {
			return wire.Classify(t.Endpoint, 0, report.Raw)
		}
	case "control_request":
		t.serve(message)
	case "control_response":
		if report := message.Get("response.error"); report.Exists() {
			return errors.New(report.String())
		}
		t.sendNext()
	case "result":
		if message.Get("is_error").Bool() || len(t.unsent) == 0 {
			return t.trouble(message)
		}
		t.sendNext()
	}
	return nil
}

// sendNext sends the history up to the next of the user's messages. claude queues those, and takes
// the assistant's at once, so the order holds only if each is acknowledged by its empty result.
func (t *claudeTurn) sendNext() {
	for len(t.unsent) > 0 {
		next := t.unsent[0]
		t.unsent = t.unsent[1:]
		var content []any
		for _, part := range next.Parts {
			if part.Kind == llm.Call {
				part.Name = toolPrefix + part.Name
			}
			content = append(content, anthropic.Block(part))
		}
		message := object{"type": next.Role, "message": object{"role": next.Role, "content": content}}
		if next.Role == llm.User {
			// client_composed keeps a leading / or an @path from being acted on.
			message["shouldQuery"], message["client_composed"] = len(t.unsent) == 0, true
			t.send(message)
			return
		}
		t.send(message)
	}
}

// serve answers as an MCP server that has our tools. A call gets no answer: it ends the run.
func (t *claudeTurn) serve(message gjson.Result) {
	asked, result := message.Get("request.message"), object{}
	switch asked.Get("method").Str {
	case "tools/call":
		return
	case "initialize":
		result = object{
			"protocolVersion": asked.Get("params.protocolVersion").Str,
			"capabilities":    object{"tools": object{}}, "serverInfo": object{"name": "wb", "version": "1"},
		}
	case "tools/list":
		tools := []object{}
		for _, tool := range t.tools {
			tools = append(tools, object{"name": tool.Name, "description": tool.Description, "inputSchema": wire.Schema(tool)})
		}
		result["tools"] = tools
	}
	t.send(object{"type": "control_response", "response": object{
		"subtype": "success", "request_id": message.Get("request_id").Str,
		"response": object{"mcp_response": object{"jsonrpc": "2.0", "id": asked.Get("id").Value(), "result": result}},
	}})
}

func (t *claudeTurn) trouble(result gjson.Result) error {
	said := cmp.Or(result.Get("result").Str, strings.Join(words(result.Get("errors")), "; "), "no answer")
	status := int(result.Get("api_error_status").Int())
	says := func(phrase string) bool { return strings.Contains(strings.ToLower(said), phrase) }
	switch {
	case status == 0 && says("/login"):
		status = http.StatusUnauthorized
	case status == 0 && slices.ContainsFunc([]string{"connect", "stream"}, says):
		status = http.StatusServiceUnavailable
	}
	return wire.Classify(t.Endpoint, status, said)
}
