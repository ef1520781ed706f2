package checks

import (
	"regexp"
	"strings"
	"sync"
)

var (
	numbers = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\s*\d+`) })
	// placed matches an indented line that is a finding all the same, as in ESLint's and Pyright's output.
	placed = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s+(\d+:\d+\s|\S+:\d+:)`) })
	// detail matches what explains a finding: quoted source, a pointer to it, and advice.
	detail = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\s|$|\d+\s+[|+-]|-->|\.\.\.|help:|note:)`) })
)

// withoutNumbers is what stays the same of a message when the lines above its place change.
func withoutNumbers(message string) string { return numbers().ReplaceAllString(message, "") }

// finding is a line of a checker's output, with the lines that explain it.
type finding struct{ headline, text string }

func findingsIn(output string) []finding {
	var findings []finding
	start, end := 0, 0
	for line := range strings.Lines(output) {
		bare := strings.TrimRight(line, "\r\n")
		if len(findings) == 0 || placed().MatchString(bare) || !detail().MatchString(bare) {
			findings = append(findings, finding{headline: bare})
			start = end
		}
		end += len(line)
		findings[len(findings)-1].text = output[start:end]
	}
	return findings
}

// newFindings is the part of a checker's output that its earlier output lacks.
func newFindings(before, after string) string {
	old, fresh := findingsIn(before), findingsIn(after)
	// The surest likeness comes first, so that of two alike the one that is new remains.
	for _, key := range []func(finding) string{
		func(f finding) string { return f.text },
		func(f finding) string { return withoutNumbers(f.text) },
		func(f finding) string { return withoutNumbers(f.headline) },
	} {
		old, fresh = without(old, fresh, key), without(fresh, old, key)
	}
	var text strings.Builder
	for _, f := range fresh {
		text.WriteString(f.text)
	}
	return strings.TrimSpace(text.String())
}

// without leaves out one finding for each of the others that has its key.
func without(findings, others []finding, key func(finding) string) (rest []finding) {
	counts := map[string]int{}
	for _, other := range others {
		counts[key(other)]++
	}
	for _, f := range findings {
		counts[key(f)]--
		if counts[key(f)] < 0 {
			rest = append(rest, f)
		}
	}
	return rest
}
