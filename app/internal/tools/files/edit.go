package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"workbench/app/internal/tools/patch"
	"workbench/app/internal/undo/checkpoint"
	"workbench/kernel/sys"
	"workbench/modes/prompt/tools"
	"workbench/transcript"
)

// maxShownDiff is the most bytes of a diff that the transcript keeps.
const maxShownDiff = 256 << 10

type writeArguments struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func (f Files) write(_ context.Context, a writeArguments) (*tools.Action, error) {
	return f.plan("content", func(d *draft) error {
		edit, err := d.open(a.Path)
		if err != nil {
			return err
		}
		if len(edit.Before.Data) > 0 && !f.Journal.WasRead(edit.Path) {
			return fmt.Errorf("%s exists, and you have not read it: use read_file before you replace it", a.Path)
		}
		edit.After.Data = append([]byte{}, a.Content...)
		if old, notText := patch.Open(edit.Before.Data, f.Secrets); notText == nil && old.Len() > 0 {
			edit.After.Data, err = old.Rewrite(a.Content)
		}
		return err
	}), nil
}

type editArguments struct {
	Path       string `json:"path"`
	OldText    string `json:"old_text"`
	NewText    string `json:"new_text"`
	ReplaceAll bool   `json:"replace_all,omitempty"`
}

func (f Files) edit(_ context.Context, a editArguments) (*tools.Action, error) {
	if a.OldText == a.NewText {
		return nil, errors.New("old_text and new_text are the same")
	}
	return f.plan("new_text", func(d *draft) error {
		edit, err := d.open(a.Path)
		if err != nil {
			return err
		}
		if !edit.Before.Exists() {
			return fmt.Errorf("%s does not exist", edit.Path)
		}
		text, err := patch.Open(edit.Before.Data, f.Secrets.Except(a.OldText))
		if err == nil {
			edit.After.Data, err = text.Replace(a.OldText, a.NewText, a.ReplaceAll)
		}
		return err
	}), nil
}

type diffArguments struct {
	Diff string `json:"diff"`
}

func (f Files) applyDiff(_ context.Context, a diffArguments) (*tools.Action, error) {
	parts, err := patch.Parse(a.Diff)
	if err != nil {
		return nil, err
	}
	return f.plan("diff", func(d *draft) error {
		for _, part := range parts {
			if err := d.patch(part, f.Secrets.Except(part.OldText())); err != nil {
				return fmt.Errorf("no file was changed. %s: %w", cmp.Or(part.From, part.To), err)
			}
		}
		return nil
	}), nil
}

// draft is the edits of one call, before anything is written.
type draft struct {
	Files
	edits []*checkpoint.Edit
}

// plan drafts a call. Why an edit fails tells what is in the file, so a failure passes the gate as a read.
func (f Files) plan(editable string, fill func(*draft) error) *tools.Action {
	d := &draft{Files: f}
	err := fill(d)
	var paths, names []string
	for _, edit := range d.edits {
		paths, names = append(paths, edit.Path), append(names, tools.Shorten(f.dir(), edit.Path))
		if err == nil {
			err = f.Secrets.CheckWritten(tools.Shorten(f.dir(), edit.Path), edit.Before.Data, edit.After.Data)
		}
		if err == nil && len(edit.After.Data) > checkpoint.MaxSize {
			err = fmt.Errorf("%s would have more than the limit of %d MB", edit.Path, checkpoint.MaxSize>>20)
		}
	}
	action := &tools.Action{Title: strings.Join(names, ", "), RestoresMasks: true}
	if err != nil {
		action.Reads, action.Run = paths, func(context.Context, tools.Grant) error { return err }
		return action
	}
	edits, report, diff := d.summary(names)
	action.Writes, action.Preview, action.Language, action.Editable = paths, diff, "diff", editable
	action.Run = func(_ context.Context, grant tools.Grant) error {
		if err := f.Journal.Write(grant.Out.Parent, edits); errors.Is(err, checkpoint.ErrChanged) {
			return fmt.Errorf("%w since you made this edit, so nothing was written: read it again first", err)
		} else if err != nil {
			return err
		}
		grant.Answer(report, "")
		if len(diff) > maxShownDiff {
			diff = diff[:strings.LastIndexByte(diff[:maxShownDiff], '\n')+1] + "[the rest is in the Changes tab]\n"
		}
		if diff != "" {
			grant.Out.Add(transcript.Block{Kind: transcript.Notice, Text: diff, Meta: transcript.Meta{Language: "diff"}})
		}
		return nil
	}
	return action
}

