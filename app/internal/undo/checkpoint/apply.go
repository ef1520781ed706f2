package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"workbench/app/internal/undo/snapshot"
	"workbench/kernel/sys"
	"workbench/kernel/sys/atomicfile"
	"workbench/modes/prompt/tools"
)

// Apply makes all the steps or none. It first saves whatever it would replace, so that it can be reversed.
func (r *Restore) Apply() error {
	changes := make([]Change, len(r.Steps))
	for i, step := range r.Steps {
		if err := r.journal.saveDisplaced(step); err != nil {
			return fmt.Errorf("cannot keep a copy of %s: %w", step.Path, err)
		}
		changes[i] = Change{Path: step.Path, Before: step.Before, After: step.After}
	}
	// Last, since copying takes time in which someone may save.
	for _, step := range r.Steps {
		if !step.isCurrent() {
			return fmt.Errorf("%s %w", step.Path, ErrChanged)
		}
	}
	if touched, err := r.journal.putAll(changes); err != nil {
		_, backErr := r.journal.putAll(reversed(changes, touched))
		return errors.Join(err, backErr)
	}
	removeEmpty(r.folders)
	for _, c := range changes {
		r.journal.forget(string(c.Path))
	}
	e := entry{Changes: changes, Redo: r.redo, Revert: r.revert}
	if !r.redo && !r.revert {
		e.UndoFrom, e.Only = r.Exchange, r.only
	}
	r.journal.add(e)
	return nil
}

func (j Journal) saveDisplaced(step Step) error {
	path, now := string(step.Path), step.Before
	if !now.hasContent() || now.Hash == step.After.Hash || j.has(now.Hash) && j.verify(now) == nil {
		return nil
	}
	if now.Mode&fs.ModeSymlink != 0 {
		target, err := os.Readlink(path)
		if err != nil {
			return err
		}
		return j.Store.Put(now.Hash, []byte(target))
	}
	name := "" // the hash of the copy, which is right even if someone saves meanwhile
	if _, _, unread := now.unread(); unread {
		name = now.Hash
	}
	_, err := j.Store.Copy(path, name)
	return err
}

func (s Step) isCurrent() bool {
	now, seen, err := onDisk(string(s.Path), s.Before)
	return err == nil && now == s.Before && (now.Mode.IsDir() || seen.Written == s.seen.Written)
}

// reversed is the changes that take the touched paths back from however far they got.
func reversed(changes []Change, touched map[Path]bool) (back []Change) {
	for _, c := range changes {
		if !touched[c.Path] {
			continue
		}
		if now, _, err := onDisk(string(c.Path), c.After, c.Before); err == nil && now != c.Before {
			back = append(back, Change{Path: c.Path, Before: now, After: c.Before})
		}
	}
	return back
}

// putAll makes changes that are sorted by path, and so have each folder before its content.
func (j Journal) putAll(changes []Change) (touched map[Path]bool, err error) {
	touched = map[Path]bool{}
	for _, c := range changes {
		if c.Before.Mode.IsDir() {
			touched[c.Path] = true
			_ = os.Chmod(string(c.Path), c.Before.Mode|0o700) // if it stays read-only, the change in it fails
		}
	}
	for _, c := range slices.Backward(changes) {
		if c.Before.Exists() && (!c.After.Exists() || !c.replacesInPlace()) {
			touched[c.Path] = true
			if err := remove(c); err != nil {
				return touched, err
			}
		}
	}
	for _, c := range changes {
		if c.After.Exists() {
			touched[c.Path] = true
			if err := j.put(c); err != nil {
				return touched, err
			}
		}
	}
	for _, c := range slices.Backward(changes) {
		if c.After.Mode.IsDir() {
			_ = os.Chmod(string(c.Path), c.After.Mode) // some file systems have no modes
		}
	}
	return touched, nil
}

func (c Change) replacesInPlace() bool {
	return c.Before.Exists() && c.Before.Mode.Type() == c.After.Mode.Type() && c.After.Mode&fs.ModeSymlink == 0
}

func remove(c Change) error {
	path := string(c.Path)
	if !c.Before.Mode.IsDir() {
		return os.Remove(path)
	}
	err := sys.RemoveEmptyDir(path)
	if err != nil && c.After.Exists() {
		return fmt.Errorf("cannot remove the folder %s: %w", path, err)
	}
	if err != nil {
		_ = os.Chmod(path, c.Before.Mode) // it holds something else, and stays
	}
	return nil
}

func (j Journal) put(c Change) error {
	path := string(c.Path)
	folder := filepath.Dir(path)
	if tools.Resolve("/", folder) != folder {
		return fmt.Errorf("%s has become a link", folder)
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	switch {
	case c.After.Mode.IsDir():
		return os.MkdirAll(path, 0o700)
	case c.After.Mode&fs.ModeSymlink != 0:
		target, err := j.Load(c.After)
		if err != nil {
			return err
		}
		return os.Symlink(string(target.Data), path)
	case c.replacesInPlace() && c.Before.Hash == c.After.Hash:
		return os.Chmod(path, c.After.Mode)
	case snapshot.IsMissing(path):
		return j.create(path, c.After)
	}
	draft, err := atomicfile.Draft(path, nil, c.After.Mode.Perm())
	if err != nil {
		return err
	}
	defer func() { _ = draft.Cleanup() }() // it has nothing to do once the draft is in place
	if err := j.fill(draft.File, c.After); err != nil {
		return err
	}
	return draft.CloseAtomicallyReplace()
}

func (j Journal) create(path string, v Version) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err := cmp.Or(j.fill(file, v), file.Close()); err != nil {
		_ = os.Remove(path) // the first error is the cause
		return err
	}
	return nil
}

func (j Journal) fill(file *os.File, v Version) error {
	if err := j.copyTo(file, v); err != nil {
		return err
	}
	_ = file.Chmod(v.Mode) // some file systems have no modes
	if _, written, unread := v.unread(); unread {
		return os.Chtimes(file.Name(), written, written) // it is known by its time
	}
	return nil
}
