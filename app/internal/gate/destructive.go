package gate

import (
	"slices"

	"workbench/app/internal/gate/judge"
	"workbench/app/internal/gate/places"
)

// routine reports whether a dangerous part is everyday work, which asks instead of being blocked: a rebase,
// or a recursive delete that stays inside the workspace or a temporary folder. It also says what undo covers.
func (s assessor) routine(part judge.Part) (undoCovers string, ok bool) {
	switch {
	case part.Rebases:
		return "/undo restores files, but not commits. git reflog keeps the old ones.", true
	case len(part.Deletes) == 0 || slices.ContainsFunc(part.Deletes, s.isVital):
		return "", false
	case slices.ContainsFunc(part.Deletes, func(tree judge.Tree) bool { return !s.places.Inside(tree.Root) }):
		return "/undo does not cover temporary folders.", true
	}
	return "/undo covers what the command names, and the files that git does not ignore.", true
}

func (s assessor) isVital(tree judge.Tree) bool {
	m := s.places
	if !m.Inside(tree.Root) && !m.Temporary(tree.Root) || m.Controls(tree.Root) {
		return true
	}
	return slices.ContainsFunc(slices.Concat(m.Folders(), m.Scratch, []string{m.Home, m.Data, m.Settings}), func(top string) bool {
		return places.Within(tree.Root, top) && (tree.Root != top || !tree.Selects)
	})
}
