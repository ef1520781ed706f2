package fileindex

import (
	"slices"
	"sort"
	"strings"
)

// entry is a path, made ready for matching.
type entry struct {
	path, lower string
	// name is where the last part of lower starts.
	name int
	// letters and nameLetters have a bit for each byte that occurs, which rules most entries out at once.
	letters, nameLetters uint64
}

func newEntry(path string) entry {
	lower := strings.ToLower(path)
	name := strings.LastIndexByte(strings.TrimSuffix(lower, "/"), '/') + 1
	return entry{path: path, lower: lower, name: name, letters: lettersOf(lower), nameLetters: lettersOf(lower[name:])}
}

func lettersOf(text string) (bits uint64) {
	for i := range len(text) {
		bits |= 1 << (text[i] % 61)
	}
	return bits
}

// The kinds of match, from the best. Each costs more than any path's length and gaps add.
const (
	startsName = iota << 16
	inName
	inPath
	scatteredInName
	scatteredInPath
	noMatch
)

// cost ranks an entry for a query. It does not try the kinds of match that would cost more than limit.
func (e *entry) cost(query string, letters uint64, limit int) int {
	name, size := e.lower[e.name:], len(e.lower)
	mayBeInName := e.nameLetters&letters == letters
	switch {
	case mayBeInName && strings.HasPrefix(name, query):
		return startsName + 4*len(name) + size
	case inName+size < limit && mayBeInName && strings.Contains(name, query):
		return inName + size
	case inPath+size < limit && strings.Contains(e.lower, query):
		return inPath + size
	}
	if scatteredInName+size < limit && mayBeInName {
		if gaps, found := scatter(name, query); found {
			return scatteredInName + 4*gaps + size
		}
	}
	if scatteredInPath+size < limit {
		if gaps, found := scatter(e.lower, query); found {
			return scatteredInPath + 4*gaps + size
		}
	}
	return noMatch
}

// scatter finds the query's bytes in order, from the end, and counts those between them.
func scatter(text, query string) (gaps int, found bool) {
	left := len(query)
	for at := len(text) - 1; at >= 0 && left > 0; at-- {
		if text[at] == query[left-1] {
			left--
		} else if left < len(query) {
			gaps++
		}
	}
	return gaps, left == 0
}

// best ranks by the kind of match, and then prefers what is close together and short.
func best(entries []entry, query string, most int) []string {
	type match struct {
		path string
		cost int
	}
	query = strings.ToLower(query)
	letters, limit := lettersOf(query), noMatch
	var matches []match
	for i := range entries {
		e := &entries[i]
		if e.letters&letters != letters {
			continue
		}
		cost := e.cost(query, letters, limit)
		if cost >= limit {
			continue
		}
		at := sort.Search(len(matches), func(i int) bool { return matches[i].cost > cost })
		matches = slices.Insert(matches, at, match{e.path, cost})
		if len(matches) >= most {
			matches = matches[:most]
			limit = matches[most-1].cost
		}
	}
	paths := make([]string, len(matches))
	for i, m := range matches {
		paths[i] = m.path
	}
	return paths
}
