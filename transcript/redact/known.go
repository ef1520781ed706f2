package redact

import (
	"strings"
	"unicode/utf8"
)

const (
	// Shortest is how many bytes of a value the index is keyed by, and so the shortest value it finds.
	Shortest = 6
	// crowd bounds the work at one position, when many values share some bytes. A value's end is always indexed.
	crowd      = 8
	filterBits = 18
)

// index finds known values, and long pieces of them: a value may be wrapped, cut or printed in parts.
type index struct {
	secrets []Secret
	filter  []uint64 // a bit for the hash of each gram, so that most positions cost one look-up
	places  map[uint64][]place
}

type place struct {
	*Secret
	offset int
}

func newIndex(secrets []Secret) index {
	if len(secrets) == 0 {
		return index{}
	}
	x := index{secrets: secrets, filter: make([]uint64, 1<<filterBits/64), places: map[uint64][]place{}}
	for n, secret := range secrets {
		var key uint64
		for i := range len(secret.Value) {
			key = roll(key, secret.Value[i])
			if i+1 >= Shortest && (len(x.places[key]) < crowd || i+1 == len(secret.Value)) {
				x.places[key] = append(x.places[key], place{&secrets[n], i + 1 - Shortest})
				x.filter[bit(key)/64] |= 1 << (bit(key) % 64)
			}
		}
	}
	return x
}

func roll(key uint64, next byte) uint64 { return (key<<8 | uint64(next)) & (1<<(8*Shortest) - 1) }

func bit(key uint64) uint64 { return key * 0x9E3779B97F4A7C15 >> (64 - filterBits) }

func (x index) find(text string) (matches []Match) {
	if x.filter == nil {
		return nil
	}
	var key uint64
	done := 0
	for i := range len(text) {
		key = roll(key, text[i])
		if h := bit(key); x.filter[h/64]&(1<<(h%64)) == 0 || i < done || i+1 < Shortest {
			continue
		}
		for _, p := range x.places[key] {
			if m, ok := p.match(text, i+1-Shortest); ok {
				matches = append(matches, m)
				done = max(done, m.End)
			}
		}
	}
	return matches
}

// match grows the gram at a position for as long as the text and the value agree.
func (p place) match(text string, at int) (Match, bool) {
	before, after := 0, Shortest
	for before < min(at, p.offset) && text[at-before-1] == p.Value[p.offset-before-1] {
		before++
	}
	for after < min(len(text)-at, len(p.Value)-p.offset) && text[at+after] == p.Value[p.offset+after] {
		after++
	}
	piece := text[at-before : at+after]
	if len(piece) == len(p.Value) {
		return wholeValue(text, at-before, *p.Secret)
	}
	// A piece made of words is likely to be ordinary text that the value happens to hold.
	isTelling := len(piece) >= min(10, max(8, len(p.Value)/2)) && random(piece) && utf8.ValidString(piece)
	if !isTelling {
		return Match{}, false
	}
	m := wholeWords(text, at-before, at+after)
	m.Known = piece
	m.Why = p.Why
	return m, m.End-m.Start == len(piece) || len(piece) >= 16
}

// wholeValue spans a value that begins at a position. One that is a word, such as postgres, is not
// in postgresql, and a number is not in a longer one.
func wholeValue(text string, at int, secret Secret) (Match, bool) {
	m := wholeWords(text, at, at+len(secret.Value))
	m.Known = secret.Value
	m.Why = secret.Why
	inName := m.End-m.Start > len(secret.Value) || byteAt(text, m.Start-1) == '_' || byteAt(text, m.End) == '_'
	return m, !inName || mixed(secret.Value) || classesOf(secret.Value)&letter != 0 && random(secret.Value)
}

// wholeWords widens a span that begins or ends inside a word.
func wholeWords(text string, start, end int) Match {
	m := Match{Start: start, End: end}
	if classOf[text[start]]&alphanumeric != 0 {
		m.Start = skipBack(text, start, alphanumeric)
	}
	if classOf[text[end-1]]&alphanumeric != 0 {
		m.End = skip(text, end, alphanumeric)
	}
	// The letter of an escape such as \n, or of a flag such as -p, belongs to no word.
	if before := byteAt(text, m.Start-1); m.Start+1 == start && (before == '\\' || before == '-') {
		m.Start = start
	}
	return m
}

// begunAtEnd finds the start of a value at the very end of text.
func (x index) begunAtEnd(text string) (Match, bool) {
	const least = 4
	m := Match{Start: len(text), End: len(text)}
	for _, secret := range x.secrets {
		for n := min(len(secret.Value)-1, len(text)); n >= least && n > m.End-m.Start; n-- {
			if strings.HasSuffix(text, secret.Value[:n]) {
				m.Start = wholeWords(text, len(text)-n, len(text)).Start
				m.Why = secret.Why
			}
		}
	}
	return m, m.End > m.Start
}
