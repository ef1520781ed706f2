package scripted

import (
	"bytes"
	"encoding/base64"
	"image"
	_ "image/jpeg" // for the sizes of images
	_ "image/png"
	"strings"

	"github.com/tidwall/gjson"
)

func (s *stream) anthropic() {
	body := gjson.Parse(s.request.Body)
	s.send(object{"type": "message_start", "message": object{
		"id": "msg_" + sign(body.Raw)[:8], "type": "message", "role": "assistant", "model": body.Get("model").Str, "content": []object{},
		"usage": object{"input_tokens": s.Input - s.Cached, "cache_read_input_tokens": s.Cached, "output_tokens": 1},
	}})
	index := -1
	delta := func(kind, field, text string) {
		s.send(object{"type": "content_block_delta", "index": index, "delta": object{"type": kind, field: text}})
	}
	begin := func(block object, kind, field, text string) {
		index++
		s.send(object{"type": "content_block_start", "index": index, "content_block": block})
		for _, word := range words(text) {
			delta(kind, field, word)
		}
	}
	end := func() { s.send(object{"type": "content_block_stop", "index": index}) }
	if s.Thinking != "" {
		begin(object{"type": "thinking", "thinking": "", "signature": ""}, "thinking_delta", "thinking", s.Thinking)
		delta("signature_delta", "signature", signThinking(body, body.Get("messages").Array(), s.Thinking))
		end()
	}
	if s.Text != "" {
		begin(object{"type": "text", "text": ""}, "text_delta", "text", s.Text)
	}
	if !s.goesOn() {
		return
	}
	if s.Text != "" {
		end()
	}
	for _, call := range s.Calls {
		begin(object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": object{}}, "input_json_delta", "partial_json", call.Args)
		end()
	}
	ending := object{"stop_reason": s.ending("end_turn", "tool_use", "max_tokens")}
	if s.Refusal != "" {
		ending = object{"stop_reason": "refusal", "stop_details": object{"type": "refusal", "category": "cyber", "explanation": s.Refusal}}
	}
	s.send(object{"type": "message_delta", "delta": ending, "usage": object{"output_tokens": s.Output}})
	s.send(object{"type": "message_stop"})
}

// signThinking binds thinking to the system prompt, the tools and all that came before, as the
// newest models do. Cache marks may move.
func signThinking(body gjson.Result, before []gjson.Result, thinking string) string {
	values := []any{thinking, unmarked(body.Get("system").Value()), unmarked(body.Get("tools").Value())}
	for _, message := range before {
		values = append(values, unmarked(message.Value()))
	}
	return sign(values...)
}

func unmarked(value any) any {
	switch value := value.(type) {
	case object:
		delete(value, "cache_control")
		for _, child := range value {
			unmarked(child)
		}
	case []any:
		for _, child := range value {
			unmarked(child)
		}
	}
	return value
}

func (c *checker) anthropic() {
	c.streamsFromModel()
	c.require(len(c.body.Raw) <= 32<<20, "the request is over 32 MB")
	c.require(strings.Count(c.body.Raw, `"cache_control":`) <= 4, "more than four cache marks")
	version := c.request.Header.Get("Anthropic-Version")
	c.require(version < "2026-10-21" || !c.body.Get("temperature").Exists(), "temperature: Extra inputs are not permitted")
	limit := c.body.Get("max_tokens").Int()
	c.require(limit > 0, "max_tokens is missing")
	if thinking := c.body.Get("thinking.type").Str; thinking == "enabled" || thinking == "adaptive" {
		budget, temperature := c.body.Get("thinking.budget_tokens").Int(), c.body.Get("temperature")
		c.require(thinking == "adaptive" || 1024 <= budget && budget < limit, "budget_tokens is not from 1024 to below max_tokens")
		c.require(!temperature.Exists() || temperature.Num == 1, "temperature is set beside thinking")
	}
	for _, text := range c.body.Get("system.#.text").Array() {
		c.words(text)
	}
	for _, tool := range c.body.Get("tools").Array() {
		c.tool(tool.Get("name"), tool.Get("input_schema"))
	}
	messages, last := c.list("messages"), ""
	for i, message := range messages {
		last = message.Get("role").Str
		c.require(i > 0 || last == "user", "the first message is not the user's")
		if last == "assistant" {
			c.settled()
		}
		content := message.Get("content")
		if !content.IsArray() {
			c.settled()
			c.words(content)
			continue
		}
		c.require(len(content.Array()) > 0 || last == "system", "message %d is empty", i)
		for _, block := range content.Array() {
			c.anthropicBlock(block, last, messages[:i])
		}
		if last == "user" {
			c.settled()
		}
	}
	c.require(last != "assistant", "the last message is the assistant's")
}

func (c *checker) anthropicBlock(block gjson.Result, role string, before []gjson.Result) {
	kind := block.Get("type").Str
	if role == "user" && kind != "tool_result" {
		c.settled()
	}
	switch kind {
	case "text":
		c.words(block.Get("text"))
	case "image":
		c.require(role != "assistant", "an image in the assistant's message")
		c.anthropicImage(block.Get("source"))
	case "thinking":
		c.require(!block.Get("cache_control").Exists(), "a cache mark on thinking")
		c.require(block.Get("signature").Str == signThinking(c.body, before, block.Get("thinking").Str), "thinking is bound to a different conversation")
	case "redacted_thinking":
		c.require(block.Get("data").Str != "", "redacted thinking has no data")
	case "tool_use":
		c.call(block.Get("id").Str, block.Get("name").Str)
		c.require(block.Get("input").IsObject(), "a call's input is not an object")
	case "tool_result":
		c.result(block.Get("tool_use_id").Str)
		content := block.Get("content")
		c.require(!block.Get("is_error").Bool() || len(content.Array()) > 0, "an error result is empty")
		if content.IsArray() {
			for _, inner := range content.Array() {
				c.anthropicBlock(inner, "tool", nil)
			}
		}
	default:
		c.require(false, "unknown block type %q", kind)
	}
}

func (c *checker) anthropicImage(source gjson.Result) {
	data := source.Get("data").Str
	c.image(source.Get("media_type").Str, data)
	c.require(len(data) <= 10<<20, "an image is over 10 MB")
	longest := 8000
	if strings.Count(c.body.Raw, `"media_type":`) > 20 {
		longest = 2000
	}
	raw, _ := base64.StdEncoding.DecodeString(data) // checked above
	if size, _, err := image.DecodeConfig(bytes.NewReader(raw)); err == nil {
		c.require(max(size.Width, size.Height) <= longest, "an image is over %d pixels", longest)
	}
}
