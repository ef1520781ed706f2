package openai

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"workbench/modes/prompt/llm"
	"workbench/modes/prompt/llm/internal/wire"
	"workbench/transcript"
)

// chatReply reads the chunks of a chat completion.
type chatReply struct {
	wire.Reply
	server *wire.Server
	// thinkingField is the name of the thinking that is under way.
	thinkingField string
	details       []*detail
	calls         []*chatCall
	byIndex       map[int64]*chatCall
	// before and after are what stood around the text in the last chunk that held nothing else.
	before, after string
}

type chatCall struct {
	id, name  string
	arguments strings.Builder
	extra     json.RawMessage
}

// detail is an entry of reasoning_details, whose text comes in pieces.
type detail struct {
	fields map[string]any
	text   strings.Builder
}

// chunk runs for every token. Most differ from the one before only in their text, and need no parsing.
func (r *chatReply) chunk(data string) (err error) {
	if rest, same := strings.CutPrefix(data, r.before); same && r.before != "" && r.thinkingField == "" {
		if text := gjson.Parse(rest); text.Type == gjson.String && rest[len(text.Raw):] == r.after {
			r.Delta(llm.Text, text.Str)
			return nil
		}
	}
	if strings.HasPrefix(data, "[DONE]") {
		r.Over = true
		if r.Stop == "" {
			r.Stopped("stop")
		}
		return nil
	}
	for key, value := range gjson.Parse(data).ForEach {
		switch {
		case value.Type == gjson.Null:
		case key.Str == "choices":
			err = cmp.Or(err, r.choice(gjson.Parse(strings.TrimPrefix(value.Raw, "[")), data))
		case key.Str == "usage":
			r.Usage = usage(value)
		case key.Str == "x_groq" && value.Get("usage").IsObject():
			r.Usage = usage(value.Get("usage"))
		case key.Str == "error":
			err = r.server.Reported(value)
		}
	}
	return err
}

func usage(counts gjson.Result) transcript.Usage {
	count := func(path string) int { return int(counts.Get(path).Int()) }
	input := count("prompt_tokens")
	return transcript.Usage{
		Input: input,
		// xAI counts reasoning in the total, but outside completion_tokens.
		Output:     max(count("completion_tokens"), count("total_tokens")-input),
		CacheRead:  cmp.Or(count("prompt_tokens_details.cached_tokens"), count("prompt_cache_hit_tokens")),
		CacheWrite: count("prompt_tokens_details.cache_write_tokens"),
		Cost:       counts.Get("cost").Num,
	}
}

func (r *chatReply) choice(choice gjson.Result, data string) error {
	for key, value := range choice.ForEach {
		switch {
		case key.Str == "delta":
			if raw := r.delta(value); raw != "" && strings.Count(data, raw) == 1 {
				r.before, r.after, _ = strings.Cut(data, raw)
			}
		case key.Str == "finish_reason" && value.Str != "" && r.Stop != llm.Truncated:
			r.Stopped(value.Str)
		case key.Str == "error" && value.Type != gjson.Null:
			return r.server.Reported(value)
		}
	}
	return nil
}

// delta returns its text as it was written, if that was all it held.
func (r *chatReply) delta(delta gjson.Result) (raw string) {
	var field, thinking, text string
	values := 0
	for key, value := range delta.ForEach {
		if value.Type != gjson.Null && key.Str != "role" {
			values++
		}
		switch key.Str {
		case "content", "refusal":
			if value.Str != "" {
				raw = value.Raw
			}
			text += value.Str
			if value.IsArray() { // Mistral's
				for _, piece := range value.Get("#.thinking.#.text|@flatten").Array() {
					thinking += piece.Str
				}
				for _, piece := range value.Get("#.text").Array() {
					text += piece.Str
				}
			}
		case "reasoning_content", "reasoning":
			if thinking == "" { // some servers send both
				field, thinking = key.Str, value.Str
			}
		case "reasoning_details":
			for _, piece := range value.Array() {
				r.detail(piece)
			}
		case "tool_calls":
			for _, piece := range value.Array() {
				r.call(piece)
			}
		}
	}
	if thinking != "" {
		r.thinkingField = field
		r.Delta(llm.Thinking, thinking)
	}
	if text != "" {
		r.endThinking()
		r.Delta(llm.Text, text)
	}
	if values > 1 {
		return ""
	}
	return raw
}

func (r *chatReply) endThinking() {
	if r.thinkingField != "" {
		r.End(llm.Part{Kind: llm.Thinking, Replay: wire.JSON(chatReplay{Field: r.thinkingField})})
		r.thinkingField = ""
	}
}

func (r *chatReply) detail(piece gjson.Result) {
	fields, _ := piece.Value().(map[string]any)
	kind := piece.Get("type").Str
	last := len(r.details) - 1
	if last < 0 || kind == "reasoning.encrypted" || r.details[last].fields["type"] != kind {
		r.details, last = append(r.details, &detail{fields: map[string]any{}}), last+1
	}
	r.details[last].text.WriteString(piece.Get("text").Str + piece.Get("summary").Str)
	for name, value := range fields {
		if name == "text" || name == "summary" {
			value = r.details[last].text.String()
		}
		if value != nil && value != "" {
			r.details[last].fields[name] = value
		}
	}
}

// call adds a piece to its call. Some servers give every call the same index, or none, and some no
// id: a new id starts a new call, and so does a name after whole arguments.
func (r *chatReply) call(piece gjson.Result) {
	index := piece.Get("index").Int()
	id := piece.Get("id").Str
	name := piece.Get("function.name").Str
	call := r.byIndex[index]
	if call == nil || id != "" && call.id != "" && id != call.id || name != "" && call.name != "" && call.endsBefore(piece) {
		call = &chatCall{}
		r.calls = append(r.calls, call)
		if r.byIndex == nil {
			r.byIndex = map[int64]*chatCall{}
		}
		r.byIndex[index] = call
	}
	call.id, call.name = cmp.Or(call.id, id), cmp.Or(call.name, name)
	call.arguments.WriteString(piece.Get("function.arguments").String())
	if extra := piece.Get("extra_content"); extra.IsObject() {
		call.extra = json.RawMessage(extra.Raw)
	}
}

// endsBefore tells a named piece that starts another call from one that repeats this call's name.
func (c *chatCall) endsBefore(piece gjson.Result) bool {
	if piece.Get("function.name").Str != c.name {
		return true
	}
	arguments := c.arguments.String()
	return piece.Get("function.arguments").String() != "" && strings.HasSuffix(strings.TrimSpace(arguments), "}") && gjson.Valid(arguments)
}

// finish emits the calls, which are known to be whole only at the end.
func (r *chatReply) finish() {
	r.endThinking()
	for i, call := range r.calls {
		replay := chatReplay{Extra: call.extra}
		if i == 0 {
			for _, detail := range r.details {
				replay.Details = append(replay.Details, detail.fields)
			}
		}
		part := llm.Part{Kind: llm.Call, CallID: call.id, Name: call.name, Text: call.arguments.String()}
		if replay.Extra != nil || replay.Details != nil {
			part.Replay = wire.JSON(replay)
		}
		r.End(part)
	}
}
