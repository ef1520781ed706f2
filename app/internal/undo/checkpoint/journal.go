package checkpoint

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"sync"

	"workbench/transcript"
)

const (
	// factPrefix begins the key of every fact that this package keeps in a log.
	factPrefix = "files."
	countFact  = factPrefix + "entries"
	entryFact  = factPrefix + "entry."
)

// Journal is the history of the files that the model changed. It is kept as facts in the log: so it
// is saved, resumed and deleted with the session, and like the disk it is the same on every branch.
// Only the holder of the prompt queue writes to it.
type Journal struct{ Log *transcript.Log }

// writing keeps the counters among the facts in step.
var writing sync.Mutex

// entry is one event: changes by the model, an undo, or a redo.
type entry struct {
	Changes []change `json:"changes,omitempty"`
	// UndoFrom takes back this exchange and all later ones. Changes is then what that took.
	UndoFrom transcript.ID `json:"undo_from,omitempty"`
	// Only holds an undo to one path.
	Only []byte `json:"only,omitempty"`
	Redo bool   `json:"redo,omitempty"`
}

type change struct {
	Exchange transcript.ID `json:"exchange,omitempty"`
	// Path is bytes, because JSON would alter a name that is not UTF-8.
	Path   []byte  `json:"path"`
	Before version `json:"before,omitzero"`
	After  version `json:"after,omitzero"`
	// ByCommand marks a change seen while a command ran, which someone else may have made.
	ByCommand bool     `json:"by_command,omitempty"`
	Folders   []string `json:"folders,omitempty"` // made for it
}

// undone is an undo that can be redone.
type undone struct{ forgotten, restored []change }

// Revision changes whenever the journal does.
func (j Journal) Revision() int {
	count, _ := strconv.Atoi(j.Log.Fact(countFact)) // no fact, no entries
	return count
}

func (j Journal) add(e entry) {
	encoded, _ := json.Marshal(e) // plain data
	count := j.Revision()
	j.Log.Apply(
		transcript.Op{Verb: transcript.OpSet, Key: entryFact + strconv.Itoa(count), Text: string(encoded)},
		transcript.Op{Verb: transcript.OpSet, Key: countFact, Text: strconv.Itoa(count + 1)},
	)
}

func (j Journal) entries() (entries []entry) {
	for i := range j.Revision() {
		var e entry
		// One may be lost with a damaged record. The hashes keep the gap from doing harm.
		if json.Unmarshal([]byte(j.Log.Fact(entryFact+strconv.Itoa(i))), &e) == nil {
			entries = append(entries, e)
		}
	}
	return entries
}

// foldersMadeFor lists the folders above some changes that their exchanges made, outermost first.
// The change that made one may have been undone by itself.
func (j Journal) foldersMadeFor(changes []change) (folders []string) {
	for _, e := range j.entries() {
		for _, maker := range e.Changes {
			for _, folder := range maker.Folders {
				if slices.ContainsFunc(changes, func(c change) bool {
					return c.Exchange == maker.Exchange && bytes.HasPrefix(c.Path, []byte(folder+"/"))
				}) {
					folders = append(folders, folder)
				}
			}
		}
	}
	return folders
}

// replay returns the changes in force and the undos that can be redone, each oldest first.
func (j Journal) replay() (inForce []change, undos []undone) {
	for _, e := range j.entries() {
		switch {
		case e.Redo && len(undos) > 0:
			inForce, undos = append(inForce, undos[len(undos)-1].forgotten...), undos[:len(undos)-1]
			// One file may come back from before other changes.
			slices.SortStableFunc(inForce, func(a, b change) int { return cmp.Compare(a.Exchange, b.Exchange) })
		case e.UndoFrom != 0:
			kept, taken := takeBack(inForce, e.UndoFrom, e.Only)
			inForce, undos = kept, append(undos, undone{taken, e.Changes})
		default:
			inForce, undos = append(inForce, e.Changes...), nil
		}
	}
	return inForce, undos
}

// takeBack parts the changes since an exchange began, to one path or to any, from the rest. It reuses the slice.
func takeBack(changes []change, exchange transcript.ID, only []byte) (kept, taken []change) {
	kept = changes[:0]
	for _, c := range changes {
		if c.Exchange >= exchange && (only == nil || bytes.Equal(c.Path, only)) {
			taken = append(taken, c)
		} else {
			kept = append(kept, c)
		}
	}
	return kept, taken
}

// Write makes all the edits or none, and records them for the exchange that holds a block.
func (j Journal) Write(block transcript.ID, edits []Edit) error {
	if len(edits) == 0 {
		return nil
	}
	folders, err := commit(edits)
	if err != nil {
		return err
	}
	j.record(block, edits, change{Folders: folders})
	for _, edit := range edits {
		j.noteWritten(edit)
	}
	return nil
}

func (j Journal) record(block transcript.ID, edits []Edit, template change) {
	if b := j.Log.Block(block); b != nil {
		template.Exchange = b.Root
	}
	var e entry
	for _, edit := range edits {
		c := template
		c.Path, c.Before, c.After = []byte(edit.Path), j.save(edit.Before, File{}), j.save(edit.After, edit.Before)
		e.Changes, template.Folders = append(e.Changes, c), nil
	}
	j.add(e)
}

// runs groups changes by path, and joins those where one begins as the last ended. So a path has
// more than one run only if someone else changed the file in between.
func runs(changes []change) (paths []string, byPath map[string][]change) {
	byPath = map[string][]change{}
	for _, c := range changes {
		earlier := byPath[string(c.Path)]
		if n := len(earlier); n > 0 && earlier[n-1].After.Hash == c.Before.Hash {
			earlier[n-1].After, earlier[n-1].ByCommand = c.After, earlier[n-1].ByCommand || c.ByCommand
		} else {
			byPath[string(c.Path)] = append(earlier, c)
		}
	}
	return slices.Sorted(maps.Keys(byPath)), byPath
}

// Edits lists the model's changes that are in force, by path. A file comes more than once if
// someone else changed it in between.
func (j Journal) Edits() []Edit {
	inForce, _ := j.replay()
	paths, byPath := runs(inForce)
	var edits []Edit
	for _, path := range paths {
		for _, run := range byPath[path] {
			before, beforeErr := j.load(run.Before)
			after, afterErr := j.load(run.After)
			if beforeErr == nil && afterErr == nil && run.Before != run.After {
				edits = append(edits, Edit{path, before, after})
			}
		}
	}
	return edits
}
