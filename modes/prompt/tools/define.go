package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"workbench/modes/prompt/llm"
)

// Define makes a tool whose arguments are the fields of the struct A: strings, ints and bools.
// A field is required unless its json tag says omitempty, and its help tag describes it.
func Define[A any](name string, category Category, description string, plan func(context.Context, A) (*Action, error)) Tool {
	parameters := schemaOf(reflect.TypeFor[A]())
	encoded, _ := json.Marshal(parameters) // it holds nothing but strings
	return Tool{
		Tool:     llm.Tool{Name: name, Description: description, Schema: encoded},
		Category: category,
		Plan: func(ctx context.Context, raw json.RawMessage) (*Action, error) {
			var arguments A
			if err := parameters.decode(raw, &arguments); err != nil {
				return nil, err
			}
			return plan(ctx, arguments)
		},
	}
}

type schema struct {
	Type        string            `json:"type"`
	Description string            `json:"description,omitempty"`
	Properties  map[string]schema `json:"properties,omitempty"`
	Required    []string          `json:"required,omitempty"`
}

func schemaOf(arguments reflect.Type) schema {
	types := map[reflect.Kind]string{reflect.String: "string", reflect.Int: "integer", reflect.Bool: "boolean"}
	object := schema{Type: "object", Properties: map[string]schema{}}
	for field := range arguments.Fields() {
		name, optional := strings.CutSuffix(field.Tag.Get("json"), ",omitempty")
		object.Properties[name] = schema{Type: types[field.Type.Kind()], Description: field.Tag.Get("help")}
		if !optional {
			object.Required = append(object.Required, name)
		}
	}
	return object
}

// decode insists on every required argument: a missing new_text or content must not pass for an empty one.
func (s schema) decode(raw json.RawMessage, into any) error {
	raw = json.RawMessage(cmp.Or(strings.TrimSpace(string(raw)), "{}"))
	var given map[string]any
	if err := json.Unmarshal(raw, &given); err != nil {
		return fmt.Errorf("the arguments are not a JSON object: %w", err)
	}
	for _, name := range s.Required {
		if given[name] == nil {
			return fmt.Errorf("the argument %q is missing", name)
		}
	}
	for name, value := range given {
		// Small models often quote a number or a boolean.
		if text, quoted := value.(string); quoted && slices.Contains([]string{"integer", "boolean"}, s.Properties[name].Type) && json.Valid([]byte(text)) {
			given[name] = json.RawMessage(text)
			raw, _ = json.Marshal(given) // it was just decoded
		}
	}
	err := json.Unmarshal(raw, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("the argument %q must be of type %s, not %s", mismatch.Field, s.Properties[mismatch.Field].Type, mismatch.Value)
	}
	return err
}
