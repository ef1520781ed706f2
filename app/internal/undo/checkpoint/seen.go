package checkpoint

import "strconv"

const (
	// seenFact holds the hash of a file as the model last read or wrote it.
	seenFact = factPrefix + "seen."
	// readFact is set for a file whose content the model knows. A blind edit does not set it.
	readFact = factPrefix + "read."
	// Facts cannot be listed, so the covered paths are numbered too.
	coveredFact      = factPrefix + "covered."
	coveredCountFact = factPrefix + "covered"
)

// NoteRead records that the model knows a file as it is now.
func (j Journal) NoteRead(path string, f File) {
	j.set(seenFact+path, versionOf(f).Hash)
	j.set(readFact+path, "yes")
	j.Cover(path)
}

func (j Journal) noteWritten(edit Edit) {
	switch {
	case !edit.After.Exists():
		j.forget(edit.Path)
	case len(edit.Before.Data) == 0:
		j.NoteRead(edit.Path, edit.After)
	default:
		j.set(seenFact+edit.Path, versionOf(edit.After).Hash)
		j.Cover(edit.Path)
	}
}

func (j Journal) forget(path string) {
	j.set(seenFact+path, "")
	j.set(readFact+path, "")
}

func (j Journal) set(key, value string) {
	if j.Log.Fact(key) != value {
		j.Log.Set(key, value)
	}
}

// WasRead reports whether the model has read a file, or made it.
func (j Journal) WasRead(path string) bool { return j.Log.Fact(readFact+path) != "" }

// Stale reports whether a file has changed since the model last read or wrote it.
func (j Journal) Stale(path string, f File) bool {
	seen := j.Log.Fact(seenFact + path)
	return seen != "" && f.Exists() && seen != versionOf(f).Hash
}

// Cover adds a file to those that are watched wherever they lie, and whether or not git ignores them.
func (j Journal) Cover(path string) {
	writing.Lock()
	defer writing.Unlock()
	if j.Log.Fact(coveredFact+path) != "" {
		return
	}
	count := j.count(coveredCountFact)
	j.Log.Set(coveredFact+path, "yes")
	j.Log.Set(coveredFact+strconv.Itoa(count), path)
	j.Log.Set(coveredCountFact, strconv.Itoa(count+1))
}

// Covered lists the files that were given to Cover.
func (j Journal) Covered() (paths []string) {
	for i := range j.count(coveredCountFact) {
		if path := j.Log.Fact(coveredFact + strconv.Itoa(i)); path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

func (j Journal) count(fact string) int {
	count, _ := strconv.Atoi(j.Log.Fact(fact)) // no fact, none
	return count
}
