package walk

import (
	"context"
	"io/fs"
	"iter"
	"path/filepath"
)

// All is Tree with what git ignores. It still leaves out .git.
func All(ctx context.Context, root string, enter func(folder string) bool) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		// The function returns no error of its own, and a folder that cannot be read counts as empty.
		_ = filepath.WalkDir(root, func(path string, e fs.DirEntry, unreadable error) error {
			switch {
			case unreadable != nil:
				return fs.SkipDir
			case path == root:
				return nil
			case ctx.Err() != nil || e.Name() != ".git" && !yield(Entry{path, e.Type()}):
				return fs.SkipAll
			case e.IsDir() && (e.Name() == ".git" || !enter(path)):
				return fs.SkipDir
			}
			return nil
		})
	}
}
