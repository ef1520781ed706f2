package scripted

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// The adapters' tests show that sound requests pass. These show that unsound ones do not.
func TestCheckFindsFaults(t *testing.T) {
	const user = `{"role":"user","content":"hi"}`
	const use = `{"role":"assistant","content":[{"type":"tool_use","id":"c","name":"f","input":{}}]}`
	for _, c := range [][3]string{
		{Chat, `{`, "not JSON"},
		{Chat, `{"messages":[` + user + `,` + user + `]}`, "two user messages"},
		{Chat, `{"messages":[` + user + `,{"role":"tool","tool_call_id":"c","content":""}]}`, "answers no open call"},
		{Chat, `{"messages":[` + user + `,{"role":"assistant","tool_calls":[{"id":"c"}]},` + user + `]}`, "no result directly after"},
		{Chat, `{"tools":[{"function":{"name":"f","parameters":{"anyOf":[]}}}]}`, "anyOf at its top"},
		{Responses, `{"input":[{"type":"reasoning"},` + user + `]}`, "without its following item"},
		{Responses, `{"input":[{"type":"function_call","call_id":"c"}]}`, "no result directly after"},
		{Anthropic, `{"messages":[` + user + `,` + use + `]}`, "last message is the assistant's"},
		{Anthropic, `{"messages":[` + user + `,` + use + `,{"role":"user","content":[{"type":"text","text":"a"},{"type":"tool_result","tool_use_id":"c"}]}]}`, "no result directly after"},
		{Anthropic, `{"messages":[{"role":"user","content":[{"type":"text","text":" "}]}]}`, "blank"},
		{Anthropic, `{"messages":[` + user + `,{"role":"assistant","content":[{"type":"thinking","signature":"x"}]}]}`, "different conversation"},
		{Gemini, `{"contents":[{"role":"model","parts":[{"functionCall":{"name":"f"}}]}]}`, "no thought signature"},
		{Gemini, `{"tools":[{"functionDeclarations":[{"parametersJsonSchema":{"properties":{"a":{"const":1}}}}]}]}`, "a schema has const"},
		{Ollama, `{"messages":[` + user + `]}`, "cut in silence"},
	} {
		assert.ErrorContains(t, Request{API: c[0], Body: c[1]}.Check(), c[2])
	}
}
