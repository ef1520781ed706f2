package diff

import (
	"maps"
	"slices"
	"strings"
)

// Base is a text as it would be without one author's changes, and with everybody else's.
type Base struct {
	Text string
	// Contested are the lines where others have changed the author's changes. They are as they were before both.
	Contested []Range
	// written holds the lines that others wrote, and the author had not.
	written map[string]bool
}

// Follow takes in what others did to the author's latest version.
func (b Base) Follow(latest, now string) Base {
	if latest == now {
		return b
	}
	base := splitLines(b.Text)
	from := splitLines(latest)
	to := splitLines(now)
	authors, others := edits(from, base), edits(from, to)
	var lines []string
	var contested []Range
	// baseAt is how much of the base has been dealt with. Each shift turns a line of from into one of that side.
	var baseAt, baseShift, nowShift int
	copyUntil := func(end int) {
		for _, r := range b.Contested {
			if r.From <= end && r.To >= baseAt {
				moved := len(lines) - baseAt
				contested = append(contested, Range{max(r.From, baseAt) + moved, min(r.To, end) + moved})
			}
		}
		lines = append(lines, base[baseAt:end]...)
	}
	for len(others) > 0 {
		for len(authors) > 0 && authors[0].old.To <= others[0].old.From && !overlap(authors[0].old, others[0].old) {
			baseShift += authors[0].growth()
			authors = authors[1:]
		}
		region := others[0].old
		if len(authors) > 0 && overlap(authors[0].old, region) {
			region.From = min(region.From, authors[0].old.From)
		}
		inBase, inNow := Range{From: region.From + baseShift}, Range{From: region.From + nowShift}
		region.To = others[0].old.To
		nowShift += others[0].growth()
		others = others[1:]
		byBoth := false
		for {
			if len(authors) > 0 && overlap(authors[0].old, region) {
				region.To = max(region.To, authors[0].old.To)
				baseShift += authors[0].growth()
				authors, byBoth = authors[1:], true
			} else if len(others) > 0 && overlap(others[0].old, region) {
				region.To = max(region.To, others[0].old.To)
				nowShift += others[0].growth()
				others = others[1:]
			} else {
				break
			}
		}
		inBase.To, inNow.To = region.To+baseShift, region.To+nowShift
		copyUntil(inBase.From)
		taken := to[inNow.From:inNow.To]
		if byBoth && !slices.Equal(taken, base[inBase.From:inBase.To]) {
			taken = base[inBase.From:inBase.To]
			contested = append(contested, Range{len(lines), len(lines) + len(taken)})
		}
		lines = append(lines, taken...)
		baseAt = inBase.To
	}
	copyUntil(len(base))
	return Base{strings.Join(lines, ""), contested, b.withWritten(from, to)}
}

func (b Base) withWritten(from, to []string) map[string]bool {
	written := map[string]bool{}
	for _, line := range to {
		written[line] = true
	}
	for _, line := range from {
		delete(written, line)
	}
	maps.Copy(written, b.written)
	return written
}

// Contests reports whether reverting a hunk, of a File that starts from the base, would touch what others did.
func (b Base) Contests(f *File, h Hunk) bool {
	old, _ := h.Changed()
	// By their text too, since the file's lines may pair off otherwise than they did in Follow.
	return slices.ContainsFunc(b.Contested, old.Meets) ||
		slices.ContainsFunc(h.Lines, func(l Line) bool { return l.Kind == Added && b.written[f.Text(l)] })
}

func (e edit) growth() int { return e.new.size() - e.old.size() }

// overlap reports whether two edits of one text cannot both be made.
func overlap(a, b Range) bool { return a == b || a.From < b.To && b.From < a.To }
