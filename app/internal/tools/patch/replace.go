package patch

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Replace returns the file with newText for oldText, which must occur just once unless all is set.
func (d *Document) Replace(oldText, newText string, all bool) ([]byte, error) {
	oldText, newText = strings.TrimPrefix(lf(oldText), "\uFEFF"), strings.TrimPrefix(lf(newText), "\uFEFF")
	if oldText == "" {
		return nil, errors.New("old_text is empty: use write_file to make or fill a file")
	}
	text := d.Text(0, len(d.lines))
	starts := make([]int, len(d.lines)+1)
	for i, l := range d.lines {
		starts[i+1] = starts[i] + len(l.shown) + 1
	}
	lineAt := func(offset int) int {
		next, _ := slices.BinarySearch(starts, offset+1)
		return min(next, len(d.lines)) - 1
	}
	inMask := func(offset int) bool {
		index := lineAt(offset)
		return slices.ContainsFunc(d.lines[index].masks, func(m mask) bool { return m.Start < offset-starts[index] && offset-starts[index] < m.End })
	}

	var found, foundLines []int
	for at := 0; all || len(found) < maxListed; {
		skipped := strings.Index(text[at:], oldText)
		if skipped < 0 {
			break
		}
		// Overlapping matches make one edit ambiguous too.
		start := at + skipped
		at = start + 1
		if inMask(start) || inMask(start+len(oldText)) {
			continue
		}
		found, foundLines = append(found, start), append(foundLines, lineAt(start))
		if all {
			at = start + len(oldText)
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("old_text does not match: %w", d.explainMiss(strings.Split(strings.Trim(oldText, "\n"), "\n")))
	}
	if len(found) > 1 && !all {
		return nil, fmt.Errorf("old_text occurs more than once, at lines %s: add lines around it, or set replace_all", lineNumbers(foundLines))
	}

	var splices []splice
	for len(found) > 0 {
		s := splice{from: lineAt(found[0])}
		var changed strings.Builder
		at := starts[s.from]
		for len(found) > 0 && lineAt(found[0]) <= lineAt(at) {
			changed.WriteString(text[at:found[0]] + newText)
			at, found = found[0]+len(oldText), found[1:]
		}
		s.to = lineAt(at) + 1
		changed.WriteString(text[at:min(starts[s.to], len(text))])
		s.lines = slices.Collect(strings.Lines(changed.String()))
		splices = append(splices, s)
	}
	return d.apply(splices)
}

func lf(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

const maxListed = 8

func lineNumbers(indexes []int) string {
	var numbers []string
	for _, index := range indexes[:min(len(indexes), maxListed)] {
		numbers = append(numbers, fmt.Sprint(index+1))
	}
	return strings.Join(numbers, ", ")
}

// Count is how often a text occurs in the file as the model sees it.
func (d *Document) Count(text string) int { return strings.Count(d.Text(0, d.Len()), lf(text)) }
