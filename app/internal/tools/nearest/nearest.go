// Package nearest finds what the model most likely meant, and names the character that differs.
package nearest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"workbench/app/internal/tools/walk"
)

// Likeness is the share of two texts, from 0 to 1, that they have in common at their ends.
// Case counts for nothing.
func Likeness(a, b string) float64 {
	a, b = strings.ToLower(a), strings.ToLower(b)
	shorter := min(len(a), len(b))
	head, tail := 0, 0
	for head < shorter && a[head] == b[head] {
		head++
	}
	for head+tail < shorter && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return float64(head+tail) / float64(max(len(a), len(b), 1))
}

// Within finds where in a line the part begins that is most like a text, and how alike the two are.
func Within(line, text string) (start int, likeness float64) {
	// A few characters more or fewer, or of other sizes, move the part's end by up to slack.
	const enoughToTell, mostStarts, slack = 200, 16, 4
	text = text[:min(len(text), enoughToTell)]
	at := 0
	for range mostStarts {
		for size := max(len(text)-slack, 0); size <= len(text)+slack; size++ {
			if l := Likeness(line[at:min(at+size, len(line))], text); l > likeness {
				start, likeness = at, l
			}
		}
		if text == "" || at == len(line) {
			break
		}
		next := strings.IndexByte(line[at+1:], text[0])
		if next < 0 {
			break
		}
		at += next + 1
	}
	return start, likeness
}

// Difference names the first character in which what is there differs from what the model has.
func Difference(there, wanted string) string {
	column := 1
	for there != "" && wanted != "" {
		has, size := utf8.DecodeRuneInString(there)
		if !strings.HasPrefix(wanted, string(has)) {
			break
		}
		there, wanted = there[size:], wanted[utf8.RuneLen(has):]
		column++
	}
	return fmt.Sprintf("character %d is %s where you have %s", column, firstCharacter(there), firstCharacter(wanted))
}

func firstCharacter(text string) string {
	r, _ := utf8.DecodeRuneInString(text)
	switch {
	case text == "":
		return "the end"
	case r == ' ':
		return "a space"
	case r == '\t':
		return "a tab"
	case r > unicode.MaxASCII:
		return fmt.Sprintf("%q (%U)", r, r)
	}
	return fmt.Sprintf("%q", r)
}

// mostVisited bounds the search of a tree, to a small part of a second.
const mostVisited = 30_000

// Path returns the existing path that is most like a missing one, or "". It looks along the path
// itself, and for the same name anywhere in a tree, whose folders it enters only if allowed.
func Path(ctx context.Context, missing, tree string, allowed func(string) bool) string {
	mended := mend(missing, allowed)
	name := filepath.Base(missing)
	const almostTheSame = 0.85
	if mended != "" && Likeness(filepath.Base(mended), name) > almostTheSame {
		return mended
	}
	var namesake string
	visited := 0
	for entry := range walk.Tree(ctx, tree, allowed) {
		visited++
		if visited > mostVisited {
			break
		}
		isCloser := namesake == "" || Likeness(entry.Path, missing) > Likeness(namesake, missing)
		if strings.EqualFold(filepath.Base(entry.Path), name) && isCloser && entry.Path != missing && allowed(entry.Path) {
			namesake = entry.Path
		}
	}
	if namesake != "" {
		return namesake
	}
	return mended
}

// mend replaces each missing part of a path by the most similar name in its folder.
func mend(path string, allowed func(string) bool) string {
	if _, err := os.Lstat(path); err == nil || path == filepath.Dir(path) {
		return path
	}
	folder := mend(filepath.Dir(path), allowed)
	if folder == "" || !allowed(folder) {
		return ""
	}
	entries, _ := os.ReadDir(folder) // a folder that cannot be listed suggests nothing
	name := filepath.Base(path)
	best, likeness := "", 0.55
	for _, entry := range entries {
		candidate := filepath.Join(folder, entry.Name())
		if l := Likeness(entry.Name(), name); l > likeness && allowed(candidate) {
			best, likeness = candidate, l
		}
	}
	return best
}
