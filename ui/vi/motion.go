package vi

import (
	"math"
	"strings"
)

// reach is how much an operator takes of the way to a target.
type reach int

const (
	// nowhere is a motion that failed.
	nowhere reach = iota
	exclusive
	inclusive
	linewise
)

type target struct {
	at    int
	reach reach
}

// endOfLine is the column that the caret keeps after $.
const endOfLine = math.MaxInt

// motion finds where a command leads from the caret.
func (e *Editor) motion(c command) target {
	t, at := e.text(), e.field.Cursor()
	switch c.name {
	case "h":
		for n := c.times(); n > 0 && !t.startsLine(at); n-- {
			at = t.previous(at)
		}
		return target{at, exclusive}
	case "l", " ":
		return target{t.moveInLine(at, c.times()), exclusive}
	case "0":
		return target{t.lineStart(at), exclusive}
	case "^":
		return target{t.onCharacter(t.indentEnd(at)), exclusive}
	case "|":
		return target{t.onCharacter(t.atColumn(t.lineStart(at), c.times()-1)), exclusive}
	case "j", "k", "+", "-", "$", wholeLine, "G", "gg":
		return e.lineMotion(c)
	case "w", "W", "e", "E":
		return wordsOn(words{t, c.name == "W" || c.name == "E"}, at, c)
	case "b", "B", "ge", "gE":
		return wordsBack(words{t, c.name == "B" || c.name == "gE"}, at, c)
	case "f", "F", "t", "T":
		e.lastFind = c
		return find(t, at, c, false)
	case ";", ",":
		again := e.lastFind
		again.count = c.count
		if c.name == "," {
			again.name = swapCase(again.name)
		}
		return find(t, at, again, true)
	case "%":
		return matchingBracket(t, at)
	case "{", "}":
		return paragraph(t, at, c)
	}
	return target{}
}

func (e *Editor) lineMotion(c command) target {
	t, at := e.text(), e.field.Cursor()
	by := c.times()
	switch c.name {
	case "G", "gg":
		line := t.moveLines(0, by-1)
		if c.name == "G" && c.count == 0 {
			line = t.lineStart(len(t))
		}
		return target{t.onCharacter(t.indentEnd(line)), linewise}
	case "k", "-":
		by = -by
	case "$", wholeLine:
		by--
	}
	line := t.moveLines(at, by)
	switch {
	case by != 0 && line == t.lineStart(at):
		return target{}
	case c.name == "$":
		return target{t.lineEnd(line), inclusive}
	case c.name == "j" || c.name == "k":
		return target{t.atColumn(line, e.wantedColumn()), linewise}
	case c.name == wholeLine && c.operator == "y":
		return target{max(line, at), linewise}
	}
	return target{t.onCharacter(t.indentEnd(line)), linewise}
}

// wordsOn is w and e. On a word, cw changes only to its end.
func wordsOn(w words, at int, c command) target {
	from, count := at, c.times()
	toEnd := strings.EqualFold(c.name, "e")
	if !toEnd && c.operator == "c" && w.class(at) != space {
		at = w.previous(w.runEnd(at))
		toEnd = true
		count--
	}
	for ; count > 0 && at < len(w.text); count-- {
		if toEnd {
			at = w.nextEnd(at)
		} else {
			at = w.nextStart(at, c.operator != "" && count == 1)
		}
	}
	if toEnd || at > from && w.onCharacter(at) != at {
		return target{at, inclusive}
	}
	return target{at, exclusive}
}

func wordsBack(w words, at int, c command) target {
	if at == 0 {
		return target{}
	}
	step, reach := w.previousStart, exclusive
	if c.name[0] == 'g' {
		step, reach = w.previousEnd, inclusive
	}
	for range c.times() {
		at = step(at)
	}
	return target{at, reach}
}

// find is f, F, t and T. When a t is repeated, it passes the character that it stands beside.
func find(t text, at int, c command, repeated bool) target {
	forward, short := c.name == "f" || c.name == "t", strings.EqualFold(c.name, "t")
	step, back := t.previous, t.next
	atEdge := t.startsLine
	if forward {
		step, back = back, step
		atEdge = t.endsLine
	}
	passes := repeated && short && c.times() == 1
	for left := c.times(); left > 0; passes = false {
		if c.character == "" || atEdge(at) {
			return target{}
		}
		at = step(at)
		if !passes && strings.HasPrefix(string(t[at:]), c.character) {
			left--
		}
	}
	if short {
		at = back(at)
	}
	if forward {
		return target{at, inclusive}
	}
	return target{at, exclusive}
}

// unmatched finds, from beside a place, the first wanted bracket that no other pairs with. It is -1 for none.
func unmatched(t text, at, step int, wanted, other byte) int {
	depth := 0
	for at += step; at >= 0 && at < len(t); at += step {
		switch {
		case t[at] == other:
			depth++
		case t[at] == wanted && depth == 0:
			return at
		case t[at] == wanted:
			depth--
		}
	}
	return -1
}

func matchingBracket(t text, at int) target {
	const opening, closing = "([{", ")]}"
	at = t.onCharacter(at)
	offset := strings.IndexAny(string(t[at:t.lineEnd(at)]), opening+closing)
	if offset < 0 {
		return target{}
	}
	at += offset
	if pair := strings.IndexByte(opening, t[at]); pair >= 0 {
		at = unmatched(t, at, 1, closing[pair], t[at])
	} else {
		at = unmatched(t, at, -1, opening[strings.IndexByte(closing, t[at])], t[at])
	}
	if at < 0 {
		return target{}
	}
	return target{at, inclusive}
}

// paragraph goes to the next empty line that follows some text, or to the edge.
func paragraph(t text, at int, c command) target {
	by := 1
	if c.name == "{" {
		by = -1
	}
	at = t.lineStart(at)
	for left := c.times(); left > 0; left-- {
		for seenText := false; !seenText || !t.onEmptyLine(at); {
			seenText = seenText || !t.onEmptyLine(at)
			line := t.moveLines(at, by)
			if line == at && left > 1 {
				return target{}
			}
			if line == at {
				break
			}
			at = line
		}
	}
	if by > 0 && !t.onEmptyLine(at) {
		return target{t.onCharacter(len(t)), inclusive}
	}
	return target{at, exclusive}
}

// spanTo is what an operator takes between two places. One that would end at the start of a line ends
// with the line before, and from the indent on takes whole lines.
func (t text) spanTo(from int, to target) span {
	start, end := min(from, to.at), max(from, to.at)
	switch {
	case to.reach == linewise:
		return t.wholeLines(start, end)
	case to.reach == inclusive:
		return span{start: start, end: t.moveInLine(end, 1)}
	case start == end || !t.startsLine(end):
		return span{start: start, end: end}
	case start <= t.indentEnd(start):
		return t.wholeLines(start, end-1)
	}
	return span{start: start, end: end - 1}
}