// summary is the edits that change anything, with a report for the model and a diff for the user.
func (d *draft) summary(names []string) (edits []checkpoint.Edit, report, diff string) {
	var lines, diffs []string
	for i, edit := range d.edits {
		if edit.After.Equal(edit.Before) {
			lines = append(lines, names[i]+" is unchanged")
			continue
		}
		diff, added, removed := patch.Diff(names[i], edit.Before.Data, edit.After.Data)
		line := fmt.Sprintf("%s %s (+%d -%d)", edit.Verb(), names[i], added, removed)
		edits, lines, diffs = append(edits, *edit), append(lines, line), append(diffs, diff)
	}
	return edits, strings.Join(lines, "\n"), strings.Join(diffs, "")
}

// open returns the edit of a path, which starts as no change.
func (d *draft) open(name string) (*checkpoint.Edit, error) {
	if name == "" || strings.HasSuffix(name, "/") {
		return nil, fmt.Errorf("%q is not the name of a file", name)
	}
	path := tools.Resolve(d.dir(), name)
	if at := slices.IndexFunc(d.edits, func(e *checkpoint.Edit) bool { return e.Path == path }); at >= 0 {
		return d.edits[at], nil
	}
	file, err := checkpoint.Read(path)
	edit := &checkpoint.Edit{Path: path, Before: file, After: file}
	d.edits = append(d.edits, edit)
	switch {
	case err != nil:
		return nil, err
	case d.Journal.Stale(path, file):
		return nil, fmt.Errorf("%s has changed since you last saw it: read it again first", name)
	case file.Exists() && (file.Mode&0o222 == 0 || !sys.Writable(path)):
		return nil, fmt.Errorf("%s is read-only", name)
	}
	return edit, nil
}

func (d *draft) patch(part patch.File, secrets patch.Secrets) error {
	file := checkpoint.File{Data: []byte{}}
	if part.From != "" {
		source, err := d.open(part.From)
		if err != nil {
			return err
		}
		folder, name := filepath.Split(part.From)
		if _, err := os.Readlink(filepath.Join(tools.Resolve(d.dir(), folder), name)); err == nil && part.To != part.From {
			return errors.New("it is a link: remove or rename it with the shell")
		}
		file, source.After = source.After, checkpoint.File{}
	}
	if !file.Exists() {
		return errors.New("there is no such file")
	}
	if part.HasHunks() {
		text, err := patch.Open(file.Data, secrets)
		if err != nil {
			return err
		}
		if file.Data, err = text.Patch(part); err != nil {
			return err
		}
	}
	if part.To == "" {
		if rest, err := patch.Open(file.Data, patch.Secrets{}); err == nil && part.HasHunks() && rest.Len() > 0 {
			return errors.New("the diff deletes the file, but it has lines that the diff does not show")
		}
		return nil
	}
	target, err := d.open(part.To)
	if err != nil {
		return err
	}
	if len(target.After.Data) > 0 {
		return fmt.Errorf("%s exists already", part.To)
	}
	if part.Mode != 0 && part.Mode&0o100 != file.Mode&0o100 {
		// Git knows only whether a file is executable.
		readable := cmp.Or(file.Mode, part.Mode) &^ 0o111
		file.Mode = readable | readable&0o444>>2&part.Mode
	}
	target.After = checkpoint.File{Data: file.Data, Mode: cmp.Or(file.Mode, target.Before.Mode)}
	return nil
}
