package diff

import (
	"sort"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// longestMarked is the most bytes in a line whose words are compared.
const longestMarked = 4000

// Words finds the bytes that differ between two lines. It finds none if they have little in common,
// since marks would then say nothing.
func Words(old, new string) (inOld, inNew []Range) {
	if max(len(old), len(new)) > longestMarked {
		return nil, nil
	}
	oldWords, oldStarts := splitWords(old)
	newWords, newStarts := splitWords(new)
	for _, d := range lcs.DiffLines(oldWords, newWords) {
		inOld = addMark(inOld, Range{oldStarts[d.Start], oldStarts[d.End]})
		inNew = addMark(inNew, Range{newStarts[d.ReplStart], newStarts[d.ReplEnd]})
	}
	if mostlyMarked(old, inOld) && mostlyMarked(new, inNew) {
		return nil, nil
	}
	return inOld, inNew
}

// addMark joins marks that one character parts.
func addMark(marks []Range, next Range) []Range {
	switch last := len(marks) - 1; {
	case next.size() == 0:
		return marks
	case last >= 0 && next.From-marks[last].To <= 1:
		marks[last].To = next.To
		return marks
	}
	return append(marks, next)
}

func mostlyMarked(text string, marks []Range) bool {
	indent := 0
	for indent < len(text) && text[indent] == ' ' {
		indent++
	}
	marked := 0
	for _, mark := range marks {
		marked += mark.size()
	}
	return 2*marked >= len(text)-indent
}

// splitWords cuts text into words and single other characters. starts ends with the text's length.
func splitWords(text string) (words []string, starts []int) {
	inWord := false
	for at, r := range text {
		isWord := r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r)
		if at == 0 || !unicode.IsMark(r) && (!isWord || !inWord) {
			starts = append(starts, at)
		}
		inWord = isWord
	}
	starts = append(starts, len(text))
	for i := range len(starts) - 1 {
		words = append(words, text[starts[i]:starts[i+1]])
	}
	return words, starts
}

// Edit is the removed and the added lines, by their places in Lines, that a changed line belongs to.
// They pair off in order. It takes no longer in a long hunk than in a short one.
func (h Hunk) Edit(line int) (removed, added Range) {
	first := func(holds func(Line) bool) int {
		return sort.Search(len(h.Lines), func(i int) bool { return holds(h.Lines[i]) })
	}
	// Removed lines share their New, and added ones their Old.
	own := h.Lines[line]
	middle := first(func(l Line) bool { return l.Old >= own.Old })
	if own.Kind == Removed {
		rest := h.Lines[line:]
		middle = line + sort.Search(len(rest), func(i int) bool { return rest[i].New > own.New || rest[i].Kind != Removed })
	}
	removed, added = Range{middle, middle}, Range{middle, middle}
	if middle > 0 && h.Lines[middle-1].Kind == Removed {
		removed.From = first(func(l Line) bool { return l.New >= h.Lines[middle-1].New })
	}
	rest := h.Lines[middle:]
	added.To += sort.Search(len(rest), func(i int) bool { return rest[i].Old > rest[0].Old || rest[i].Kind != Added })
	return removed, added
}

// Partner is the place of the line that replaces a line, or that it replaces.
func (h Hunk) Partner(line int) (partner int, found bool) {
	if h.Lines[line].Kind == Same {
		return 0, false
	}
	own, other := h.Edit(line)
	if h.Lines[line].Kind == Added {
		own, other = other, own
	}
	partner = other.From + line - own.From
	return partner, partner < other.To
}
