package patch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// splice puts new lines, as the model writes them and with their ends, in place of lines[from:to].
type splice struct {
	from, to int
	lines    []string
}

// apply returns the file's bytes after splices that are sorted and do not overlap.
func (d *Document) apply(splices []splice) ([]byte, error) {
	unmasker, hasUndecodable := d.unmasker(), d.hasUndecodable()
	var result []line
	next := 0
	for _, s := range splices {
		result = append(result, d.lines[next:s.from]...)
		replacement, err := d.carryBack(s, unmasker, hasUndecodable)
		if err != nil {
			return nil, err
		}
		result, next = append(result, replacement...), s.to
	}
	result = append(result, d.lines[next:]...)
	var text strings.Builder
	for i, l := range result {
		if l.end == "" && i < len(result)-1 {
			l.end = d.endNear(len(d.lines))
		}
		text.WriteString(l.raw)
		text.WriteString(l.end)
	}
	return d.encode(text.String()), nil
}

// carryBack turns a splice's lines into the file's own: each that did not change keeps its bytes.
func (d *Document) carryBack(s splice, unmasker *strings.Replacer, hasUndecodable bool) ([]line, error) {
	old := d.lines[s.from:s.to]
	same := func(l line, whole string) bool {
		text, end := cutEnd(whole)
		return l.shown == text && (l.end == end || l.end != "" && end == "\n")
	}
	head, tail := 0, 0
	for head < min(len(old), len(s.lines)) && same(old[head], s.lines[head]) {
		head++
	}
	for head+tail < min(len(old), len(s.lines)) && same(old[len(old)-1-tail], s.lines[len(s.lines)-1-tail]) {
		tail++
	}
	removed, added := old[head:len(old)-tail], s.lines[head:len(s.lines)-tail]
	byText := map[string][]line{}
	for _, l := range removed {
		byText[l.shown] = append(byText[l.shown], l)
	}
	origins := originsOf(removed)
	result := slices.Clone(old[:head])
	for i, whole := range added {
		text, end := cutEnd(whole)
		if twins := byText[text]; len(twins) > 0 && same(twins[0], whole) && len(twins[0].masks) == 0 {
			result, byText[text] = append(result, twins[0]), twins[1:]
			continue
		}
		if hasUndecodable {
			var err error
			if text, err = origins.restore(text); err != nil {
				return nil, err
			}
		}
		if end == "\n" {
			// It ends like the line whose place it takes, or else like the line before.
			place := min(i, len(removed)-1)
			if i == len(added)-1 {
				place = len(removed) - 1
			}
			end = d.endNear(s.from + head + place)
		}
		result = append(result, line{raw: unmasker.Replace(text), end: end})
	}
	return append(result, old[len(old)-tail:]...), nil
}

func (d *Document) endNear(index int) string {
	for i := min(max(index, 0), len(d.lines)-1); i >= 0; i-- {
		if d.lines[i].end != "" {
			return d.lines[i].end
		}
	}
	return "\n"
}

// unmasker gives the masks of this file their secrets back. Any other mask is just text.
func (d *Document) unmasker() *strings.Replacer {
	var pairs []string
	for mask, secret := range d.hidden {
		pairs = append(pairs, mask, secret)
	}
	return strings.NewReplacer(pairs...)
}

func (m mask) isUndecodable(l line) bool { return l.shown[m.Start:m.End] == undecodable }

// hasUndecodable reports whether the replacement character stands for other bytes in this file.
func (d *Document) hasUndecodable() bool {
	return slices.ContainsFunc(d.lines, func(l line) bool {
		return slices.ContainsFunc(l.masks, func(m mask) bool { return m.isUndecodable(l) })
	})
}

// origins says what a stand-in stood for in the removed lines, by the text around it.
// The value is empty where two that look alike stood for different bytes.
type origins map[surroundings]string

type surroundings struct{ before, standIn, after string }

// clues are the ways to recognise the stand-in at shown[start:end], surest first.
func clues(shown string, start, end int) []surroundings {
	const reach, anything = 80, "\n"
	before := shown[max(start-reach, 0):start]
	standIn := shown[start:end]
	after := shown[end:min(end+reach, len(shown))]
	return []surroundings{{before, standIn, after}, {before, standIn, anything}, {anything, standIn, after}, {anything, standIn, anything}}
}

func originsOf(lines []line) origins {
	o := origins{}
	for _, l := range lines {
		for _, m := range l.masks {
			for _, clue := range clues(l.shown, m.Start, m.End) {
				if known, seen := o[clue]; seen && known != m.raw {
					o[clue] = ""
				} else {
					o[clue] = m.raw
				}
			}
		}
	}
	return o
}

// restore gives each stand-in for an undecodable byte in a new line its real byte back.
func (o origins) restore(text string) (string, error) {
	var raw strings.Builder
	done := 0
	for {
		skipped := strings.Index(text[done:], undecodable)
		if skipped < 0 {
			return raw.String() + text[done:], nil
		}
		at := done + skipped
		value := ""
		for _, clue := range clues(text, at, at+len(undecodable)) {
			value = cmp.Or(value, o[clue])
		}
		if value == "" {
			return "", fmt.Errorf("%s stands for bytes that you cannot see, and it is not clear for which in the line %.200q: edit the text around it, one line at a time", undecodable, text)
		}
		raw.WriteString(text[done:at] + value)
		done = at + len(undecodable)
	}
}

// Rewrite returns the file with new content, in its own encoding and line ends. No secret may get lost.
func (d *Document) Rewrite(content string) ([]byte, error) {
	if d.mark != "" && !strings.HasPrefix(d.Text(0, min(d.Len(), 1)), "\uFEFF") {
		content = strings.TrimPrefix(content, "\uFEFF")
	}
	data, err := d.apply([]splice{{0, len(d.lines), slices.Collect(strings.Lines(content))}})
	if err != nil {
		return nil, err
	}
	result, err := d.encoding.NewDecoder().String(string(data))
	if err != nil {
		return nil, err
	}
	for i, l := range d.lines {
		for _, m := range l.masks {
			if !m.isUndecodable(l) && !strings.Contains(result, m.raw) {
				return nil, fmt.Errorf("line %d holds a secret that you cannot see, and this would destroy it: keep the line as you read it, or use edit_file", i+1)
			}
		}
	}
	return data, nil
}
