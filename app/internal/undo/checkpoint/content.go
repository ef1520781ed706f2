package checkpoint

import (
	"bytes"
	"compress/flate"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"

	"workbench/app/internal/undo/blobs"
)

// delta is a file's bytes as the Head and Tail that it shares with a Base, and the rest deflated.
// So many small edits of a large file stay small.
type delta struct {
	Base   string `json:"base,omitempty"`
	Head   int    `json:"head,omitempty"`
	Tail   int    `json:"tail,omitempty"`
	Middle []byte `json:"middle"`
}

const (
	// contentFact holds a delta in the log: all those of format 1, and one that the store could not take.
	contentFact = factPrefix + "content."
	deltaSuffix = ".delta"
)

var (
	errDamaged = errors.New("its saved copy is missing or damaged")
	// ErrTooLarge is the error for a content of more than MaxSize.
	ErrTooLarge = errors.New("it is too large to show")
)

func (j Journal) has(hash string) bool {
	return hash == blobs.Empty || j.Store.Has(hash) || j.Store.Has(hash+deltaSuffix) || j.Log.Fact(contentFact+hash) != ""
}

// save stores a file. base is one that is stored already, or missing.
func (j Journal) save(f, base File) Version {
	v := versionOf(f)
	if !f.Exists() || j.has(v.Hash) {
		return v
	}
	d := delta{Base: versionOf(base).Hash}
	shared := min(len(f.Data), len(base.Data))
	for d.Head < shared && f.Data[d.Head] == base.Data[d.Head] {
		d.Head++
	}
	for d.Head+d.Tail < shared && f.Data[len(f.Data)-1-d.Tail] == base.Data[len(base.Data)-1-d.Tail] {
		d.Tail++
	}
	// Nothing here can fail: the level is valid, and it all goes to memory.
	var middle bytes.Buffer
	deflate, _ := flate.NewWriter(&middle, flate.BestSpeed)
	_, _ = deflate.Write(f.Data[d.Head : len(f.Data)-d.Tail])
	_ = deflate.Close()
	d.Middle = middle.Bytes()
	encoded, _ := json.Marshal(d)
	if j.Store.Put(v.Hash+deltaSuffix, encoded) != nil {
		j.Log.Set(contentFact+v.Hash, string(encoded)) // the log outlasts a full disk
	}
	return v
}

// Load returns a version's bytes, which for a link are its target. A folder has none.
func (j Journal) Load(v Version) (File, error) {
	if !v.Exists() {
		return File{}, nil
	}
	f := File{[]byte{}, v.Mode}
	if !v.hasContent() {
		return f, nil
	}
	if _, _, unread := v.unread(); unread {
		return File{}, ErrTooLarge
	}
	var chain []delta
	for hash, seen := v.Hash, map[string]bool{}; hash != "" && hash != blobs.Empty; {
		if size, whole := j.Store.Size(hash); whole {
			if size > MaxSize {
				return File{}, ErrTooLarge
			}
			f.Data, _ = os.ReadFile(j.Store.Path(hash)) // the hash is checked below
			break
		}
		var d delta
		if seen[hash] || json.Unmarshal(j.encodedDelta(hash), &d) != nil {
			return File{}, errDamaged
		}
		seen[hash] = true
		chain, hash = append(chain, d), d.Base
	}
	for _, d := range slices.Backward(chain) {
		middle, err := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(d.Middle)), MaxSize))
		if err != nil || min(d.Head, d.Tail) < 0 || d.Head > len(f.Data)-d.Tail {
			return File{}, errDamaged
		}
		f.Data = slices.Replace(f.Data, d.Head, len(f.Data)-d.Tail, middle...)
	}
	if versionOf(f) != v {
		return File{}, errDamaged
	}
	return f, nil
}

func (j Journal) encodedDelta(hash string) []byte {
	if encoded, err := os.ReadFile(j.Store.Path(hash + deltaSuffix)); err == nil && j.Store != "" {
		return encoded
	}
	return []byte(j.Log.Fact(contentFact + hash))
}

// verify fails unless a version can be restored to the byte.
func (j Journal) verify(v Version) error {
	size, found := j.Store.Size(v.Hash)
	if wanted, _, unread := v.unread(); unread {
		if !found || size != wanted {
			return errDamaged
		}
		return nil
	}
	if !found {
		_, err := j.Load(v)
		return err
	}
	if hash, err := blobs.HashFile(j.Store.Path(v.Hash)); err != nil || hash != v.Hash {
		return errDamaged
	}
	return nil
}

// copyTo writes a version's bytes, whatever their number.
func (j Journal) copyTo(target *os.File, v Version) error {
	if !j.Store.Has(v.Hash) {
		f, err := j.Load(v)
		if err == nil {
			_, err = target.Write(f.Data)
		}
		return err
	}
	source, err := os.Open(j.Store.Path(v.Hash))
	if err != nil {
		return err
	}
	defer source.Close()
	_, err = io.Copy(target, source)
	return err
}
