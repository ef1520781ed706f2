// Package guidance reads what people write for the model: instructions, roles, skills and memory.
package guidance

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"workbench/kernel/sys/textfile"
)

// Field is one key's value in a file's front matter. Value is empty for a list or a table.
type Field struct {
	Value string
	Line  int
	list  []string
}

// text is the value, or a list as it was written.
func (f Field) text() string {
	if f.list != nil {
		return "[" + strings.Join(f.list, ", ") + "]"
	}
	return f.Value
}

var listItem = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\s,(]+(\([^)]*\))?`) })

// items reads a list, or text in which commas or spaces divide the items, as in "Read, Bash(git log *)".
func (f Field) items() []string {
	if f.list != nil {
		return f.list
	}
	return listItem().FindAllString(f.Value, -1)
}

// document is markdown with optional YAML front matter.
type document struct {
	path string
	// fields has lower-case keys.
	fields map[string]Field
	body   string
}

// field finds a key, with or without hyphens and underscores.
func (d document) field(key string) Field {
	plain := strings.NewReplacer("-", "", "_", "").Replace
	for _, written := range slices.Sorted(maps.Keys(d.fields)) {
		if strings.EqualFold(plain(written), plain(key)) {
			return d.fields[written]
		}
	}
	return Field{}
}

// given lists those of some keys that the document has.
func (d document) given(keys ...string) []string {
	return slices.DeleteFunc(keys, func(key string) bool { return d.field(key).Line == 0 })
}

func (d document) flag(key string, otherwise bool) (bool, error) {
	field := d.field(key)
	if field.Value == "" {
		return otherwise, nil
	}
	value, ok := textfile.Bool(field.Value)
	if !ok {
		return otherwise, d.problem(field.Line, key+" takes true or false")
	}
	return value, nil
}

func (d document) problem(line int, message string) error {
	return textfile.Problem{Path: d.path, Line: line, Err: errors.New(message)}
}

func readDocument(path string) (document, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return document{}, err
	}
	return parseDocument(path, text)
}

func parseDocument(path, text string) (document, error) {
	fence := func(line string) bool { return strings.TrimRight(line, " \t") == "---" }
	opening := textfile.LineAt(text, len(text)-len(strings.TrimLeft(text, " \t\n")))
	lines := strings.Split(text, "\n")
	if strings.TrimSpace(lines[opening-1]) != "---" {
		return document{path: path, body: strings.TrimSpace(text)}, nil
	}
	for end := opening; end < len(lines); end++ {
		if fence(lines[end]) {
			clear(lines[:opening]) // YAML then counts lines as the file does
			fields, err := parseFields(path, lines[:end])
			return document{path, fields, strings.TrimSpace(strings.Join(lines[end+1:], "\n"))}, err
		}
	}
	return document{}, textfile.Problem{Path: path, Line: opening, Err: errors.New("this front matter has no closing ---")}
}

func parseFields(path string, lines []string) (map[string]Field, error) {
	for i, line := range lines {
		lines[i] = strings.ReplaceAll(line, "\u00a0", " ") // as in text copied from a web page
	}
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(strings.Join(lines, "\n")), &root); err != nil {
		if yaml.Unmarshal([]byte(quoteProse(lines)), &root) != nil {
			line, message := 1, strings.TrimPrefix(err.Error(), "yaml: ")
			if n, _ := fmt.Sscanf(message, "line %d:", &line); n == 1 {
				_, message, _ = strings.Cut(message, ": ")
			}
			return nil, textfile.Problem{Path: path, Line: line, Err: errors.New("in the front matter: " + message)}
		}
	}
	fields := map[string]Field{}
	if len(root.Content) == 0 {
		return fields, nil
	}
	table := root.Content[0]
	if table.Kind != yaml.MappingNode {
		return nil, textfile.Problem{Path: path, Line: table.Line, Err: errors.New("front matter is lines of the form key: value")}
	}
	for i := 0; i < len(table.Content); i += 2 {
		key, value := table.Content[i], table.Content[i+1]
		if value.Tag == "!!null" {
			continue
		}
		field := Field{Value: strings.TrimSpace(value.Value), Line: key.Line}
		if value.Kind == yaml.SequenceNode {
			field.list = []string{}
			for _, item := range value.Content {
				field.list = append(field.list, item.Value)
			}
		}
		fields[strings.ToLower(key.Value)] = field
	}
	return fields, nil
}

// quoteProse mends "description: Use when: ..." and "argument-hint: [a] [b]", which are not YAML, but
// which other agents accept.
func quoteProse(lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		key, value, _ := strings.Cut(line, ": ")
		isProse := slices.Contains([]string{"description", "argument-hint", "when_to_use", "tools", "allowed-tools"}, strings.ToLower(key))
		value = strings.TrimSpace(value)
		if isProse && value != "" && !strings.ContainsAny(value[:1], `"'|>`) && (value[0] != '[' || !strings.HasSuffix(key, "tools")) {
			line = key + ": '" + strings.ReplaceAll(value, "'", "''") + "'"
		}
		text.WriteString(line + "\n")
	}
	return text.String()
}
