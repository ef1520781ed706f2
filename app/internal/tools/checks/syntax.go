package checks

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"go/scanner"
	"go/token"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"
	"mvdan.cc/sh/v3/syntax"

	"workbench/app/internal/undo/checkpoint"
	"workbench/kernel/sys/textfile"
)

// maxParsed is the size of the largest file whose syntax is checked.
const maxParsed = 4 << 20

// newSyntaxError returns the first syntax error of an edited file, unless that one was there before.
func (r run) newSyntaxError(edit checkpoint.Edit) error {
	if len(edit.After.Data) > maxParsed {
		return nil
	}
	before, after := textfile.Decode(edit.Before.Data), textfile.Decode(edit.After.Data)
	parse := r.parserFor(edit.Path, before, after)
	if parse == nil {
		return nil
	}
	fault := parse(after)
	if fault == nil || strings.TrimSpace(before) == "" {
		return fault
	}
	if old := parse(before); old != nil && withoutNumbers(old.Error()) == withoutNumbers(fault.Error()) {
		return nil
	}
	return fault
}

func (r run) parserFor(path, before, after string) func(text string) error {
	kind := strings.ToLower(filepath.Ext(path))
	if script := regexp.MustCompile(`^#!.*\b(python|bash|sh|zsh)[\d.]*\b`).FindStringSubmatch(after[:min(len(after), 200)]); script != nil && (kind == "" || kind == ".sh") {
		kind = "." + script[1]
	}
	switch kind {
	case ".go":
		return parseGo
	case ".py", ".pyi", ".python":
		return r.parsePython
	case ".json", ".jsonc":
		takesComments := regexp.MustCompile(`\.jsonc$|/(ts|js)config[^/]*$|/\.(vscode|devcontainer|zed)/|\.eslintrc`).MatchString(path)
		if takesComments || parseJSON(before) != nil && parseCommentedJSON(before) == nil {
			return parseCommentedJSON
		}
		return parseJSON
	case ".ipynb":
		return parseJSON
	case ".yaml", ".yml":
		return parseYAML
	case ".toml":
		return parseTOML
	case ".sh", ".bash":
		return parseShell
	}
	return nil
}

func parseGo(text string) error {
	_, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	if all, isList := errors.AsType[scanner.ErrorList](err); isList && len(all) > 0 {
		return fmt.Errorf("line %d, column %d: %s", all[0].Pos.Line, all[0].Pos.Column, all[0].Msg)
	}
	return err
}

func parseJSON(text string) error {
	err := json.Unmarshal([]byte(text), new(json.RawMessage))
	if fault, isSyntax := errors.AsType[*json.SyntaxError](err); isSyntax {
		return fmt.Errorf("line %d: %w", strings.Count(text[:max(fault.Offset-1, 0)], "\n")+1, err)
	}
	return err
}

func parseCommentedJSON(text string) error {
	_, err := hujson.Parse([]byte(text + "\n"))
	return err
}

func parseYAML(text string) error {
	// A template, as Helm's and Jinja's are, is YAML only once it is filled in.
	if regexp.MustCompile(`(?m)^\s*\{[{%]`).MatchString(text) {
		return nil
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		err := decoder.Decode(new(yaml.Node))
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func parseTOML(text string) error {
	_, err := toml.Decode(text, new(map[string]any))
	return err
}

func parseShell(text string) error {
	_, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if fault, isSyntax := errors.AsType[syntax.ParseError](err); isSyntax {
		return fmt.Errorf("line %d, column %d: %s", fault.Pos.Line(), fault.Pos.Col(), fault.Text)
	}
	return err
}
