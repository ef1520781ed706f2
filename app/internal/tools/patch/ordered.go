package patch

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// locateInOrder places the first of some hunks in OpenAI's format: at the first match after its anchors,
// and after the hunk before it, which ends at from. Where nothing leads to a place, only one may fit.
func (d *Document) locateInOrder(hunks []hunk, index lineIndex, from int) (int, error) {
	h := hunks[0]
	old := h.oldLines()
	start, lost := d.followAnchors(h.anchors, from)
	if len(old) == 0 {
		if len(h.anchors) == 0 || h.atEnd {
			return len(d.lines), nil
		}
		return start + 1, lost
	}
	everywhere := d.placesOf(old, index)
	places := after(everywhere, start)
	if below := after(places, from); len(below) > 0 {
		places = below
	}
	switch {
	case len(everywhere) == 0:
		return 0, fmt.Errorf("its text does not match: %w", d.explainMiss(old))
	case h.atEnd && everywhere[len(everywhere)-1]+len(old) == len(d.lines):
		return everywhere[len(everywhere)-1], nil
	case len(everywhere) == 1 && (lost != nil || len(h.anchors) == 0):
		return everywhere[0], nil
	case lost != nil:
		return 0, lost
	case len(places) == 0:
		return 0, fmt.Errorf("its text is at line %s, and not after line %d, where the hunks and @@ lines before it lead", lineNumbers(everywhere), start+1)
	case len(places) > 1 && from == 0 && len(h.anchors) == 0 && d.fitAfter(hunks[1:], index, places[1]+len(old)):
		return 0, fmt.Errorf("its text occurs more than once, at lines %s: give more context, or an earlier line after @@", lineNumbers(places))
	}
	return places[0], nil
}

func after(places []int, start int) []int {
	first, _ := slices.BinarySearch(places, start)
	return places[first:]
}

// fitAfter reports whether hunks could all go, in their order, after a line.
func (d *Document) fitAfter(hunks []hunk, index lineIndex, from int) bool {
	for _, h := range hunks {
		if old := h.oldLines(); len(old) > 0 {
			places := after(d.placesOf(old, index), from)
			if len(places) == 0 {
				return false
			}
			from = places[0] + len(old)
		}
	}
	return true
}

// followAnchors finds each anchor below the one before, and returns where the search for the hunk begins.
// An anchor may be above from, as when two hunks are in one function.
func (d *Document) followAnchors(anchors []string, from int) (int, error) {
	at := from
	for i, anchor := range anchors {
		found := d.findAnchor(anchor, at)
		if found < 0 && i == 0 {
			found = d.findAnchor(anchor, 0)
		}
		if found < 0 {
			return from, errors.Join(fmt.Errorf("the file lacks the line after @@, %.200q", anchor), d.explainMiss([]string{anchor}))
		}
		at = found
	}
	return at, nil
}

// findAnchor prefers a whole line to the start of one, and that to a part.
func (d *Document) findAnchor(anchor string, from int) int {
	for _, matches := range []func(text, anchor string) bool{func(a, b string) bool { return a == b }, strings.HasPrefix, strings.Contains} {
		if at := slices.IndexFunc(d.lines[from:], func(l line) bool { return matches(strings.TrimSpace(l.shown), anchor) }); at >= 0 {
			return from + at
		}
	}
	return -1
}
