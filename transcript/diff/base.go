package diff

import (
	"slices"
	"strings"
)

// Base is a text as it would be without one author's changes, and with everybody else's.
type Base struct {
	Text string
	// Contested are the lines where others have changed the author's changes. They are as they were before both.
	Contested []Range
}

// Follow takes in what others did to the author's latest version.
func (b Base) Follow(latest, now string) Base {
	if latest == now {
		return b
	}
	base, from, to := splitLines(b.Text), splitLines(latest), splitLines(now)
	authors, others := edits(from, base), edits(from, to)
	var lines []string
	var contested []Range
	// baseAt is how much of the base has been dealt with. Each shift turns a line of from into one of that side.
	var baseAt, baseShift, nowShift int
	earlier := b.Contested
	copyUntil := func(end int) {
		for _, r := range earlier {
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
	return Base{strings.Join(lines, ""), contested}
}

func (e edit) growth() int { return e.new.size() - e.old.size() }

// overlap reports whether two edits of one text cannot both be made.
func overlap(a, b Range) bool { return a == b || a.From < b.To && b.From < a.To }
