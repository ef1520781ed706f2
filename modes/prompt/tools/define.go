package tools

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"workbench/modes/prompt/llm"
)

// Define makes a tool whose arguments are the fields of the struct A, which may hold lists, maps and
// other structs. A field is required unless its json tag says omitempty, and its help tag describes it.
// It panics if A has no JSON form.
func Define[A any](name string, category Category, description string, plan func(context.Context, A) (*Action, error)) Tool {
	schema, err := jsonschema.For[A](&jsonschema.ForOptions{
		TypeSchemas: map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[json.RawMessage](): {}},
	})
	if err != nil {
		panic(fmt.Sprintf("the arguments of the tool %s: %v", name, err))
	}
	tailor(schema, reflect.TypeFor[A]())
	encoded, _ := json.Marshal(schema) // an inferred schema is valid
	return Tool{
		Tool:     llm.Tool{Name: name, Description: description, Schema: encoded},
		Category: category,
		Plan: func(ctx context.Context, raw json.RawMessage) (*Action, error) {
			var arguments A
			if err := decode(schema, raw, &arguments); err != nil {
				return nil, err
			}
			return plan(ctx, arguments)
		},
	}
}

// tailor adds the help tags to the schema of a type. It drops lists of types and the ban on other
// properties, which cost tokens in every request and which some APIs refuse.
func tailor(schema *jsonschema.Schema, of reflect.Type) {
	for of.Kind() == reflect.Pointer {
		of = of.Elem()
	}
	if len(schema.Types) > 0 { // null, and the real type
		schema.Type = schema.Types[len(schema.Types)-1]
		schema.Types = nil
	}
	switch {
	case schema.Type == "":
		// An empty schema would be written as true.
		schema.Description = cmp.Or(schema.Description, "Any JSON value")
	case schema.Items != nil:
		tailor(schema.Items, of.Elem())
	case of.Kind() == reflect.Map:
		tailor(schema.AdditionalProperties, of.Elem())
	case of.Kind() == reflect.Struct:
		schema.AdditionalProperties = nil
		for _, field := range reflect.VisibleFields(of) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if property := schema.Properties[cmp.Or(name, field.Name)]; property != nil && !field.Anonymous {
				property.Description = cmp.Or(field.Tag.Get("help"), property.Description)
				tailor(property, field.Type)
			}
		}
	}
}

func decode(schema *jsonschema.Schema, raw json.RawMessage, into any) error {
	raw = bytes.TrimSpace(raw)
	if len(raw) == 0 || string(raw) == "null" {
		raw = []byte("{}")
	}
	if err := json.Unmarshal(raw, new(map[string]json.RawMessage)); err != nil {
		return fmt.Errorf("the arguments are not a JSON object: %w", err)
	}
	raw, err := conform(schema, raw, "")
	if err != nil {
		return err
	}
	err = json.Unmarshal(raw, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		wanted, _ := jsonschema.ForType(mismatch.Type, nil) // it is a part of a type that has a schema
		tailor(wanted, mismatch.Type)
		return fmt.Errorf("the argument %q must be of type %s, not %s", mismatch.Field, wanted.Type, mismatch.Value)
	}
	return err
}

// conform insists on every required argument, since a missing new_text or content must not pass for an
// empty one. It also unquotes numbers, booleans, lists and objects, which small models often quote.
// A value of the wrong type is left for the decoder to name.
func conform(schema *jsonschema.Schema, value json.RawMessage, path string) (json.RawMessage, error) {
	if schema == nil || slices.Contains([]string{"", "string"}, schema.Type) {
		return value, nil
	}
	var quoted string
	if json.Unmarshal(value, &quoted) == nil && quoted != "null" && json.Valid([]byte(quoted)) {
		value = []byte(quoted)
	}
	var (
		items  []json.RawMessage
		fields map[string]json.RawMessage
		err    error
	)
	switch {
	case schema.Type == "array" && json.Unmarshal(value, &items) == nil:
		for i, item := range items {
			items[i], err = conform(schema.Items, item, fmt.Sprintf("%s%d.", path, i))
			if err != nil {
				return nil, err
			}
		}
		return json.Marshal(items)
	case schema.Type == "object" && json.Unmarshal(value, &fields) == nil && fields != nil:
		for _, name := range schema.Required {
			if fields[name] == nil || string(fields[name]) == "null" {
				return nil, fmt.Errorf("the argument %q is missing", path+name)
			}
		}
		for name, field := range fields {
			fields[name], err = conform(cmp.Or(schema.Properties[name], schema.AdditionalProperties), field, path+name+".")
			if err != nil {
				return nil, err
			}
		}
		return json.Marshal(fields)
	}
	return value, nil
}
