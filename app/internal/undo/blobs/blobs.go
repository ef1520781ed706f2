// Package blobs keeps the contents of files in a private folder, each once, named by its hash.
package blobs

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"os"
	"path/filepath"
	"sync"

	"workbench/kernel/sys/filestat"
)

// Empty is the hash of no bytes, which need no copy.
const Empty = "e3b0c44298fc1c149afbf4c8996fb924"

// Hash names some bytes.
func Hash(data []byte) string {
	hasher := sha256.New()
	hasher.Write(data)
	return nameOf(hasher)
}

// buffers saves making one for each of many small files.
var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// HashOf names all that a reader holds.
func HashOf(r io.Reader) (string, error) {
	hasher := sha256.New()
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	_, err := io.CopyBuffer(hasher, struct{ io.Reader }{r}, buffer[:]) // a File would bring its own
	return nameOf(hasher), err
}

// HashFile names what a plain file holds.
func HashFile(path string) (string, error) {
	file, err := filestat.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return HashOf(file)
}

func nameOf(hasher hash.Hash) string { return hex.EncodeToString(hasher.Sum(nil)[:16]) }

// Store is the folder, which is made when first written to. The empty Store takes nothing.
// What is in it never changes, so two stores may share a file.
type Store string

// Path is where a content is, if the store has it.
func (s Store) Path(name string) string { return filepath.Join(string(s), filepath.Base(name)) }

// Size is the length of a content, if the store has it.
func (s Store) Size(name string) (size int64, found bool) {
	info, err := os.Stat(s.Path(name))
	if s == "" || err != nil {
		return 0, false
	}
	return info.Size(), true
}

// Has reports whether the store holds a content.
func (s Store) Has(name string) bool {
	_, found := s.Size(name)
	return found
}

// Put stores bytes under a name.
func (s Store) Put(name string, data []byte) error { return s.PutFrom(name, bytes.NewReader(data)) }

// PutFrom stores all that a reader holds under a name.
func (s Store) PutFrom(name string, r io.Reader) error {
	draft, err := s.draft()
	if err != nil {
		return err
	}
	return s.finish(draft, name, write(draft, r))
}

// Copy stores a plain file, as a clone where the file system can. With no name given, the name is the
// hash of the copy, which is right even if the file changes meanwhile.
func (s Store) Copy(path, name string) (string, error) {
	draft, err := s.draft()
	if err != nil {
		return "", err
	}
	file, err := filestat.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if filestat.Clone(file, draft) != nil {
		err = write(draft, file)
	}
	if err == nil && name == "" {
		name, err = HashFile(draft)
	}
	return name, s.finish(draft, name, err)
}

// Take adds a content of another store.
func (s Store) Take(from Store, name string) error {
	if err := s.make(); err != nil {
		return err
	}
	if s.Has(name) || os.Link(from.Path(name), s.Path(name)) == nil {
		return nil
	}
	_, err := s.Copy(from.Path(name), name)
	return err
}

// Names lists the contents.
func (s Store) Names() []string {
	folder, err := filestat.OpenFolder(string(s))
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Names() // one that is not listed counts as missing
	return names
}

func (s Store) make() error {
	if s == "" {
		return errors.New("there is no folder for copies")
	}
	return os.MkdirAll(string(s), 0o700)
}

func (s Store) draft() (string, error) { return s.Path("draft-" + rand.Text()), s.make() }

func (s Store) finish(draft, name string, err error) error {
	if err == nil {
		err = os.Rename(draft, s.Path(name))
	}
	if err != nil {
		_ = os.Remove(draft) // the first error is the cause
	}
	return err
}

func write(path string, r io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, r)
	return errors.Join(err, file.Close())
}
