// Package notebook writes transcripts as notebooks, documents and scripts, and reads notebooks back.
// Prompts and commands are kept as ipyai's dialogs keep them, so the files of either program open in the other.
package notebook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
)

// file is what is understood of a notebook. The rest passes through as an object.
type file struct {
	Cells    []cell `json:"cells"`
	Metadata struct {
		Kernelspec struct {
			Language string `json:"language"`
		} `json:"kernelspec"`
		Language struct {
			Name string `json:"name"`
		} `json:"language_info"`
	} `json:"metadata"`
	Major int `json:"nbformat"`
	Minor int `json:"nbformat_minor"`
}

func (f file) language() string {
	return cmp.Or(f.Metadata.Language.Name, f.Metadata.Kernelspec.Language, "python")
}

type cell struct {
	Attachments map[string]Bundle `json:"attachments"`
	Type        string            `json:"cell_type"`
	Metadata    cellMetadata      `json:"metadata"`
	Outputs     []output          `json:"outputs"`
	Source      lines             `json:"source"`
}

func (c cell) isEmpty() bool {
	return strings.TrimSpace(string(c.Source)) == "" && len(c.Outputs) == 0 && len(c.Attachments) == 0
}

type cellMetadata struct {
	Pinned  flag     `json:"pinned"`
	Skipped flag     `json:"skipped"`
	Prompt  flag     `json:"solveit_ai"`
	Tags    []string `json:"tags"`
	// HiddenParts numbers the blocks that are hidden by themselves, from 0 for the input.
	HiddenParts []int `json:"workbench_hidden"`
}

// The tags by which nbconvert knows that a cell fails, or must not be run.
const (
	failsTag = "raises-exception"
	skipTag  = "skip-execution"
)

type output struct {
	Data      Bundle          `json:"data"`
	Exception *string         `json:"ename"`
	Message   *string         `json:"evalue"`
	Metadata  json.RawMessage `json:"metadata"`
	Name      string          `json:"name"`
	Type      string          `json:"output_type"`
	Text      *lines          `json:"text"`
	Traceback []string        `json:"traceback"`
}

// Bundle is one value in several forms, by MIME type.
type Bundle = map[string]json.RawMessage

// lines is text, which a notebook holds as one string or as a list of lines.
type lines string

func (l lines) MarshalJSON() ([]byte, error) {
	split := []string{}
	for line := range strings.Lines(string(l)) {
		split = append(split, line)
	}
	return encode(split, ""), nil
}

func (l *lines) UnmarshalJSON(data []byte) error {
	split := []string{""}
	var target any = &split
	if bytes.HasPrefix(data, []byte(`"`)) {
		target = &split[0]
	}
	err := json.Unmarshal(data, target)
	*l = lines(strings.ReplaceAll(strings.Join(split, ""), "\r\n", "\n"))
	return err
}

// flag is true or 1. Whatever else is there but is not plainly false counts too, since it may hide a cell.
type flag bool

func (f *flag) UnmarshalJSON(data []byte) error {
	text := strings.ToLower(strings.Trim(string(data), `"`))
	*f = text != "false" && text != "0" && text != "null" && text != ""
	return nil
}

func encode(value any, indent string) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value) // only strings, numbers and valid JSON reach here
	return out.Bytes()
}
