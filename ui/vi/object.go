package vi

import "strings"

// object finds the text object that a command names around a place.
func object(t text, at int, c command) (span, bool) {
	around := c.name == "a"
	switch c.character {
	case "w", "W":
		return wordObject(words{t, c.character == "W"}, at, c.times(), around)
	case `"`, "'", "`":
		return quoteObject(t, at, c.character[0], around)
	case "p":
		return paragraphObject(t, at, c.times(), around), true
	}
	for _, pair := range []string{"()b", "[]", "{}B", "<>"} {
		if strings.Contains(pair, c.character) {
			return bracketObject(t, at, pair, c.times(), around)
		}
	}
	return span{}, false
}

// wordObject stays within the line. Around a word it takes the spaces after it, or else those before.
func wordObject(w words, at, count int, around bool) (span, bool) {
	start, end := w.runStart(at), w.runStart(at)
	onSpace := w.class(at) == space
	for range count {
		if around && onSpace {
			end = w.afterBlanks(end)
		}
		end = w.runEnd(end)
		if around && !onSpace {
			end = w.afterBlanks(end)
		}
	}
	if around && !onSpace && !w.isBlank(end-1) && start > w.indentEnd(start) {
		start = w.beforeBlanks(start)
	}
	return span{start: start, end: end}, true
}

func quoteObject(t text, at int, quote byte, around bool) (span, bool) {
	var quotes []int
	ahead := 0 // the first of them that is not before the caret
	for i, end := t.lineStart(at), t.lineEnd(at); i < end; i++ {
		switch t[i] {
		case '\\':
			i++
		case quote:
			quotes = append(quotes, i)
			if i < at {
				ahead++
			}
		}
	}
	first := max(ahead-1, 0)
	if ahead < len(quotes) && quotes[ahead] == at {
		first = ahead - ahead%2
	}
	if first+1 >= len(quotes) {
		return span{}, false
	}
	start, end := quotes[first], quotes[first+1]+1
	switch {
	case !around:
		return span{start: start + 1, end: end - 1}, true
	case t.isBlank(end):
		return span{start: start, end: t.afterBlanks(end)}, true
	}
	return span{start: t.beforeBlanks(start), end: end}, true
}

// bracketObject takes the pair around a place, or else the next one. Inside brackets that stand on
// their own lines, it takes the lines between.
func bracketObject(t text, at int, pair string, count int, around bool) (span, bool) {
	opening, closing := pair[0], pair[1]
	if at < t.indentEnd(at) && opening == '{' {
		at = t.indentEnd(at)
	}
	if at < len(t) && t[at] == opening {
		at++
	}
	start, step := at, -1
	if unmatched(t, at, -1, opening, closing) < 0 {
		step = 1
	}
	for ; count > 0 && start >= 0; count-- {
		start = unmatched(t, start, step, opening, closing)
	}
	end := unmatched(t, start, 1, closing, opening)
	switch {
	case start < 0 || end < 0:
		return span{}, false
	case around:
		return span{start: start, end: end + 1}, true
	}
	start++
	if t.endsLine(start) {
		start++
	}
	if end == t.indentEnd(end) {
		end = t.lineStart(end)
	}
	return t.spanTo(start, target{max(start, end), exclusive}), true
}

// paragraphObject counts a run of empty lines as a paragraph too.
func paragraphObject(t text, at, count int, around bool) span {
	empty := func(line int) bool { return t.endsLine(t.indentEnd(line)) }
	edge := func(line, by int) int {
		for t.moveLines(line, by) != line && empty(t.moveLines(line, by)) == empty(line) {
			line = t.moveLines(line, by)
		}
		return line
	}
	first, last := edge(t.lineStart(at), -1), edge(t.lineStart(at), 1)
	if around {
		count *= 2
	}
	for range count - 1 {
		last = edge(t.moveLines(last, 1), 1)
	}
	if around && !empty(first) && !empty(last) {
		first = edge(t.moveLines(first, -1), -1)
	}
	return t.wholeLines(first, last)
}
