package store

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"slices"
	"strings"
	"unicode"
)

// MayHold is false if a session cannot hold all the words, in any case. It does not parse the file.
func MayHold(entry Entry, words []string) bool {
	needles, longest := rawNeedles(words), 0
	for _, needle := range needles {
		longest = max(longest, len(needle))
	}
	data := new(reader).tail(entry, entry.Size)
	seams := fold(streamSeams(data, longest-1))
	data = fold(data)
	return !slices.ContainsFunc(needles, func(needle []byte) bool { return !bytes.Contains(data, needle) && !bytes.Contains(seams, needle) })
}

// rawNeedles are the words as fold leaves them in a file. A word with a letter whose cases fold
// cannot join is left out, so it rules out no file.
func rawNeedles(words []string) [][]byte {
	var needles [][]byte
	for _, word := range words {
		if !strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII && unicode.SimpleFold(r) != r }) {
			var quoted bytes.Buffer
			encoder := json.NewEncoder(&quoted)
			encoder.SetEscapeHTML(false)
			_ = encoder.Encode(word) // a string always can be
			needles = append(needles, fold(quoted.Bytes()[1:quoted.Len()-2]))
		}
	}
	return needles
}

// fold makes ASCII letters lower case, in place and eight at a time. It joins some other bytes too,
// which at worst has a file opened in vain.
func fold(data []byte) []byte {
	rest := data
	for ; len(rest) >= 8; rest = rest[8:] {
		binary.LittleEndian.PutUint64(rest, binary.LittleEndian.Uint64(rest)|0x2020202020202020)
	}
	for i := range rest {
		rest[i] |= 0x20
	}
	return data
}

// streamSeams gathers the bytes around each place where a block's text goes on in another record,
// since a stream may have been saved in the middle of a word.
func streamSeams(data []byte, reach int) (seams []byte) {
	ends := map[string][]byte{}
	for line := range bytes.Lines(data) {
		rest, grows := bytes.CutPrefix(line, []byte(`{"op":"append","id":`))
		if !grows {
			rest, _ = bytes.CutPrefix(line, []byte(`{"op":"tail","id":`))
		}
		if len(rest) == len(line) || reach <= 0 {
			continue
		}
		id, text, _ := bytes.Cut(rest, []byte(`,"text":"`))
		text = bytes.TrimSuffix(bytes.TrimSpace(text), []byte(`"}`))
		before := ends[string(id)]
		if before != nil {
			seams = append(append(append(seams, before...), text[:min(len(text), reach)]...), 0)
		}
		if grows {
			end := slices.Concat(before, text[max(len(text)-reach, 0):])
			ends[string(id)] = end[max(len(end)-reach, 0):]
		}
	}
	return seams
}
