// Package dialect understands calls that a model learnt from other harnesses. It turns their tool names,
// argument names and shapes into ours before the gate sees them, and drops nothing on the way.
package dialect

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"workbench/modes/prompt/tools"
)

// Call is a call as it will run.
type Call struct {
	Tool      tools.Tool
	Arguments string
	// Notes tell the model of arguments that can have no effect here.
	Notes []string
}

// draft is a call while it is translated.
type draft struct {
	table []tools.Tool
	// calledAs is the name that the model used.
	calledAs  string
	tool      tools.Tool
	rules     map[string]rule
	arguments map[string]any
	notes     []string
}

// Translate finds the tool that a call means, and gives it the arguments in its own terms. An argument
// that means nothing here stays as it is, for the tool to refuse.
func Translate(table []tools.Tool, name, arguments string) (Call, error) {
	tool, implied, err := resolve(table, name)
	if err != nil {
		return Call{}, err
	}
	unchanged := Call{Tool: tool, Arguments: arguments}
	known, isBuiltIn := dialects()[tool.Name]
	if !isBuiltIn {
		return unchanged, nil
	}
	given, wasObject := parse(arguments, known.bare)
	if given == nil {
		return unchanged, nil
	}
	d := &draft{table: table, calledAs: name, tool: tool, rules: known.arguments, arguments: map[string]any{}}
	if err := d.translate(known, given, implied); err != nil {
		return Call{}, fmt.Errorf("%w. Nothing was done", err)
	}
	if wasObject && reflect.DeepEqual(d.arguments, given) {
		unchanged.Notes = d.notes
		return unchanged, nil
	}
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(d.arguments)
	return Call{d.tool, strings.TrimSpace(encoded.String()), d.notes}, err
}

// resolve also returns the arguments that the name itself stands for.
func resolve(table []tools.Tool, name string) (tools.Tool, map[string]any, error) {
	if tool, found := find(table, name); found {
		return tool, nil, nil
	}
	plain := fold(name[strings.LastIndexAny(name, ".:")+1:]) // as in functions.shell
	var names []string
	for _, tool := range table {
		if fold(tool.Name) == plain {
			return tool, nil, nil
		}
		names = append(names, tool.Name)
	}
	for _, tool := range append(slices.Clip(table), todoTool()) {
		if implied, found := lookUp(dialects()[tool.Name].names, plain); found {
			return tool, implied, nil
		}
	}
	for _, web := range []string{"web_fetch", "web_search"} {
		if _, isOtherName := lookUp(dialects()[web].names, plain); isOtherName || fold(web) == plain {
			return tools.Tool{}, nil, fmt.Errorf("there is no tool named %.100q: the web is off for you, and only the user can turn it on", name)
		}
	}
	return tools.Tool{}, nil, fmt.Errorf("there is no tool named %.100q; there are %s", name, strings.Join(names, ", "))
}

func find(table []tools.Tool, name string) (tools.Tool, bool) {
	if at := slices.IndexFunc(table, func(tool tools.Tool) bool { return tool.Name == name }); at >= 0 {
		return table[at], true
	}
	return tools.Tool{}, false
}

// fold makes filePath and file_path the same. A flag keeps its case, since -c is not -C.
func fold(name string) string {
	if strings.HasPrefix(name, "-") {
		return name
	}
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", ""))
}

// lookUp finds a name in a map whose keys are lists of names.
func lookUp[V any](rows map[string]V, name string) (value V, found bool) {
	name = fold(name)
	for names, value := range rows {
		if slices.ContainsFunc(strings.Fields(names), func(other string) bool { return fold(other) == name }) {
			return value, true
		}
	}
	return value, false
}

// parse reads the arguments, which may be encoded twice, or be just the text of the argument bare.
// It returns nil for what it cannot read.
func parse(text, bare string) (arguments map[string]any, wasObject bool) {
	var unquoted string
	isQuoted := json.Unmarshal([]byte(text), &unquoted) == nil
	if isQuoted {
		text = unquoted
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	switch {
	case json.Valid([]byte(text)) && decoder.Decode(&arguments) == nil:
		return arguments, !isQuoted
	case bare != "" && text != "" && (isQuoted || strings.HasPrefix(text, patchStart)):
		return map[string]any{bare: text}, false
	}
	return nil, false
}

func (d *draft) translate(known dialect, given, implied map[string]any) error {
	if err := d.take(given); err != nil {
		return err
	}
	for name, value := range implied {
		if !d.has(name) {
			d.arguments[name] = value
		}
	}
	if known.reshape == nil {
		return nil
	}
	return known.reshape(d)
}

// take adds arguments, each by its rule if the tool does not list it.
func (d *draft) take(given map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		own := d.listed(name)
		apply, hasRule := lookUp(d.rules, name)
		if own != "" || !hasRule {
			apply = as(cmp.Or(own, name))
		}
		if given[name] == nil {
			continue
		}
		if err := apply(d, name, given[name]); err != nil {
			return err
		}
	}
	return nil
}

// listed is the tool's own spelling of an argument, or empty.
func (d *draft) listed(name string) string {
	for _, own := range gjson.GetBytes(d.tool.Schema, "properties.@keys").Array() {
		if fold(own.Str) == fold(name) {
			return own.Str
		}
	}
	return ""
}

func (d *draft) has(name string) bool { return d.arguments[name] != nil }

func (d *draft) set(name string, value any) error {
	if d.has(name) && fmt.Sprint(d.arguments[name]) != fmt.Sprint(value) {
		return fmt.Errorf("the call gives %s two different values, under two names", name)
	}
	d.arguments[name] = value
	return nil
}

// remove takes an argument out, and returns its value.
func (d *draft) remove(name string) any {
	value := d.arguments[name]
	delete(d.arguments, name)
	return value
}
