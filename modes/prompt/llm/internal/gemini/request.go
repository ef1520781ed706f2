package gemini

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
	"google.golang.org/genai"

	"workbench/modes/prompt/llm"
	"workbench/modes/prompt/llm/catalog"
	"workbench/modes/prompt/llm/internal/wire"
)

// unsigned stands in for the signature of a call that another model made.
const unsigned = "skip_thought_signature_validator"

type request struct {
	System   *genai.Content         `json:"systemInstruction,omitempty"`
	Tools    []genai.Tool           `json:"tools,omitempty"`
	Contents []genai.Content        `json:"contents"`
	Config   genai.GenerationConfig `json:"generationConfig"`
}

func (p provider) Body(req llm.Request) any {
	var body request
	if req.System != "" {
		body.System = genai.NewContentFromText(req.System, genai.RoleUser)
	}
	if len(req.Tools) > 0 {
		body.Tools = []genai.Tool{{FunctionDeclarations: declarations(req.Tools)}}
	}
	version := catalog.Version("gemini", req.Model.Name)
	older := 0 < version && version < 3
	for _, message := range wire.Tidy(req.Messages, wire.PlainID) {
		body.Contents = append(body.Contents, content(message, !older))
	}
	body.Config.MaxOutputTokens = int32(req.OutputLimit())
	if req.Temperature != nil {
		body.Config.Temperature = new(float32(*req.Temperature))
	}
	if effort := req.Effort(); effort != "" && older {
		budget := map[string]int32{"l": 1024, "m": 8192, "h": 16384, "x": 24576}[req.Think]
		body.Config.ThinkingConfig = &genai.ThinkingConfig{IncludeThoughts: true, ThinkingBudget: &budget}
	} else if effort != "" {
		body.Config.ThinkingConfig = &genai.ThinkingConfig{IncludeThoughts: true, ThinkingLevel: genai.ThinkingLevel(strings.ToUpper(effort))}
	}
	return body
}

func content(message llm.Message, demandsSignature bool) genai.Content {
	content := genai.Content{Role: genai.RoleUser}
	if message.Role == llm.Assistant {
		content.Role = genai.RoleModel
	}
	var images []*genai.Part // those of results, which follow them all
	for _, part := range message.Parts {
		signature := gjson.GetBytes(part.Replay, "signature").Str
		var made *genai.Part
		switch part.Kind {
		case llm.Image:
			made = genai.NewPartFromBytes(part.Data, part.MIME)
		case llm.Call:
			made = &genai.Part{FunctionCall: &genai.FunctionCall{ID: part.CallID, Name: part.Name, Args: decode(part.Text)}}
			if demandsSignature {
				signature, demandsSignature = cmp.Or(signature, unsigned), false
			}
		case llm.Result:
			key := "output"
			if part.IsError {
				key = "error"
			}
			made = &genai.Part{FunctionResponse: &genai.FunctionResponse{ID: part.CallID, Name: part.Name, Response: map[string]any{key: part.Text}}}
			for _, image := range part.Images {
				images = append(images, genai.NewPartFromBytes(image.Data, image.MIME))
			}
		default:
			if part.Text == "" {
				continue
			}
			made = &genai.Part{Text: part.Text, Thought: part.Kind == llm.Thinking}
		}
		// The field is bytes, and the stand-in is their URL-safe base64.
		made.ThoughtSignature, _ = base64.StdEncoding.DecodeString(strings.NewReplacer("_", "/", "-", "+").Replace(signature))
		content.Parts = append(content.Parts, made)
	}
	content.Parts = append(content.Parts, images...)
	return content
}

func declarations(tools []llm.Tool) []*genai.FunctionDeclaration {
	var declared []*genai.FunctionDeclaration
	for _, tool := range tools {
		schema := decode(string(wire.JSON(wire.Schema(tool))))
		simplify(schema)
		declared = append(declared, &genai.FunctionDeclaration{Name: tool.Name, Description: tool.Description, ParametersJsonSchema: schema})
	}
	return declared
}

// simplify removes the keywords that Gemini refuses from a schema, or from a list of them.
func simplify(node any) {
	if list, isList := node.([]any); isList {
		for _, schema := range list {
			simplify(schema)
		}
	}
	schema, _ := node.(map[string]any)
	if only, fixed := schema["const"]; fixed {
		schema["enum"] = []any{only}
	}
	for keyword, value := range schema {
		switch keyword {
		case "$schema", "const", "exclusiveMinimum", "exclusiveMaximum":
			delete(schema, keyword)
		case "items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf", "not":
			simplify(value)
		case "properties", "$defs", "definitions":
			named, _ := value.(map[string]any)
			for _, inner := range named {
				simplify(inner)
			}
		}
	}
}

// decode reads an object that is known to be sound, and keeps long numbers exact.
func decode(text string) (object map[string]any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&object)
	return object
}
