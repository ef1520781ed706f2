package scripted

import "github.com/tidwall/gjson"

func (s *stream) ollama() {
	s.w.Header().Set("Content-Type", "application/x-ndjson")
	line := func(field string, value any) {
		s.send(object{"message": object{"role": "assistant", field: value}, "done": false})
	}
	for _, word := range words(s.Thinking) {
		line("thinking", word)
	}
	for _, word := range words(s.Text) {
		line("content", word)
	}
	if !s.goesOn() {
		return
	}
	for _, call := range s.Calls {
		line("tool_calls", []object{{"id": call.ID, "function": object{"name": call.Name, "arguments": call.asObject()}}})
	}
	s.send(object{"done": true, "done_reason": s.ending("stop", "stop", "length"), "prompt_eval_count": s.Input, "eval_count": s.Output})
}

func (c *checker) ollama() {
	c.streamsFromModel()
	c.require(c.body.Get("options.num_ctx").Int() > 0 && c.body.Get("truncate").Type == gjson.False && c.body.Get("shift").Type == gjson.False,
		"without num_ctx, truncate:false and shift:false, history is cut in silence")
	for _, tool := range c.body.Get("tools").Array() {
		c.tool(tool.Get("function.name"), tool.Get("function.parameters"))
	}
	last := ""
	for _, message := range c.list("messages") {
		last = message.Get("role").Str
		if last == "tool" {
			c.result(message.Get("tool_call_id").Str)
		} else {
			c.settled()
		}
		c.require(message.Get("content").Type == gjson.String, "content is not a string")
		for _, image := range message.Get("images").Array() {
			c.base64(image.Str)
		}
		for _, call := range message.Get("tool_calls").Array() {
			c.call(call.Get("id").Str, call.Get("function.name").Str)
			c.require(call.Get("function.arguments").IsObject(), "arguments are not an object")
		}
	}
	c.settled()
	c.require(last == "user" || last == "tool", "the last message is the %s's", last)
}
