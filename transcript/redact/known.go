package redact

import (
	"strings"
	"unicode/utf8"
)

const (
	// gram is how many bytes of a value the index is keyed by, and so the shortest value it finds.
	gram = 6
	// crowd bounds the work at one position, when many values share some bytes. A value's end is always indexed.
	crowd      = 8
	filterBits = 18
)

// index finds known values, and long pieces of them: a value may be wrapped, cut or printed in parts.
type index struct {
	values []string
	filter []uint64 // a bit for the hash of each gram, so that most positions cost one look-up
	places map[uint64][]place
}

type place struct {
	value  string
	offset int
}

func newIndex(values []string) index {
	if len(values) == 0 {
		return index{}
	}
	x := index{values: values, filter: make([]uint64, 1<<filterBits/64), places: map[uint64][]place{}}
	for _, value := range values {
		var key uint64
		for i := range len(value) {
			if key = roll(key, value[i]); i+1 >= gram && (len(x.places[key]) < crowd || i+1 == len(value)) {
				x.places[key] = append(x.places[key], place{value, i + 1 - gram})
				x.filter[bit(key)/64] |= 1 << (bit(key) % 64)
			}
		}
	}
	return x
}

func roll(key uint64, next byte) uint64 { return (key<<8 | uint64(next)) & (1<<(8*gram) - 1) }

func bit(key uint64) uint64 { return key * 0x9E3779B97F4A7C15 >> (64 - filterBits) }

func (x index) find(text string) (matches []Match) {
	if x.filter == nil {
		return nil
	}
	var key uint64
	done := 0
	for i := range len(text) {
		key = roll(key, text[i])
		if h := bit(key); x.filter[h/64]&(1<<(h%64)) == 0 || i < done || i+1 < gram {
			continue
		}
		for _, p := range x.places[key] {
			if m, ok := p.match(text, i+1-gram); ok {
				matches, done = append(matches, m), max(done, m.End)
			}
		}
	}
	return matches
}

// match grows the gram at a position for as long as the text and the value agree.
func (p place) match(text string, at int) (Match, bool) {
	before, after := 0, gram
	for before < min(at, p.offset) && text[at-before-1] == p.value[p.offset-before-1] {
		before++
	}
	for after < min(len(text)-at, len(p.value)-p.offset) && text[at+after] == p.value[p.offset+after] {
		after++
	}
	piece := text[at-before : at+after]
	// A piece made of words is likely to be ordinary text that the value happens to hold.
	isHalf := len(piece) >= max(8, len(p.value)/2)
	telling := (len(piece) >= 10 || isHalf) && mixed(piece) || len(piece) >= 20 && classesOf(piece)&space == 0
	return Match{at - before, at + after, true}, len(piece) == len(p.value) || telling && utf8.ValidString(piece)
}

// begunAtEnd finds the start of a value at the very end of text.
func (x index) begunAtEnd(text string) (Match, bool) {
	const least = 4
	longest := 0
	for _, value := range x.values {
		for n := min(len(value), len(text)); n >= least && n > longest; n-- {
			if strings.HasSuffix(text, value[:n]) {
				longest = n
			}
		}
	}
	return Match{Start: len(text) - longest, End: len(text)}, longest > 0
}
