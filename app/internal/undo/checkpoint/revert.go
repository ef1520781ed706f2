package checkpoint

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"slices"
)

// ReadFileOrLink is Read, but a link gives its target.
func ReadFileOrLink(path string) (File, error) {
	info, err := os.Lstat(path)
	if err != nil || info.Mode()&fs.ModeSymlink == 0 {
		return Read(path)
	}
	target, err := os.Readlink(path)
	return File{[]byte(target), info.Mode()}, err
}

// Revert makes all of the user's own edits or none, so that a redo takes them back. It fails with
// ErrChanged unless each file is as its edit expects. The files may be links.
func (j Journal) Revert(edits []Edit) error {
	r := &Restore{journal: j, revert: true}
	for _, edit := range edits {
		now, seen, err := onDisk(edit.Path)
		if err != nil {
			return err
		}
		if now != versionOf(edit.Before) {
			return fmt.Errorf("%s %w", edit.Path, ErrChanged)
		}
		r.Steps = append(r.Steps, Step{Change{Path: Path(edit.Path), Before: now, After: j.save(edit.After, File{})}, seen})
	}
	slices.SortFunc(r.Steps, func(a, b Step) int { return cmp.Compare(a.Path, b.Path) })
	inForce, _ := j.replay()
	r.folders = j.foldersMadeFor(slices.DeleteFunc(inForce, func(c Change) bool {
		return !slices.ContainsFunc(r.Steps, func(s Step) bool { return s.Path == c.Path })
	}))
	return r.Apply()
}

// amend counts each change as a part of the last exchange that changed its path, if any did. So /undo
// does not take a revert for an edit that it must leave alone.
func amend(inForce, changes []Change) []Change {
	for _, c := range changes {
		for i, earlier := range slices.Backward(inForce) {
			if earlier.Path == c.Path {
				c.Exchange, c.OnRequest = earlier.Exchange, earlier.OnRequest
				c.passed = earlier.passed
				inForce = slices.Insert(inForce, i+1, c)
				break
			}
		}
	}
	return inForce
}
