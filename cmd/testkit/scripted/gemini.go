package scripted

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

const geminiSignature = "c2NyaXB0ZWQg"

func (s *stream) gemini() {
	chunk := func(part object) {
		s.send(object{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}}}})
	}
	for _, word := range words(s.Thinking) {
		chunk(object{"text": word, "thought": true})
	}
	for _, word := range words(s.Text) {
		chunk(object{"text": word})
	}
	if !s.goesOn() {
		return
	}
	for i, call := range s.Calls {
		part := object{"functionCall": object{"id": call.ID, "name": call.Name, "args": call.asObject()}}
		if i == 0 {
			part["thoughtSignature"] = geminiSignature
		}
		chunk(part)
	}
	s.send(object{
		"candidates":    []object{{"content": object{"role": "model", "parts": []object{{"text": ""}}}, "finishReason": s.ending("STOP", "STOP", "MAX_TOKENS")}},
		"usageMetadata": object{"promptTokenCount": s.Input, "candidatesTokenCount": s.Output, "cachedContentTokenCount": s.Cached},
	})
}

func (c *checker) gemini() {
	for _, tool := range c.body.Get("tools.#.functionDeclarations|@flatten").Array() {
		schema := tool.Get("parametersJsonSchema")
		c.tool(tool.Get("name"), schema)
		c.geminiSchema(schema)
	}
	thinking := c.body.Get("generationConfig.thinkingConfig")
	c.require(!thinking.Get("thinkingLevel").Exists() || !thinking.Get("thinkingBudget").Exists(), "both a thinking level and a budget")
	previous := "model"
	afterResults := false
	for i, content := range c.list("contents") {
		role := content.Get("role").Str
		c.require(role == "user" || role == "model", "turn %d has the role %q", i, role)
		c.require(role != previous || afterResults, "turn %d repeats the role %q", i, role)
		parts := content.Get("parts").Array()
		c.require(len(parts) > 0, "turn %d is empty", i)
		for _, part := range parts {
			c.geminiPart(part)
		}
		results := len(content.Get("parts.#.functionResponse").Array())
		afterResults = results > 0
		c.require(results == 0 || results == len(parts), "turn %d holds something beside its results", i)
		if role == "user" {
			c.settled()
		}
		previous = role
	}
	c.require(previous == "user", "the last turn is the model's")
}

func (c *checker) geminiPart(part gjson.Result) {
	id := func(of gjson.Result) string { return cmp.Or(of.Get("id").Str, of.Get("name").Str) }
	signature := part.Get("thoughtSignature").Str
	c.require(signature == "" || signature == geminiSignature || signature == "skip_thought_signature_validator" ||
		signature == "skip/thought/signature/validator", "corrupted thought signature") // the same bytes, in either base64
	call := part.Get("functionCall")
	result := part.Get("functionResponse")
	image := part.Get("inlineData")
	if strings.HasPrefix(c.request.Path, "/v1/projects/") {
		c.require(!call.Get("id").Exists() && !result.Get("id").Exists(), "Vertex's v1 takes no id in a call or a result")
	}
	switch {
	case call.Exists():
		c.require(len(c.open) > 0 || signature != "" || strings.Contains(c.request.Path, "gemini-2"), "a turn's first call has no thought signature")
		c.call(id(call), call.Get("name").Str)
	case result.Exists():
		c.result(id(result))
		c.require(result.Get("name").Str != "" && result.Get("response").IsObject(), "a result lacks its name or its response")
		for _, nested := range result.Get("parts").Array() {
			c.geminiPart(nested)
		}
	case image.Exists():
		c.image(image.Get("mimeType").Str, image.Get("data").Str)
	default:
		c.require(part.Get("text").Str != "", "a part holds no data")
	}
}

func (c *checker) geminiSchema(schema gjson.Result) {
	for _, key := range []string{"$schema", "const", "exclusiveMinimum", "exclusiveMaximum"} {
		c.require(!schema.Get(gjson.Escape(key)).Exists(), "a schema has %s", key)
	}
	for _, path := range []string{"properties.@values", "items", "anyOf"} {
		for _, inner := range schema.Get(path).Array() {
			if inner.IsObject() {
				c.geminiSchema(inner)
			}
		}
	}
}
