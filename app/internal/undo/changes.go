package undo

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"workbench/app/internal/tools/patch"
	"workbench/app/internal/undo/checkpoint"
	"workbench/app/slash"
	"workbench/modes/prompt/tools"
)

// Change is a file that the model changed.
type Change struct {
	// Path starts from the workspace, if the file is in it.
	Path           string
	Added, Removed int
	Diff           string
}

type changeCache struct {
	sync.Mutex
	journal  checkpoint.Journal
	revision int
	changes  []Change
}

// Changes lists the files that the model changed. It is too slow to call for each frame.
func (h *History) Changes() []Change {
	journal, cache := h.Journal(), &h.changeCache
	cache.Lock()
	defer cache.Unlock()
	if revision := journal.Revision(); cache.journal != journal || cache.revision != revision {
		cache.journal, cache.revision, cache.changes = journal, revision, nil
		for _, edit := range journal.Edits() {
			next := h.changeOf(edit)
			if n := len(cache.changes); n > 0 && cache.changes[n-1].Path == next.Path {
				last := cache.changes[n-1]
				cache.changes[n-1] = Change{next.Path, last.Added + next.Added, last.Removed + next.Removed, last.Diff + next.Diff}
			} else {
				cache.changes = append(cache.changes, next)
			}
		}
	}
	return slices.Clone(cache.changes)
}

func (h *History) changeOf(edit checkpoint.Edit) Change {
	change := Change{Path: tools.Shorten(h.opts.Workspace(), edit.Path)}
	change.Diff, change.Added, change.Removed = patch.Diff(change.Path, edit.Before.Data, edit.After.Data)
	return change
}

// describeRestore is a table of what a restore would do to each file, and its diff.
func (h *History) describeRestore(r *checkpoint.Restore) (table, diff string) {
	var rows [][]string
	var diffs []string
	for _, step := range r.Steps {
		change := h.changeOf(step.Edit)
		row := []string{"  " + change.Path, fmt.Sprintf("+%d -%d", change.Added, change.Removed)}
		if !step.After.Exists() {
			row[1] = "removed"
		}
		if step.ByCommand {
			row = append(row, "changed while a command ran")
		}
		rows, diffs = append(rows, row), append(diffs, change.Diff)
	}
	for _, conflict := range r.Conflicts {
		rows = append(rows, []string{"  " + tools.Shorten(h.opts.Workspace(), conflict.Path), "left alone", conflict.Why.Error()})
	}
	return strings.TrimRight(slash.Table(rows), "\n"), strings.Join(diffs, "")
}
