package anthropic

import (
	"cmp"

	"github.com/tidwall/gjson"

	"workbench/modes/prompt/llm"
	"workbench/modes/prompt/llm/internal/wire"
)

// Reply reads the events of a streamed message.
type Reply struct {
	wire.Reply
	// open are the blocks that have not stopped, by index. llama.cpp stops them all at the end.
	open     map[int64]*block
	uncached int
}

type block struct {
	start gjson.Result
	// rest is a call's arguments, or the signature of thinking.
	rest []byte
}

// Event takes one event, and returns the report of an error if it is one.
func (r *Reply) Event(event gjson.Result) (report gjson.Result) {
	switch event.Get("type").Str {
	case "content_block_delta":
		r.delta(event)
	case "content_block_start":
		start := event.Get("content_block")
		if r.open == nil {
			r.open = map[int64]*block{}
		}
		r.open[event.Get("index").Int()] = &block{start: start}
		r.Delta(llm.Thinking, start.Get("thinking").Str)
		r.Delta(llm.Text, start.Get("text").Str)
	case "content_block_stop":
		index := event.Get("index").Int()
		if block := r.open[index]; block != nil {
			r.end(block)
			delete(r.open, index)
		}
	case "message_start":
		r.count(event.Get("message.usage"))
	case "message_delta":
		r.count(event.Get("usage"))
		if reason := event.Get("delta.stop_reason").Str; reason != "" {
			r.Stopped(reason)
			r.Detail = cmp.Or(event.Get("delta.stop_details.explanation").Str, event.Get("delta.stop_details.category").Str)
		}
	case "message_stop":
		r.Over = true
		if r.Stop == "" {
			r.Stopped("end_turn")
		}
	default:
		return event.Get("error")
	}
	return gjson.Result{}
}

func (r *Reply) delta(event gjson.Result) {
	for key, value := range event.Get("delta").ForEach {
		switch key.Str {
		case "text":
			r.Delta(llm.Text, value.Str)
		case "thinking":
			r.Delta(llm.Thinking, value.Str)
		case "partial_json", "signature":
			if block := r.open[event.Get("index").Int()]; block != nil {
				block.rest = append(block.rest, value.Str...)
			}
		}
	}
}

func (r *Reply) end(b *block) {
	switch b.start.Get("type").Str {
	case "tool_use":
		r.End(llm.Part{Kind: llm.Call, CallID: b.start.Get("id").Str, Name: b.start.Get("name").Str, Text: cmp.Or(string(b.rest), b.start.Get("input").Raw)})
	case "redacted_thinking":
		r.End(llm.Part{Kind: llm.Thinking, Replay: wire.JSON(map[string]string{"data": b.start.Get("data").Str})})
	case "thinking":
		if signature := cmp.Or(string(b.rest), b.start.Get("signature").Str); signature != "" {
			r.End(llm.Part{Kind: llm.Thinking, Replay: wire.JSON(map[string]string{"signature": signature})})
		}
	}
}

// count takes running totals, any of which may be missing. The API's input leaves out the cache.
func (r *Reply) count(usage gjson.Result) {
	for name, total := range map[string]*int{
		"input_tokens": &r.uncached, "output_tokens": &r.Usage.Output,
		"cache_read_input_tokens": &r.Usage.CacheRead, "cache_creation_input_tokens": &r.Usage.CacheWrite,
	} {
		*total = cmp.Or(int(usage.Get(name).Int()), *total)
	}
	r.Usage.Input = r.uncached + r.Usage.CacheRead + r.Usage.CacheWrite
}
