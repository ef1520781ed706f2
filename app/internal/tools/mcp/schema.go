package mcp

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// maxSchema is the most bytes in one tool's schema, which goes into every request.
const maxSchema = 64 << 10

var errLargeSchema = errors.New("its schema has more than the limit of 64 KB")

type object = map[string]any

// adaptSchema makes a tool's schema one that the model APIs take: a plain object at the top, with no
// choice of shapes there. It may allow more than the original did; the server still checks.
func adaptSchema(original any) ([]byte, error) {
	data, err := json.Marshal(original)
	if len(data) > maxSchema {
		err = errLargeSchema
	}
	var schema object
	if err == nil {
		err = json.Unmarshal(data, &schema)
	}
	if err != nil {
		return nil, err
	}
	if kind, _ := schema["type"].(string); kind != "" && kind != "object" {
		return nil, fmt.Errorf("it takes %s, and not an object of arguments", kind)
	}
	budget := 200
	properties, required := flatten(schema, schema, &budget)
	adapted := object{"type": "object", "properties": properties}
	required = slices.DeleteFunc(required, func(name string) bool { return properties[name] == nil })
	if len(required) > 0 {
		adapted["required"] = slices.Compact(slices.Sorted(slices.Values(required)))
	}
	for _, keyword := range []string{"$defs", "definitions", "additionalProperties"} {
		if value, has := schema[keyword]; has {
			adapted[keyword] = value
		}
	}
	giveItems(adapted)
	data, err = json.Marshal(adapted)
	if len(data) > maxSchema {
		return nil, errLargeSchema
	}
	return data, err
}

// flatten gathers the properties of a schema and of all the shapes it is made of. Required are those
// that every choice requires. budget bounds references that lead round in a circle.
func flatten(root, schema object, budget *int) (properties object, required []string) {
	properties = object{}
	*budget--
	if *budget < 0 {
		return properties, nil
	}
	offer := func(more object) {
		for name, property := range more {
			if old := properties[name]; old != nil && !reflect.DeepEqual(old, property) {
				property = object{"anyOf": []any{old, property}}
			}
			properties[name] = property
		}
	}
	parts := list[object](schema["allOf"])
	if reference, ok := schema["$ref"].(string); ok {
		target := root
		for _, step := range strings.Split(reference, "/")[1:] {
			target, _ = target[step].(object)
		}
		parts = append(parts, target)
	}
	for _, part := range parts {
		more, needed := flatten(root, part, budget)
		offer(more)
		required = append(required, needed...)
	}
	var common []string
	for i, choice := range slices.Concat(list[object](schema["anyOf"]), list[object](schema["oneOf"])) {
		more, needed := flatten(root, choice, budget)
		offer(more)
		if i == 0 {
			common = needed
		}
		common = slices.DeleteFunc(slices.Clone(common), func(name string) bool { return !slices.Contains(needed, name) })
	}
	own, _ := schema["properties"].(object)
	maps.Copy(properties, own)
	return properties, slices.Concat(required, common, list[string](schema["required"]))
}

func list[T any](value any) []T {
	all, _ := value.([]any)
	var typed []T
	for _, element := range all {
		if element, ok := element.(T); ok {
			typed = append(typed, element)
		}
	}
	return typed
}

// giveItems adds items to each array without, for which OpenAI would refuse the whole request.
func giveItems(value any) {
	for _, element := range list[object](value) {
		giveItems(element)
	}
	schema, _ := value.(object)
	if schema["type"] == "array" && schema["items"] == nil {
		schema["items"] = object{}
	}
	for _, inner := range schema {
		giveItems(inner)
	}
}
