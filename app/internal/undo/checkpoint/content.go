package checkpoint

import (
	"bytes"
	"compress/flate"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"slices"
)

// version names a File whose content is in the log. The zero value is a missing file.
type version struct {
	Hash string      `json:"hash,omitempty"`
	Mode fs.FileMode `json:"mode,omitempty"`
}

func versionOf(f File) version {
	if !f.Exists() {
		return version{}
	}
	sum := sha256.Sum256(f.Data)
	return version{hex.EncodeToString(sum[:16]), f.Mode}
}

// content is a file's bytes in the log: the Head and Tail that it shares with a Base, and the rest
// deflated. So many small edits of a large file stay small.
type content struct {
	Base   string `json:"base,omitempty"`
	Head   int    `json:"head,omitempty"`
	Tail   int    `json:"tail,omitempty"`
	Middle []byte `json:"middle"`
}

const contentFact = factPrefix + "content."

var errDamaged = errors.New("its saved copy is missing or damaged")

// save stores a file. base is one that is stored already, or missing.
func (j Journal) save(f, base File) version {
	v := versionOf(f)
	if !f.Exists() || j.Log.Fact(contentFact+v.Hash) != "" {
		return v
	}
	c := content{Base: versionOf(base).Hash}
	shared := min(len(f.Data), len(base.Data))
	for c.Head < shared && f.Data[c.Head] == base.Data[c.Head] {
		c.Head++
	}
	for c.Head+c.Tail < shared && f.Data[len(f.Data)-1-c.Tail] == base.Data[len(base.Data)-1-c.Tail] {
		c.Tail++
	}
	// Nothing here can fail: the level is valid, and it all goes to memory.
	var middle bytes.Buffer
	deflate, _ := flate.NewWriter(&middle, flate.BestSpeed)
	_, _ = deflate.Write(f.Data[c.Head : len(f.Data)-c.Tail])
	_ = deflate.Close()
	c.Middle = middle.Bytes()
	encoded, _ := json.Marshal(c)
	j.Log.Set(contentFact+v.Hash, string(encoded))
	return v
}

func (j Journal) load(v version) (File, error) {
	if v.Hash == "" {
		return File{}, nil
	}
	var chain []content
	for hash, seen := v.Hash, map[string]bool{}; hash != ""; {
		var c content
		if seen[hash] || json.Unmarshal([]byte(j.Log.Fact(contentFact+hash)), &c) != nil {
			return File{}, errDamaged
		}
		seen[hash] = true
		chain, hash = append(chain, c), c.Base
	}
	f := File{[]byte{}, v.Mode}
	for _, c := range slices.Backward(chain) {
		middle, err := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(c.Middle)), MaxSize))
		if err != nil || min(c.Head, c.Tail) < 0 || c.Head > len(f.Data)-c.Tail {
			return File{}, errDamaged
		}
		f.Data = slices.Replace(f.Data, c.Head, len(f.Data)-c.Tail, middle...)
	}
	if versionOf(f) != v {
		return File{}, errDamaged
	}
	return f, nil
}
