package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Entry is a session file as its folder lists it.
type Entry struct {
	ID, Path string
	Modified time.Time
	Size     int64
}

// List returns the sessions of a working directory, by whichever path they began in it, newest first.
func (s Store) List(dir string) ([]Entry, error) { return list(s.foldersOf(dir)...) }

// All returns the sessions of every directory, newest first.
func (s Store) All() ([]Entry, error) {
	folders, err := readDir(s.Root)
	var paths []string
	for _, folder := range folders {
		if folder.IsDir() {
			paths = append(paths, filepath.Join(s.Root, folder.Name()))
		}
	}
	entries, listErr := list(paths...)
	return entries, errors.Join(err, listErr)
}

func list(folders ...string) ([]Entry, error) {
	var entries []Entry
	for _, folder := range folders {
		files, err := readDir(folder)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			if id, isSession := strings.CutSuffix(file.Name(), extension); isSession {
				entries = append(entries, Entry{ID: id, Path: filepath.Join(folder, file.Name())})
			}
		}
	}
	inParallel(len(entries), func(i int, _ *reader) {
		if info, err := os.Stat(entries[i].Path); err == nil {
			entries[i].Modified, entries[i].Size = info.ModTime(), info.Size()
		}
	})
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return e.Size == 0 })
	slices.SortFunc(entries, func(a, b Entry) int { return b.Modified.Compare(a.Modified) })
	return entries, nil
}

func readDir(path string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, err
}

// Delete removes a session's file, unless a process has it open.
func Delete(entry Entry) error {
	lock := lockFor(entry.Path)
	defer lock.Close()
	if locked, err := claim(lock); err == nil && !locked {
		return fmt.Errorf("session %s is open, here or elsewhere: leave it first", entry.ID)
	}
	_ = os.Remove(draftOf(entry.Path)) // there is one only after a crash
	if err := os.RemoveAll(UndoFolder(entry.Path)); err != nil {
		return err
	}
	return os.Remove(entry.Path)
}

// Find returns the one session whose id starts with prefix: of dir if it has any, else of any directory.
func (s Store) Find(dir, prefix string) (Entry, error) {
	other := func(e Entry) bool { return !strings.HasPrefix(e.ID, strings.ToLower(prefix)) }
	entries, err := s.List(dir)
	entries = slices.DeleteFunc(entries, other)
	if len(entries) == 0 && err == nil {
		entries, err = s.All()
		entries = slices.DeleteFunc(entries, other)
	}
	switch {
	case err != nil:
		return Entry{}, err
	case len(entries) == 0:
		return Entry{}, fmt.Errorf("no session id starts with %q; `workbench sessions` lists them", prefix)
	case len(entries) > 1:
		var ids []string
		for _, e := range entries[:min(len(entries), 10)] {
			ids = append(ids, e.ID)
		}
		return Entry{}, fmt.Errorf("%d session ids start with %q: %s", len(entries), prefix, strings.Join(ids, ", "))
	}
	return entries[0], nil
}
