package notebook

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"workbench/transcript"
)

// MaxSize is the largest notebook that is read.
const MaxSize = 256 << 20

// Imported is a notebook as a transcript of its own.
type Imported struct {
	Log *transcript.Log
	// Language is that of its code cells.
	Language string
}

// Read reads a notebook of nbformat 4. rich picks the form in which a value is shown.
func Read(text string, rich func(Bundle) (transcript.Block, bool)) (*Imported, error) {
	f, err := decode(text)
	if err != nil {
		return nil, err
	}
	r := reader{Imported{transcript.NewLog(), "python"}, rich}
	spec := f.Metadata.Kernelspec
	if f.Metadata.Language.Name != "" {
		r.Language = f.Metadata.Language.Name
	} else if spec != nil && spec.Language != "" {
		r.Language = spec.Language
	}
	for i, c := range f.Cells {
		if c.Type == "" {
			return nil, fmt.Errorf("cell %d has no cell_type", i+1)
		}
		// A later minor version may bring new types, which show as notes.
		if f.Minor <= newestMinor && !slices.Contains([]string{"code", "markdown", "raw"}, c.Type) {
			return nil, fmt.Errorf("cell %d has the cell_type %.40q, which is not code, markdown or raw", i+1, c.Type)
		}
		r.cell(c)
	}
	return &r.Imported, nil
}

func decode(text string) (file, error) {
	var f file
	// Jupyter writes numbers that JSON lacks, each at the end of a line, where no string can be.
	var pairs []string
	for _, number := range []string{"NaN", "-Infinity", "Infinity"} {
		pairs = append(pairs, number+"\n", "null\n", number+",\n", "null,\n")
	}
	text = strings.NewReplacer(pairs...).Replace(text)
	err := json.Unmarshal([]byte(text), &f)
	lineAt := func(offset int64) int { return strings.Count(text[:min(int(offset), len(text))], "\n") + 1 }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return f, fmt.Errorf("it is not JSON, as a notebook is: line %d: %w", lineAt(syntax.Offset), err)
	}
	switch mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); {
	case f.Major > 0 && f.Major < 4:
		return f, fmt.Errorf("it has nbformat %d, and workbench reads 4: convert it with `jupyter nbconvert --to notebook`", f.Major)
	case ok && mismatch.Field != "":
		return f, fmt.Errorf("%s is a %s, which nbformat does not allow there", mismatch.Field, mismatch.Value)
	case f.Major > 4:
		return f, fmt.Errorf("it has nbformat %d, and workbench reads 4", f.Major)
	case f.Cells == nil || err != nil:
		return f, errors.New("it is not a notebook: it has no list of cells")
	}
	return f, nil
}

type reader struct {
	Imported
	rich func(Bundle) (transcript.Block, bool)
}

func (r *reader) cell(c cell) {
	source := string(c.Source)
	head := transcript.Block{Kind: transcript.Note, Text: source, Private: bool(c.Metadata.Skipped), Pinned: bool(c.Metadata.Pinned)}
	var ids []transcript.ID
	switch {
	case strings.TrimSpace(source) == "" && len(c.Outputs) == 0:
	case c.Type == "code":
		ids = r.code(head, c)
	case bool(c.Metadata.Prompt):
		ids = r.dialog(head, c)
	default:
		ids = append(ids, r.Log.Add(head))
		for _, name := range slices.Sorted(maps.Keys(c.Attachments)) {
			if image, ok := r.rich(c.Attachments[name]); ok {
				image.Meta.Name = name
				ids = append(ids, transcript.Scope{Log: r.Log, Parent: ids[0]}.Add(image))
			}
		}
	}
	for _, n := range c.Metadata.HiddenParts {
		if n >= 0 && n < len(ids) {
			r.Log.Hide(ids[n], true)
		}
	}
}

func (r *reader) code(head transcript.Block, c cell) (ids []transcript.ID) {
	var outputs []transcript.Block
	for _, o := range c.Outputs {
		if b, ok := r.output(o); ok {
			outputs = append(outputs, b)
			if b.Kind == transcript.Error {
				head.State = transcript.Failed
			}
		}
	}
	source := strings.TrimLeft(head.Text, " \t\n")
	command, isShell := strings.CutPrefix(source, "!")
	if !isShell {
		command, isShell = strings.CutPrefix(source, scriptMagic)
	}
	switch {
	case strings.TrimSpace(source) == backgroundSource:
		for _, b := range outputs {
			b.Private, b.Meta.Name = head.Private, "background"
			ids = append(ids, r.Log.Add(b))
		}
		return ids
	case isShell:
		head.Kind, head.Text = transcript.Shell, command
		if last := len(outputs) - 1; last >= 0 && outputs[last].Meta.Stream == "stderr" {
			if _, err := fmt.Sscanf(outputs[last].Text, exitLine, &head.Exit); err == nil {
				head.State, outputs = transcript.Failed, outputs[:last]
			}
		}
	default:
		head.Kind, head.Meta.Language = transcript.Code, r.Language
		if slices.Contains(c.Metadata.Tags, skipTag) {
			head.State = transcript.Interrupted
		}
	}
	ids = append(ids, r.Log.Add(head))
	for _, b := range outputs {
		ids = append(ids, transcript.Scope{Log: r.Log, Parent: ids[0]}.Add(b))
	}
	return ids
}

func (r *reader) output(o output) (transcript.Block, bool) {
	switch {
	case o.Text != nil:
		return transcript.Block{Kind: transcript.Output, Text: transcript.Clean(string(*o.Text)), Meta: transcript.Meta{Stream: o.Name}}, true
	case o.Exception != nil:
		if len(o.Traceback) == 0 && o.Message != nil {
			o.Traceback = []string{*o.Exception + ": " + *o.Message}
		}
		return transcript.Block{Kind: transcript.Error, Text: transcript.Clean(strings.Join(o.Traceback, "\n")), Meta: transcript.Meta{Name: *o.Exception}}, true
	}
	b, ok := r.rich(o.Data)
	b.Meta.Stream = "display"
	if o.Type == "execute_result" {
		b.Meta.Stream = "result"
	}
	return b, ok
}
