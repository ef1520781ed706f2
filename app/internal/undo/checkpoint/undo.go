package checkpoint

import (
	"errors"
	"slices"

	"workbench/transcript"
)

// Restore is a planned undo or redo.
type Restore struct {
	// Steps are the files that would change, by path.
	Steps []Step
	// Conflicts are the files that cannot be restored, and are left alone.
	Conflicts []Conflict
	// Exchange is the first whose changes are taken back, or the last that come back.
	Exchange transcript.ID

	journal Journal
	only    []byte
	redo    bool
	trimmed bool
	folders []string
}

// Step is one file of a Restore.
type Step struct {
	Edit
	// ByCommand is set when the file changed while a command ran, so perhaps not by the model.
	ByCommand bool
}

// Conflict is a file that cannot be restored.
type Conflict struct {
	Path string
	Why  error
}

var errEditedSince = errors.New("it has been edited since")

// PlanUndo plans to take back the last exchange that changed files. It is nil if there is none.
func (j Journal) PlanUndo() *Restore {
	inForce, _ := j.replay()
	if len(inForce) == 0 {
		return nil
	}
	return j.PlanUndoFrom(inForce[len(inForce)-1].Exchange)
}

// PlanUndoFile plans to take back one file's part of the last exchange that changed it. It is nil if none did.
func (j Journal) PlanUndoFile(path string) *Restore {
	inForce, _ := j.replay()
	for _, c := range slices.Backward(inForce) {
		if string(c.Path) == path {
			return j.planUndo(c.Exchange, c.Path)
		}
	}
	return nil
}

// PlanUndoFrom plans to take back all changes since an exchange began. It is nil if there are none.
func (j Journal) PlanUndoFrom(exchange transcript.ID) *Restore { return j.planUndo(exchange, nil) }

func (j Journal) planUndo(exchange transcript.ID, only []byte) *Restore {
	inForce, _ := j.replay()
	_, since := takeBack(inForce, exchange, only)
	if len(since) == 0 {
		return nil
	}
	r := j.planReversal(since)
	r.Exchange, r.only = exchange, only
	r.folders = j.foldersMadeFor(since)
	return r
}

// PlanRedo plans to reverse the last undo. It is nil if there is none, or the model changed files since.
func (j Journal) PlanRedo() *Restore {
	_, undos := j.replay()
	if len(undos) == 0 {
		return nil
	}
	last := undos[len(undos)-1]
	r := j.planReversal(last.restored)
	if r.redo = true; len(last.forgotten) > 0 {
		r.Exchange = last.forgotten[len(last.forgotten)-1].Exchange
	}
	return r
}

func (j Journal) planReversal(changes []change) *Restore {
	r := &Restore{journal: j}
	paths, byPath := runs(changes)
	for _, path := range paths {
		run := byPath[path][0]
		now, err := Read(path)
		var target File
		if err == nil {
			target, err = j.load(run.Before)
		}
		if target.Exists() && now.Exists() && run.Before.Mode == run.After.Mode {
			target.Mode = now.Mode // a chmod since is not the model's to undo
		}
		switch {
		case err != nil:
			r.Conflicts = append(r.Conflicts, Conflict{path, err})
		case now.Equal(target):
		case len(byPath[path]) > 1 || versionOf(now).Hash != run.After.Hash:
			r.Conflicts = append(r.Conflicts, Conflict{path, errEditedSince})
		default:
			r.Steps = append(r.Steps, Step{Edit{path, now, target}, run.ByCommand})
		}
	}
	return r
}

// HasCommandChanges reports whether any step is ByCommand.
func (r *Restore) HasCommandChanges() bool { return slices.ContainsFunc(r.Steps, Step.byCommand) }

// HasEdits reports whether any step is not ByCommand.
func (r *Restore) HasEdits() bool {
	return slices.ContainsFunc(r.Steps, func(s Step) bool { return !s.ByCommand })
}

// KeepCommandChanges drops the steps that are ByCommand.
func (r *Restore) KeepCommandChanges() {
	r.trimmed = r.HasCommandChanges()
	r.Steps = slices.DeleteFunc(r.Steps, Step.byCommand)
}

// Partial reports whether some changed files are left as they are.
func (r *Restore) Partial() bool { return r.trimmed || len(r.Conflicts) > 0 }

func (s Step) byCommand() bool { return s.ByCommand }

// Apply makes all the steps or none.
func (r *Restore) Apply() error {
	edits := make([]Edit, len(r.Steps))
	for i, step := range r.Steps {
		edits[i] = step.Edit
	}
	if _, err := commit(edits); err != nil {
		return err
	}
	removeEmpty(r.folders)
	e := entry{Redo: r.redo}
	for _, edit := range edits {
		r.journal.forget(edit.Path)
		if !r.redo {
			e.Changes = append(e.Changes, change{Path: []byte(edit.Path), Before: versionOf(edit.Before), After: versionOf(edit.After)})
		}
	}
	if !r.redo {
		e.UndoFrom, e.Only = r.Exchange, r.only
	}
	r.journal.add(e)
	return nil
}
