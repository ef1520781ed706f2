package config

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	"workbench/app/internal/guidance"
	"workbench/kernel/sys/textfile"
)

// assignment gives one setting a value.
type assignment struct {
	key    key
	value  reflect.Value
	source string
}

// layer is the assignments from one place. A later one wins.
type layer []assignment

// The layers, from the weakest.
const (
	userLayer = iota
	projectLayer
	roleLayer
	variableLayer
	flagLayer
	sessionLayer
	layerCount
)

func parseAssignment(name, text, source string) (assignment, error) {
	row, k, err := lookup(parseKey(strings.TrimSpace(name)))
	if err != nil {
		return assignment{}, err
	}
	row.key = k
	value, err := row.parse(text)
	return assignment{k, value, source}, err
}

func (l layer) sets(k key) bool {
	return slices.ContainsFunc(l, func(a assignment) bool { return slices.Equal(a.key, k) })
}

func (l layer) without(section key) layer {
	return slices.DeleteFunc(slices.Clone(l), func(a assignment) bool { return a.key.within(section) })
}

func merge(layers [layerCount]layer) *Settings {
	settings := defaults[Settings]()
	apply := func(layers ...layer) {
		for _, a := range slices.Concat(layers...) {
			assign(reflect.ValueOf(&settings).Elem(), a.key, a.value)
		}
	}
	apply(layers[userLayer])
	own := settings.Permissions
	apply(layers[projectLayer])
	settings.Permissions.keepGuards(own)
	apply(layers[roleLayer:]...)
	return &settings
}

// variable is the name of the environment variable for a setting, or empty if its key holds a name.
func (s setting) variable() string {
	if slices.Contains(s.key, anyName) {
		return ""
	}
	return "WORKBENCH_" + strings.ToUpper(strings.Join(s.key, "_"))
}

func fromVariables() (layer, error) {
	var values layer
	for _, s := range table() {
		if text := os.Getenv(s.variable()); text != "" {
			a, err := parseAssignment(s.key.String(), text, s.variable())
			if err != nil {
				return nil, fmt.Errorf("%s: %w", s.variable(), err)
			}
			values = append(values, a)
		}
	}
	return values, nil
}

// FlagError is a fault in Options.Flags, and so in the usage of the command line.
type FlagError struct{ error }

func fromFlags(flags []string) (layer, error) {
	var values layer
	for _, flag := range flags {
		name, text, found := strings.Cut(flag, "=")
		if !found {
			return nil, FlagError{fmt.Errorf("%q is not of the form KEY=VALUE", flag)}
		}
		a, err := parseAssignment(name, text, "command line")
		if err != nil {
			return nil, FlagError{err}
		}
		values = append(values, a)
	}
	return values, nil
}

// fromRole reads a role and the settings in its front matter. An empty name is no role.
func fromRole(name string) (guidance.Role, layer, error) {
	if name == "" || name == guidance.NoRole {
		return guidance.Role{}, nil, nil
	}
	role, err := Roles().Load(name)
	if err != nil {
		return guidance.Role{}, nil, err
	}
	var values layer
	for _, name := range []string{"provider", "model", "temperature", "think", "max_tokens"} {
		field, given := role.Fields[name]
		for typed, other := range role.Fields { // other programs keep their own keys here, "mode" among them
			if !given && typed != "mode" && IsTypo(typed, name) {
				return guidance.Role{}, nil, textfile.Problem{Path: role.Path, Line: other.Line, Err: fmt.Errorf("there is no key %s; the nearest is %s", typed, name)}
			}
		}
		if provider := role.Fields["provider"].Value; name == "model" && provider != "" {
			field.Value = provider + "/" + strings.TrimPrefix(field.Value, provider+"/")
		}
		if field.Value != "" && name != "provider" {
			a, err := parseAssignment(name, field.Value, "role "+role.Name)
			if err != nil {
				return guidance.Role{}, nil, textfile.Problem{Path: role.Path, Line: field.Line, Err: err}
			}
			values = append(values, a)
		}
	}
	return role, values, nil
}
