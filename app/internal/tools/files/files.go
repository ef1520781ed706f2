// Package files holds the model's tools for reading, searching and editing files.
package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"workbench/app/internal/tools/patch"
	"workbench/app/internal/undo/checkpoint"
	"workbench/modes/prompt/tools"
)

// maxAnswer is the most bytes in one answer.
const maxAnswer = 32 << 10

// Files makes the file tools.
type Files struct {
	// Dir is where relative paths start.
	Dir     func() string
	Journal checkpoint.Journal
	Secrets patch.Secrets
	// MaxLines is the most lines of an answer that reach the model.
	MaxLines int
}

// Tools returns the table.
func (f Files) Tools() []tools.Tool {
	return []tools.Tool{
		tools.Define("read_file", "read", "Read a text file, or look at an image.", f.read),
		tools.Define("write_file", "edit", "Create a file, or replace all of one.", f.write),
		tools.Define("edit_file", "edit", "Replace old_text, which must match the file exactly and only once.", f.edit),
		tools.Define("apply_diff", "edit", "Apply a unified diff to one or more files, all or nothing. /dev/null creates or deletes. Line numbers may be approximate.", f.applyDiff),
		tools.Define("list_dir", "read", "List a folder, without what git ignores.", f.list),
		tools.Define("grep", "read", "Search files for lines that match an RE2 pattern, skipping what git ignores. (?i) ignores case.", f.grep),
		tools.Define("repo_map", "read", "Outline the most used definitions in a folder or file, with line numbers.", f.repoMap),
	}
}

// lineBudget leaves room for a last line that says what was left out.
func (f Files) lineBudget() int { return max(f.MaxLines-2, 1) }

// reading plans an action that reads a path, which must exist.
func (f Files) reading(path string, run func(ctx context.Context, grant tools.Grant, resolved string) error) *tools.Action {
	dir := f.dir()
	resolved := tools.Resolve(dir, path)
	return &tools.Action{
		Effects: tools.Effects{Reads: []string{resolved}},
		Title:   tools.Shorten(dir, resolved),
		Run: func(ctx context.Context, grant tools.Grant) error {
			info, err := os.Stat(resolved)
			switch {
			case errors.Is(err, fs.ErrNotExist):
				return fmt.Errorf("%s does not exist", resolved)
			case err != nil:
				return err
			case !info.IsDir() && !info.Mode().IsRegular():
				return fmt.Errorf("%s is neither a plain file nor a folder", resolved)
			case tools.Resolve(dir, resolved) != resolved:
				return fmt.Errorf("%s has just become a link: try again", resolved)
			}
			return run(ctx, grant, resolved)
		},
	}
}

func (f Files) dir() string { return tools.Resolve("/", f.Dir()) }
