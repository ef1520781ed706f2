package diff

import (
	"slices"
	"sort"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Range is a run of lines or bytes, To excluded.
type Range struct{ From, To int }

// Meets reports whether two ranges share a line. An empty one meets what it lies in or next to.
func (r Range) Meets(other Range) bool {
	if r.From == r.To || other.From == other.To {
		return r.From <= other.To && other.From <= r.To
	}
	return r.From < other.To && other.From < r.To
}

func (r Range) size() int { return r.To - r.From }

// edit replaces a range of one sequence with a range of another.
type edit struct{ old, new Range }

func splitLines(text string) []string { return slices.Collect(strings.Lines(text)) }

// edits lists what turns one sequence into another. The library gives up after a hundred differences, so
// it gets only the stretches between items that each side has once.
func edits(old, new []string) (found []edit) {
	var oldAt, newAt int
	for _, next := range append(anchors(old, new), anchor{len(old), len(new)}) {
		if !slices.Equal(old[oldAt:next.old], new[newAt:next.new]) {
			for _, d := range lcs.DiffLines(old[oldAt:next.old], new[newAt:next.new]) {
				found = append(found, edit{Range{oldAt + d.Start, oldAt + d.End}, Range{newAt + d.ReplStart, newAt + d.ReplEnd}})
			}
		}
		oldAt, newAt = next.old+1, next.new+1
	}
	slideDown(found, old, new)
	return found
}

// slideDown moves each run that is only added or only removed as far down as it means the same, so that
// a block ends with its own closing line.
func slideDown(found []edit, old, new []string) {
	end := len(old)
	for i := len(found) - 1; i >= 0; i-- {
		e := &found[i]
		for e.old.To < end && (e.old.size() == 0 && new[e.new.From] == new[e.new.To] || e.new.size() == 0 && old[e.old.From] == old[e.old.To]) {
			*e = edit{Range{e.old.From + 1, e.old.To + 1}, Range{e.new.From + 1, e.new.To + 1}}
		}
		end = e.old.From - 1
	}
}

type anchor struct{ old, new int }

// anchors is the longest run of items that stand once in each sequence, in the same order.
func anchors(old, new []string) []anchor {
	type sighting struct {
		anchor
		inOld, inNew int
	}
	seen := make(map[string]sighting, len(old))
	for i, item := range old {
		seen[item] = sighting{anchor: anchor{old: i}, inOld: seen[item].inOld + 1}
	}
	for i, item := range new {
		if s := seen[item]; s.inOld == 1 {
			s.new = i
			s.inNew++
			seen[item] = s
		}
	}
	var unique []anchor
	// ends[n] is the last anchor of the best run of n+1, and before[i] the one before anchor i.
	var ends, before []int
	for _, item := range old {
		s := seen[item]
		if s.inNew != 1 {
			continue
		}
		length := sort.Search(len(ends), func(n int) bool { return unique[ends[n]].new > s.new })
		previous := -1
		if length > 0 {
			previous = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, 0)
		}
		ends[length] = len(unique)
		unique, before = append(unique, s.anchor), append(before, previous)
	}
	run := make([]anchor, len(ends))
	for n := len(ends) - 1; n >= 0; n-- {
		run[n] = unique[ends[n]]
		if n > 0 {
			ends[n-1] = before[ends[n]]
		}
	}
	return run
}
