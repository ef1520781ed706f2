// Package guidance reads what people write for the model: instructions, roles, skills and memory.
package guidance

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"workbench/kernel/sys/textfile"
)

// Field is a single value from a file's front matter.
type Field struct {
	Value string
	Line  int
}

// document is markdown with optional YAML front matter.
type document struct {
	// fields has lower-case keys, and leaves out lists and tables.
	fields map[string]Field
	body   string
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
		return document{body: strings.TrimSpace(text)}, nil
	}
	for end := opening; end < len(lines); end++ {
		if fence(lines[end]) {
			clear(lines[:opening]) // YAML then counts lines as the file does
			fields, err := parseFields(path, lines[:end])
			return document{fields, strings.TrimSpace(strings.Join(lines[end+1:], "\n"))}, err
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
		if key, value := table.Content[i], table.Content[i+1]; value.Kind == yaml.ScalarNode && value.Tag != "!!null" {
			fields[strings.ToLower(key.Value)] = Field{strings.TrimSpace(value.Value), key.Line}
		}
	}
	return fields, nil
}

// quoteProse mends "description: Use when: ..." and "argument-hint: [a] [b]", which are not YAML, but
// which other agents accept.
func quoteProse(lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		key, value, _ := strings.Cut(line, ": ")
		isProse := slices.Contains([]string{"description", "argument-hint", "when_to_use"}, strings.ToLower(key))
		value = strings.TrimSpace(value)
		if isProse && value != "" && !strings.ContainsAny(value[:1], `"'|>`) {
			line = key + ": '" + strings.ReplaceAll(value, "'", "''") + "'"
		}
		text.WriteString(line + "\n")
	}
	return text.String()
}
