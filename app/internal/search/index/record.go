package index

import (
	"math"
	"strings"
)

// record is all that the index knows of one source, in the form that can be changed.
type record struct {
	name, stamp string
	// space is that of its vectors, and zero while it has none.
	space space
	units []unitRecord
}

// space is what vectors must share to be compared.
type space struct {
	model      string
	dimensions int
}

type unitRecord struct {
	id, length uint32
	hash       uint64
	mentions   []mention
	passages   []passage
}

type mention struct {
	term  string
	count uint32
}

type passage struct {
	hash uint64
	vector
}

// vector has length one, and a byte for each dimension. Its scale is zero where there is none.
type vector struct {
	scale  float32
	values []byte
}

func recordOf(source Source) *record {
	r := &record{name: source.Name(), stamp: source.Stamp()}
	places := map[string]int{}
	for _, unit := range source.Read(everyUnit) {
		u := unitRecord{id: unit.ID, hash: hashOf(unit.text())}
		clear(places)
		count := func(text string, worth uint32) {
			for term := range termsOf(strings.ToLower(text)) {
				place, seen := places[term]
				if !seen {
					place = len(u.mentions)
					places[term] = place
					u.mentions = append(u.mentions, mention{term: term})
				}
				u.mentions[place].count += worth
				u.length++
			}
		}
		count(unit.Lead, leadWorth)
		count(unit.Body, 1)
		for _, text := range unit.passages() {
			u.passages = append(u.passages, passage{hash: hashOf(text)})
		}
		r.units = append(r.units, u)
	}
	if len(r.units) == 0 && source.Changed() {
		r.stamp = "" // it may be readable next time, under the same stamp
	}
	return r
}

// weight is about the bytes that the record takes in a segment.
func (r *record) weight() int {
	weight := len(r.name) + len(r.stamp)
	for _, u := range r.units {
		weight += unitSize + 4*len(u.mentions) + len(u.passages)*(passageEntrySize+r.space.dimensions)
	}
	return weight
}

func (r *record) vectors() map[uint64]vector {
	vectors := map[uint64]vector{}
	for _, u := range r.units {
		for _, p := range u.passages {
			if p.scale != 0 {
				vectors[p.hash] = p.vector
			}
		}
	}
	return vectors
}

// attach gives passages their vectors, by the hash of their text. Those of another space are lost.
func (r *record) attach(in space, vectors map[uint64]vector) {
	for _, u := range r.units {
		for i, p := range u.passages {
			if v, found := vectors[p.hash]; found || r.space != in {
				u.passages[i].vector = v
			}
		}
	}
	r.space = in
}

func quantize(numbers []float32) vector {
	var largest, squares float64
	for _, n := range numbers {
		largest = max(largest, math.Abs(float64(n)))
		squares += float64(n) * float64(n)
	}
	v := vector{scale: 1, values: make([]byte, len(numbers))}
	if largest == 0 {
		return v
	}
	v.scale = float32(largest / math.MaxInt8 / math.Sqrt(squares))
	for i, n := range numbers {
		v.values[i] = byte(int8(math.Round(float64(n) / largest * math.MaxInt8)))
	}
	return v
}

func (v vector) cosine(other vector) float32 {
	sum := 0
	for i, value := range v.values {
		sum += int(int8(value)) * int(int8(other.values[i]))
	}
	return float32(sum) * v.scale * other.scale
}

// signsSize is the bytes of one bit for each dimension, in whole words.
func signsSize(dimensions int) int { return (dimensions + 63) / 64 * 8 }

// signs are a rough copy of a vector, an eighth of its size.
func (v vector) signs(dimensions int) []byte {
	signs := make([]byte, signsSize(dimensions))
	for i, value := range v.values {
		if int8(value) > 0 {
			signs[i/8] |= 1 << (i % 8)
		}
	}
	return signs
}
