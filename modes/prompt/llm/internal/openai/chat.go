package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/shared"
	"github.com/tidwall/gjson"

	"workbench/modes/prompt/llm"
	"workbench/modes/prompt/llm/catalog"
	"workbench/modes/prompt/llm/internal/wire"
)

type chat struct{ server }

// Chat speaks Chat Completions.
func Chat(to *wire.Server) llm.Provider { return chat{newServer(to)} }

func (c chat) Stream(ctx context.Context, req llm.Request, emit func(llm.Event)) (llm.Response, error) {
	var raw *http.Response
	service := sdk.NewChatCompletionService(c.options(&raw)...)
	if err := service.NewStreaming(ctx, c.params(req)).Err(); err != nil {
		return llm.Response{}, c.Failure(ctx, err)
	}
	reply := &chatReply{Reply: wire.Reply{Emit: emit}, server: c.Server}
	if err := c.ReadEvents(ctx, raw, &reply.Reply, reply.chunk); err != nil {
		return reply.Response, err
	}
	reply.finish()
	return reply.Response, nil
}

func (c chat) Body(req llm.Request) any { return c.Streamed(c.params(req)) }

func (c chat) params(req llm.Request) sdk.ChatCompletionNewParams {
	params := sdk.ChatCompletionNewParams{Model: req.Model.Name, Messages: c.messages(req)}
	for _, tool := range req.Tools {
		params.Tools = append(params.Tools, sdk.ChatCompletionFunctionTool(shared.FunctionDefinitionParam{
			Name: tool.Name, Description: sdk.String(tool.Description), Parameters: wire.Schema(tool),
		}))
	}
	if !c.is("mistral") { // which refuses fields that it does not know, and sends usage unasked
		params.StreamOptions.IncludeUsage = sdk.Bool(true)
	}
	openRouter := c.is("openrouter")
	// OpenAI is strict about its reasoning models, wherever they are served.
	strict := req.Model.Thinks && !openRouter && (c.is("openai") || c.is("azure") || catalog.IsOpenAIReasoner(req.Model.Name))
	if limit := int64(req.OutputLimit()); limit > 0 && (strict || c.is("openai") || c.is("azure")) {
		params.MaxCompletionTokens = sdk.Int(limit)
	} else if limit > 0 {
		params.MaxTokens = sdk.Int(limit)
	}
	if req.Temperature != nil && !strict {
		params.Temperature = sdk.Float(*req.Temperature)
	}
	if !openRouter {
		params.ReasoningEffort = shared.ReasoningEffort(req.Effort())
		if strict && len(req.Tools) > 0 && catalog.Version("gpt", req.Model.Name) >= 5.4 { // these take both only through Responses
			params.ReasoningEffort = shared.ReasoningEffortNone
		}
		return params
	}
	extra := map[string]any{}
	if effort := req.Effort(); effort != "" {
		extra["reasoning"] = map[string]string{"effort": effort}
	}
	if strings.HasPrefix(req.Model.Name, "anthropic/") {
		extra["cache_control"] = map[string]string{"type": "ephemeral"}
	}
	params.SetExtraFields(extra)
	return params
}

func (c chat) messages(req llm.Request) []sdk.ChatCompletionMessageParamUnion {
	var messages []sdk.ChatCompletionMessageParamUnion
	if req.System != "" {
		messages = append(messages, sdk.SystemMessage(req.System))
	}
	// Mistral's rules come with the templates of its models, wherever they run.
	name := strings.ToLower(req.Model.Name)
	mistral, takesID := c.is("mistral") || strings.Contains(name, "stral"), wire.PlainID
	if mistral {
		takesID = func(id string) bool { return len(id) == 9 && wire.PlainID(id) && !strings.ContainsAny(id, "_-") }
	}
	for _, message := range wire.Tidy(req.Messages, takesID) {
		if message.Role == llm.Assistant {
			messages = append(messages, assistantMessage(message.Parts, c.reasoningRule(name)))
			continue
		}
		var rest []llm.Part
		for _, part := range message.Parts {
			if part.Kind != llm.Result {
				rest = append(rest, part)
				continue
			}
			messages = append(messages, sdk.ToolMessage(part.Text, part.CallID))
			if len(part.Images) > 0 {
				rest = append(append(rest, llm.Part{Kind: llm.Text, Text: "From the result of " + part.Name + ":"}), part.Images...)
			}
		}
		if len(rest) > 0 && mistral && message.Parts[0].Kind == llm.Result {
			messages = append(messages, sdk.AssistantMessage("I have the results."))
		}
		if len(rest) > 0 {
			messages = append(messages, userMessage(rest))
		}
	}
	return messages
}

