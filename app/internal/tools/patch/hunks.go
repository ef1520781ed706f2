package patch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Patch returns the file with a diff's hunks applied. A hunk goes where its text is: its line number
// only chooses between places that read the same.
func (d *Document) Patch(f File) ([]byte, error) {
	index := lineIndex{}
	for i, l := range d.lines {
		index[trimmed(l.shown)] = append(index[trimmed(l.shown)], i)
	}
	var splices []splice
	drift, end := 0, 0
	for i, h := range f.hunks {
		var at int
		var err error
		if f.inOrder && h.start < 0 {
			at, err = d.locateInOrder(f.hunks[i:], index, end)
		} else {
			at, err = d.locate(h, index, drift)
		}
		if err != nil {
			return nil, fmt.Errorf("hunk %d: %w", i+1, err)
		}
		if old := h.oldLines(); h.start > 0 && len(old) > 0 {
			drift = at - (h.start - 1)
		}
		splices = append(splices, d.splices(h, at)...)
		// The next hunk may share this one's last lines of context, but none that it changed.
		if n := len(splices); n > 0 && len(h.oldLines()) > 0 {
			end = max(splices[n-1].to, at+1)
		}
	}
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Or(a.from-b.from, a.to-b.to) })
	for i := 1; i < len(splices); i++ {
		if splices[i].from < splices[i-1].to {
			return nil, fmt.Errorf("two hunks change line %d", splices[i].from+1)
		}
	}
	return d.apply(splices)
}

// lineIndex lists where each line is, without its trailing blanks.
type lineIndex map[string][]int

func trimmed(text string) string {
	return strings.TrimRight(strings.TrimPrefix(text, "\uFEFF"), " \t\r")
}

func (h hunk) oldLines() []string {
	var old []string
	for _, l := range h.lines {
		if l.sign != '+' {
			old = append(old, l.text)
		}
	}
	return old
}

// locate finds the index of a hunk's first old line. drift is how wrong the last hunk's number was.
func (d *Document) locate(h hunk, index lineIndex, drift int) (int, error) {
	old := h.oldLines()
	if len(old) == 0 {
		if len(d.lines) > 0 && (h.start < 0 || h.start+drift < 0) {
			return 0, errors.New("it has neither context nor a line number")
		}
		return min(max(h.start+drift, 0), len(d.lines)), nil
	}
	places := d.placesOf(old, index)
	switch {
	case len(places) == 0:
		return 0, fmt.Errorf("its text does not match: %w", d.explainMiss(old))
	case len(places) == 1:
		return places[0], nil
	case h.start > 0 && slices.Contains(places, h.start-1+drift):
		return h.start - 1 + drift, nil
	case slices.Contains(places, h.start-1):
		return h.start - 1, nil
	}
	return 0, fmt.Errorf("its text occurs more than once, at lines %s: give the right line number or more context", lineNumbers(places))
}

// placesOf lists where some lines are: exactly, or else but for trailing blanks.
func (d *Document) placesOf(old []string, index lineIndex) []int {
	rarest := 0
	for i := range old {
		if len(index[trimmed(old[i])]) < len(index[trimmed(old[rarest])]) {
			rarest = i
		}
	}
	var exact, loose []int
	for _, place := range index[trimmed(old[rarest])] {
		start := place - rarest
		if start < 0 || start+len(old) > len(d.lines) {
			continue
		}
		switch there := d.lines[start : start+len(old)]; {
		case slices.EqualFunc(there, old, func(l line, text string) bool { return l.shown == text }):
			exact = append(exact, start)
		case slices.EqualFunc(there, old, func(l line, text string) bool { return trimmed(l.shown) == trimmed(text) }):
			loose = append(loose, start)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return loose
}

// splices are a hunk's runs of changed lines. Its context is left as the file has it.
func (d *Document) splices(h hunk, at int) []splice {
	var splices []splice
	saysEnd := slices.ContainsFunc(h.lines, func(l hunkLine) bool { return l.noEnd })
	for i, l := range h.lines {
		if l.sign == ' ' {
			at++
			continue
		}
		if i == 0 || h.lines[i-1].sign == ' ' {
			splices = append(splices, splice{from: at, to: at})
		}
		s := &splices[len(splices)-1]
		switch {
		case l.sign == '-':
			at++
			s.to = at
		case l.noEnd:
			s.lines = append(s.lines, l.text)
		default:
			s.lines = append(s.lines, l.text+"\n")
		}
	}
	// A file without a final newline gets none, unless the diff speaks of that.
	if n := len(splices); n > 0 && !saysEnd && len(d.lines) > 0 && d.lines[len(d.lines)-1].end == "" {
		if last := splices[n-1]; last.to == len(d.lines) && len(last.lines) > 0 && last.lines[len(last.lines)-1] != "\n" {
			last.lines[len(last.lines)-1] = strings.TrimSuffix(last.lines[len(last.lines)-1], "\n")
		}
	}
	return splices
}
