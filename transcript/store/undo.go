package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const undoExtension = ".undo"

// UndoFolder is where a session keeps the contents of the files that it changed. Delete removes it,
// and no copy or export reads it.
func UndoFolder(sessionFile string) string {
	return strings.TrimSuffix(sessionFile, extension) + undoExtension
}

// RemoveOrphanedUndo removes each UndoFolder in a folder of sessions whose session is gone, if it was
// last written before some time. A newer one may belong to a session that is not yet saved.
func RemoveOrphanedUndo(folder string, before time.Time) {
	entries, _ := os.ReadDir(folder) // at first there is none
	for _, entry := range entries {
		id, isUndo := strings.CutSuffix(entry.Name(), undoExtension)
		if !isUndo {
			continue
		}
		_, sessionErr := os.Lstat(filepath.Join(folder, id+extension))
		if info, err := entry.Info(); err == nil && info.ModTime().Before(before) && errors.Is(sessionErr, fs.ErrNotExist) {
			_ = os.RemoveAll(filepath.Join(folder, entry.Name())) // the next session tries again
		}
	}
}