func userMessage(parts []llm.Part) sdk.ChatCompletionMessageParamUnion {
	// Every server takes a string, and not every one takes parts.
	if !slices.ContainsFunc(parts, func(part llm.Part) bool { return part.Kind == llm.Image }) {
		return sdk.UserMessage(wire.Joined(llm.Text, parts))
	}
	var content []sdk.ChatCompletionContentPartUnionParam
	for _, part := range parts {
		if part.Kind == llm.Image {
			content = append(content, sdk.ImageContentPart(sdk.ChatCompletionContentPartImageImageURLParam{URL: wire.DataURL(part)}))
		} else {
			content = append(content, sdk.TextContentPart(part.Text))
		}
	}
	return sdk.UserMessage(content)
}

// chatReplay is what a server wants back with its calls.
type chatReplay struct {
	// Field, on thinking, is the name that it came under.
	Field string `json:"field,omitempty"`
	// Details is OpenRouter's reasoning_details, kept with the first call.
	Details []map[string]any `json:"details,omitempty"`
	// Extra is Google's extra_content, which holds a call's signature.
	Extra json.RawMessage `json:"extra,omitempty"`
}

// reasoningRule says which of its earlier messages a model refuses without reasoning_content, be that empty.
type reasoningRule int

const (
	reasoningOptional reasoningRule = iota
	reasoningWithCalls
	reasoningAlways
)

// reasoningRule goes by the model's name too, since gateways serve the same models.
func (c chat) reasoningRule(model string) reasoningRule {
	switch {
	case strings.Contains(model, "deepseek") || c.is("deepseek"):
		return reasoningAlways
	case strings.Contains(model, "kimi") || c.is("moonshot"):
		return reasoningWithCalls
	}
	return reasoningOptional
}

func assistantMessage(parts []llm.Part, rule reasoningRule) sdk.ChatCompletionMessageParamUnion {
	message := &sdk.ChatCompletionAssistantMessageParam{}
	if text := wire.Joined(llm.Text, parts); text != "" {
		message.Content.OfString = sdk.String(text)
	}
	field, extra := "", map[string]any{}
	for _, part := range parts {
		var replay chatReplay
		_ = json.Unmarshal(part.Replay, &replay) // most parts have none
		field = cmp.Or(field, replay.Field)
		if replay.Details != nil {
			extra["reasoning_details"] = replay.Details
		}
		if part.Kind == llm.Call {
			call := &sdk.ChatCompletionMessageFunctionToolCallParam{ID: part.CallID}
			call.Function.Name, call.Function.Arguments = part.Name, part.Text
			if gjson.ParseBytes(replay.Extra).IsObject() {
				call.SetExtraFields(map[string]any{"extra_content": replay.Extra})
			}
			message.ToolCalls = append(message.ToolCalls, sdk.ChatCompletionMessageToolCallUnionParam{OfFunction: call})
		}
	}
	calls := len(message.ToolCalls) > 0
	switch {
	case len(extra) > 0: // OpenRouter makes the field from its details
	case rule == reasoningAlways, rule == reasoningWithCalls && calls:
		extra["reasoning_content"] = wire.Joined(llm.Thinking, parts)
	case field != "" && calls:
		extra[field] = wire.Joined(llm.Thinking, parts)
	}
	message.SetExtraFields(extra)
	return sdk.ChatCompletionMessageParamUnion{OfAssistant: message}
}
