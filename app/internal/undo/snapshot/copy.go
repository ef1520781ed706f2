package snapshot

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"io"
	"slices"

	"workbench/app/internal/tools/walk"
	"workbench/app/internal/undo/blobs"
	"workbench/kernel/sys/filestat"
)

const (
	// inMemory is the size up to which a file is read whole, and not cloned.
	inMemory = 256 << 10
	// sourceSize is the size up to which a file may use the last tenth of the cache. Data that fills
	// the cache must not leave tomorrow's source without room.
	sourceSize = 64 << 10
)

// copyFiles finds the files in git, or copies them while the room lasts: the small before the large,
// and the ignored last.
func (s *scan) copyFiles(c *cache, room int64) {
	rank := func(file wanting) int64 {
		if file.ignored && file.node.Size > sourceSize {
			return s.limits.File + file.node.Size
		}
		return file.node.Size
	}
	slices.SortFunc(s.wanting, func(a, b wanting) int { return cmp.Compare(rank(a), rank(b)) })
	s.each(s.wanting, findInGit)
	var copying []wanting
	used := s.used.Load()
	for _, file := range s.wanting {
		size := file.node.Size
		switch {
		case file.node.Object != "":
			s.read++
		case file.tooLarge != "":
			file.node.NoCopy = file.tooLarge
		case used+size > room || used+size > room-s.reserve && size > sourceSize:
			file.node.NoCopy = "the " + megabytes(room) + " for copies is used up"
		default:
			used += size
			copying = append(copying, file)
		}
	}
	s.each(copying, func(file wanting) {
		hash, err := c.copy(file.path, file.node.Size)
		if err != nil {
			file.node.NoCopy = reason(err)
			return
		}
		file.node.Hash = hash
	})
	for _, file := range copying {
		if file.node.Hash != "" {
			c.has[file.node.Hash] = true
			s.read++
		}
	}
	s.used.Store(used)
}

// each works on every processor, until the scan is cancelled.
func (s *scan) each(files []wanting, work func(wanting)) {
	if len(files) == 0 {
		return
	}
	paths := func(yield func(string) bool) {
		for _, file := range files {
			if s.ctx.Err() != nil || !yield(file.path) {
				return
			}
		}
	}
	walk.Each(paths, func() func(int, string) {
		return func(place int, _ string) { work(files[place]) }
	})
}

// findInGit completes the node of a file whose bytes are just those of its object.
func findInGit(file wanting) {
	if file.object == "" {
		return
	}
	opened, err := filestat.Open(file.path)
	if err != nil {
		return // copying it fails too, and says why
	}
	defer opened.Close()
	hasher := objectHasher(file.object, file.node.Size)
	hash, err := blobs.HashOf(io.TeeReader(opened, hasher))
	if err == nil && hex.EncodeToString(hasher.Sum(nil)) == file.object {
		file.node.Hash, file.node.Object = hash, file.object
	}
}

// copy stores a file unless the cache has it, and returns its hash. Several may run at once.
func (c *cache) copy(path string, size int64) (string, error) {
	if size > inMemory {
		return c.store.Copy(path, "")
	}
	file, err := filestat.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := data.ReadFrom(file); err != nil {
		return "", err
	}
	hash := blobs.Hash(data.Bytes())
	if c.has[hash] {
		return hash, nil
	}
	return hash, c.store.Put(hash, data.Bytes())
}
