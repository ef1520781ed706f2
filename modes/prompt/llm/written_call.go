package llm

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// callStarts are how a call that is written as text begins, less its blanks.
var callStarts = []string{
	"<tool_call>", "<function=",
	`{"name"`, `{"arguments"`, `{"type":"function"`, `[{"name"`,
	"```json" + `{"name"`, "```" + `{"name"`,
}

// startsCall reports whether text begins as a call does, or else whether it still could.
func startsCall(text string) (sure, possible bool) {
	const longestStart = 80
	start := strings.Join(strings.Fields(text[:min(len(text), longestStart)]), "")
	for _, known := range callStarts {
		sure = sure || strings.HasPrefix(start, known)
		possible = possible || len(text) < longestStart && strings.HasPrefix(known, start)
	}
	return sure, possible
}

// writtenCalls reads text that is nothing but calls of the tools. It returns none for any other text.
func writtenCalls(text string, tools []Tool) []Part {
	text = strings.TrimSpace(text)
	if fenced, isFenced := strings.CutPrefix(text, "```"); isFenced {
		text = strings.TrimSuffix(strings.TrimPrefix(fenced, "json"), "```")
	}
	var calls []Part
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		body, tagged := strings.CutPrefix(text, "<tool_call>")
		body = strings.TrimSpace(body)
		var found []Part
		if strings.HasPrefix(body, "<function=") {
			found, text = markupCall(body, tools)
		} else {
			found, text = jsonCalls(body)
		}
		// Without the tag, only a tool's name tells a call from JSON that the user asked for.
		unknown := slices.ContainsFunc(found, func(call Part) bool { return findTool(tools, call.Name) == nil })
		if len(found) == 0 || unknown && !tagged {
			return nil
		}
		text = strings.TrimPrefix(strings.TrimSpace(text), "</tool_call>")
		calls = append(calls, found...)
	}
	return calls
}

// jsonCalls reads one object, or one list of them, from the start of text.
func jsonCalls(text string) (calls []Part, rest string) {
	decoder := json.NewDecoder(strings.NewReader(text))
	var value json.RawMessage
	if decoder.Decode(&value) != nil {
		return nil, ""
	}
	for _, call := range gjson.ParseBytes(value).Array() {
		if inner := call.Get("function"); inner.IsObject() {
			call = inner
		}
		// The arguments are an object, or a string that holds one.
		arguments := cmp.Or(call.Get("arguments").String(), call.Get("parameters").String())
		if call.Get("name").Str == "" || call.Get("description").Exists() || !gjson.Parse(arguments).IsObject() {
			return nil, ""
		}
		calls = append(calls, newCall(call.Get("name").Str, arguments))
	}
	return calls, text[decoder.InputOffset():]
}

// markupCall reads Qwen's <function=NAME><parameter=KEY>VALUE</parameter></function> from the start of text.
func markupCall(text string, tools []Tool) (calls []Part, rest string) {
	name, rest, _ := strings.Cut(strings.TrimPrefix(text, "<function="), ">")
	var schema gjson.Result
	if tool := findTool(tools, name); tool != nil {
		schema = gjson.GetBytes(tool.Schema, "properties")
	}
	arguments := map[string]any{}
	for {
		parameter, more := strings.CutPrefix(strings.TrimSpace(rest), "<parameter=")
		if !more {
			break
		}
		key, value, _ := strings.Cut(parameter, ">")
		value, rest, _ = strings.Cut(value, "</parameter>")
		value = strings.TrimSuffix(strings.TrimPrefix(value, "\n"), "\n")
		arguments[key] = value
		if kind := schema.Get(gjson.Escape(key) + ".type"); kind.Exists() && kind.Str != "string" && gjson.Valid(value) {
			arguments[key] = json.RawMessage(value)
		}
	}
	rest, closed := strings.CutPrefix(strings.TrimSpace(rest), "</function>")
	encoded, err := json.Marshal(arguments)
	if !closed || err != nil {
		return nil, ""
	}
	return []Part{newCall(name, string(encoded))}, rest
}

func findTool(tools []Tool, name string) *Tool {
	for i := range tools {
		if tools[i].Name == name {
			return &tools[i]
		}
	}
	return nil
}

func newCall(name, arguments string) Part {
	return Part{Kind: Call, CallID: NewCallID(), Name: name, Text: arguments}
}

// NewCallID makes an id of the form that every API takes.
func NewCallID() string { return rand.Text()[:9] }
