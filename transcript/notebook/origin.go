package notebook

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"

	"workbench/transcript"
)

// object is JSON whose every field is kept, known or not. It is written in the order of its keys, as Jupyter does.
type object = map[string]any

// around is what a transcript.Origin keeps of a notebook beside a cell's content.
type around struct {
	// Cell lacks its source, attachments and outputs.
	Cell object `json:"cell,omitempty"`
	// Before and After are empty cells, which make no block.
	Before []object `json:"before,omitempty"`
	After  []object `json:"after,omitempty"`
	// File is the notebook without its cells. One of them carries it.
	File object `json:"file,omitempty"`
}

func aroundOf(b *transcript.Block) (a around) {
	if b.Meta.Origin != nil {
		decodeExactly(b.Meta.Origin.Around, &a)
	}
	return a
}

// decodeExactly reads what is known to be JSON, or nothing, and rounds no number.
func decodeExactly(data []byte, into any) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	_ = decoder.Decode(into)
}

// generic is a value as it reads back from JSON, however that was spaced or escaped.
func generic[T any](value T) (read T) {
	decodeExactly(encode(value, ""), &read)
	return read
}

func digest[T any](value T) string {
	sum := sha256.Sum256(encode(generic(value), ""))
	return hex.EncodeToString(sum[:12])
}

// remember has a block keep what its file had, unless writing it gives that anyway.
func remember[T any](origin *transcript.Origin, written, original T) {
	key := digest(written)
	if key != digest(original) {
		exact := map[string]json.RawMessage{key: encode(original, "")}
		maps.Copy(exact, origin.Exact)
		origin.Exact = exact
	}
}

// asLoaded is what the file had in the place of written, while the block is unchanged.
func asLoaded[T any](b *transcript.Block, written T) (original T) {
	if origin := b.Meta.Origin; origin != nil && origin.Exact != nil {
		if exact := origin.Exact[digest(written)]; exact != nil {
			decodeExactly(exact, &original)
			return original
		}
	}
	return generic(written)
}

// take moves some fields out of an object.
func take(from object, keys ...string) object {
	taken := object{}
	for _, key := range keys {
		if value, has := from[key]; has {
			taken[key] = value
			delete(from, key)
		}
	}
	return taken
}

// field is the object under a key, which is made if it is not there.
func field(parent object, key string) object {
	child, _ := parent[key].(object)
	made := object{}
	maps.Copy(made, child)
	parent[key] = made
	return made
}
