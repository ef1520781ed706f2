// Package files holds the model's tools for reading, searching and editing files.
package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"workbench/app/internal/tools/checks"
	"workbench/app/internal/tools/nearest"
	"workbench/app/internal/tools/patch"
	"workbench/app/internal/undo/checkpoint"
	"workbench/modes/prompt/tools"
)

// maxAnswer is the most bytes in the answer of a search, and of one line in a read.
const maxAnswer = 32 << 10

// Files makes the file tools.
type Files struct {
	// Dir is where relative paths start.
	Dir     func() string
	Journal checkpoint.Journal
	Secrets patch.Secrets
	// Checks finds the faults that an edit brings in.
	Checks checks.Checks
	// MaxLines is the most lines of a listing or a search.
	MaxLines int
}

// Tools returns the table.
func (f Files) Tools() []tools.Tool {
	return []tools.Tool{
		tools.Define("read_file", "read", "Read a text file, a notebook or an image. Each line comes after its number and a tab, which are not in the file.", f.read),
		tools.Define("write_file", "edit", "Create a file, or replace all of one.", f.write),
		tools.Define("edit_file", "edit", "Replace old_text, which must match the file exactly and only once. Prefer this to rewriting a file.", f.edit),
		tools.Define("apply_diff", "edit", "Apply a unified diff to one or more files, all or nothing. /dev/null creates or deletes. Line numbers may be approximate.", f.applyDiff),
		tools.Define("list_dir", "read", "List a folder, or find files by glob, without what git ignores.", f.list),
		tools.Define("grep", "read", "Search files for lines that match an RE2 pattern, skipping what git ignores.", f.grep),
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
				return f.withNearest(ctx, grant, missingError(resolved))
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

// missingError is the path of a file that does not exist.
type missingError string

func (e missingError) Error() string { return string(e) + " does not exist" }

// withNearest adds to the error for a missing file the one that was most likely meant.
func (f Files) withNearest(ctx context.Context, grant tools.Grant, err error) error {
	missing, isMissing := errors.AsType[missingError](err)
	if !isMissing {
		return err
	}
	dir := f.dir()
	meant := nearest.Path(ctx, string(missing), dir, grant.MayRead)
	if meant == "" || meant == string(missing) {
		return err
	}
	short := tools.Shorten(dir, meant)
	if there, wanted := filepath.Base(meant), filepath.Base(string(missing)); there != wanted {
		return fmt.Errorf("%w; the nearest is %s, in whose name %s", err, short, nearest.Difference(there, wanted))
	}
	return fmt.Errorf("%w; the nearest is %s", err, short)
}

func (f Files) dir() string { return tools.Resolve("/", f.Dir()) }
