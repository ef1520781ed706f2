package scenarios

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/need"
)

const acpSDK = "acp/node_modules/@agentclientprotocol/sdk"

// acpSchema checks messages against the official schema. Its top level takes any parameters, as those
// of an extension, so each message is checked by the definition for its own method.
type acpSchema struct {
	t        testing.TB
	document gjson.Result
	resolved map[string]*jsonschema.Resolved
}

func newACPSchema(t testing.TB) *acpSchema {
	data, err := os.ReadFile(need.Installed(t, acpSDK+"/schema/v1/schema.json"))
	require.NoError(t, err)
	return &acpSchema{t: t, document: gjson.ParseBytes(data), resolved: map[string]*jsonschema.Resolved{}}
}

// check takes a message of the agent's. answers is the method of which it is the response, if it is one.
func (s *acpSchema) check(message gjson.Result, answers string) {
	s.t.Helper()
	require.Equal(s.t, "2.0", message.Get("jsonrpc").Str, message.Raw)
	name, part := "Error", message.Get("error")
	if !part.Exists() {
		method, isCall := message.Get("method").Str, message.Get("method").Exists()
		name, part = "", message.Get("params")
		if !isCall {
			method, part = answers, message.Get("result")
		}
		for key, definition := range s.document.Get("$defs").ForEach {
			if definition.Get("x-method").Str == method && strings.HasSuffix(key.Str, "Response") != isCall {
				name = key.Str
			}
		}
	}
	require.NotEmpty(s.t, name, message.Raw)
	if s.resolved[name] == nil {
		var schema jsonschema.Schema
		require.NoError(s.t, json.Unmarshal(fmt.Appendf(nil, `{"$ref": "#/$defs/%s", "$defs": %s}`, name, s.document.Get("$defs").Raw), &schema))
		resolved, err := schema.Resolve(nil)
		require.NoError(s.t, err)
		s.resolved[name] = resolved
	}
	require.NoError(s.t, s.resolved[name].Validate(part.Value()), message.Raw)
}

// acpEditor drives serve acp line by line, and checks all that it reads.
type acpEditor struct {
	t      testing.TB
	schema *acpSchema
	in     io.WriteCloser
	out    *bufio.Reader
	close  func()

	session string
	methods []string // of each request, by its id
	// seen has what came before the last response. answer gives the result for a request of the agent's.
	seen   []gjson.Result
	answer func(request gjson.Result) string
}

func startEditor(h *drive.Home, flags ...string) *acpEditor {
	e := &acpEditor{t: h.T, schema: newACPSchema(h.T)}
	cmd := h.Command(drive.Binary(h.T), append([]string{"serve", "acp"}, flags...)...)
	cmd.Dir = h.Dir // the editor's cwd counts, not the program's
	cmd.Stderr = os.Stderr
	var err error
	e.in, err = cmd.StdinPipe()
	require.NoError(h.T, err)
	out, err := cmd.StdoutPipe()
	require.NoError(h.T, err)
	e.out = bufio.NewReader(out)
	require.NoError(h.T, cmd.Start())
	e.close = func() {
		_ = e.in.Close()
		_, _ = io.Copy(io.Discard, out)
		_ = cmd.Wait()
	}
	h.T.Cleanup(e.close)
	e.call("initialize", `{"protocolVersion": 1, "clientCapabilities": {"elicitation": {"form": {}}}}`)
	return e
}

func (e *acpEditor) open(dir, servers string) gjson.Result {
	result := e.call("session/new", fmt.Sprintf(`{"cwd": %q, "mcpServers": [%s]}`, dir, servers))
	e.session = result.Get("result.sessionId").Str
	require.NotEmpty(e.t, e.session, result.Raw)
	return result.Get("result")
}

func (e *acpEditor) write(line string) {
	_, err := io.WriteString(e.in, line+"\n")
	require.NoError(e.t, err)
}

func (e *acpEditor) request(method, params string) {
	e.write(fmt.Sprintf(`{"jsonrpc": "2.0", "id": %d, "method": %q, "params": %s}`, len(e.methods), method, params))
	e.methods = append(e.methods, method)
	e.seen = nil
}

func (e *acpEditor) read() gjson.Result {
	e.t.Helper()
	line, err := e.out.ReadString('\n')
	require.NoError(e.t, err)
	message := gjson.Parse(line)
	e.schema.check(message, e.methods[len(e.methods)-1])
	e.seen = append(e.seen, message)
	if id := message.Get("id"); id.Exists() && message.Get("method").Exists() {
		e.write(fmt.Sprintf(`{"jsonrpc": "2.0", "id": %s, "result": %s}`, id.Raw, e.answer(message.Get("params"))))
	}
	return message
}

func (e *acpEditor) response() gjson.Result {
	e.t.Helper()
	for {
		if message := e.read(); !message.Get("method").Exists() {
			return message
		}
	}
}

func (e *acpEditor) call(method, params string) gjson.Result {
	e.t.Helper()
	e.request(method, params)
	return e.response()
}

func (e *acpEditor) send(text string, more ...string) {
	parts := append([]string{fmt.Sprintf(`{"type": "text", "text": %q}`, text)}, more...)
	e.request("session/prompt", fmt.Sprintf(`{"sessionId": %q, "prompt": [%s]}`, e.session, strings.Join(parts, ",")))
}

// prompt returns the agent's message.
func (e *acpEditor) prompt(text string, more ...string) string {
	e.t.Helper()
	e.send(text, more...)
	response := e.response()
	require.Equal(e.t, "end_turn", response.Get("result.stopReason").Str, "%s after %s", response.Raw, e.text("agent_message_chunk"))
	return e.text("agent_message_chunk")
}

func (e *acpEditor) updates(kind string) (found []gjson.Result) {
	for _, message := range e.seen {
		if update := message.Get("params.update"); update.Get("sessionUpdate").Str == kind {
			found = append(found, update)
		}
	}
	return found
}

func (e *acpEditor) last(kind string) gjson.Result {
	e.t.Helper()
	found := e.updates(kind)
	require.NotEmpty(e.t, found, kind)
	return found[len(found)-1]
}

func (e *acpEditor) text(kind string) (text string) {
	for _, update := range e.updates(kind) {
		text += update.Get("content.text").Str
	}
	return text
}

// picks answers each request for permission with its first option of a kind.
func (e *acpEditor) picks(kind string) (asked *gjson.Result) {
	asked = new(gjson.Result)
	e.answer = func(request gjson.Result) string {
		*asked = request
		return fmt.Sprintf(`{"outcome": {"outcome": "selected", "optionId": %s}}`, request.Get(`options.#(kind=="`+kind+`").optionId`).Raw)
	}
	return asked
}
