package hooks

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"workbench/kernel/sys/textfile"
)

// document is a hooks file. G is what a group is decoded as: a group, or its raw keys.
type document[G any] struct {
	Hooks           map[string][]G
	DisableAllHooks bool
}

type group struct {
	Matcher string
	Hooks   []entry
}

type entry struct {
	Type, Command, If, Shell string
	Args                     []string
	Timeout                  float64
	Async, AsyncRewake       bool
}

// decode reads a hooks file, whose name says whether it is JSON or YAML.
func decode[G any](path, text string) (doc document[G], err error) {
	offset := int64(0)
	if filepath.Ext(path) != ".json" {
		var tree any
		if err := yaml.Unmarshal([]byte(text), &tree); err != nil {
			return doc, fmt.Errorf("%s: %w", path, err)
		}
		// The first pass finds wrong types with their lines. The second takes keys in any case, as JSON does.
		if err := yaml.Unmarshal([]byte(text), new(document[G])); err != nil {
			return doc, fmt.Errorf("%s: %s: a value is of the wrong kind", path, yamlLine(err))
		}
		if tree == nil {
			return doc, nil
		}
		var encoded []byte
		if encoded, err = json.Marshal(tree); err == nil {
			err = json.Unmarshal(encoded, &doc)
		}
	} else if standard, fault := textfile.StandardJSON(path, text); fault != nil {
		return doc, fault
	} else if err = json.Unmarshal(standard, &doc); err != nil {
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			offset, err = mismatch.Offset-1, fmt.Errorf("%s cannot be of type %s", cmp.Or(strings.ToLower(mismatch.Field), "the file"), mismatch.Value)
		}
	}
	if err == nil && doc.Hooks == nil && !doc.DisableAllHooks && strings.Trim(text, "{} \n\t") != "" {
		err = errors.New(`the events must be under a "hooks" key`)
	}
	if err != nil {
		return doc, textfile.Problem{Path: path, Line: textfile.LineAt(text, int(offset)), Err: err}
	}
	return doc, nil
}

func yamlLine(err error) string {
	_, rest, _ := strings.Cut(err.Error(), "line ")
	number, _, _ := strings.Cut(rest, ":")
	return "line " + number
}
