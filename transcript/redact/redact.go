// Package redact finds secrets in text: by their shape, by the name they are assigned to, and by
// their value where that is known. It uses no regular expressions, since every byte of output passes it.
package redact

import (
	"cmp"
	"slices"
	"strings"
)

// Mark stands where a secret was.
const Mark = "[REDACTED]"

// Match is the place of a secret in a text.
type Match struct {
	Start, End int
	// Known is set when it was found by its value, so that its looks alone might not give it away.
	Known bool
}

// Redactor finds secrets. It never changes, and any goroutine may use it.
type Redactor struct{ known index }

// New returns a Redactor that also knows these values.
func New(values []string) *Redactor { return &Redactor{newIndex(values)} }

// Find lists the secrets in text, in order and apart.
func (r *Redactor) Find(text string) []Match {
	return merge(slices.Concat(r.known.find(text), tokens(text), privateKeys(text), assignments(text)))
}

// FindUnfinished is Find for text that is still being written, and may end inside a secret.
func (r *Redactor) FindUnfinished(text string) []Match {
	matches := r.Find(text)
	if begun, ok := r.known.begunAtEnd(strings.TrimRight(text, "\n")); ok {
		return merge(append(matches, begun))
	}
	return matches
}

func merge(matches []Match) []Match {
	slices.SortFunc(matches, func(a, b Match) int { return cmp.Compare(a.Start, b.Start) })
	merged := matches[:0]
	for _, m := range matches {
		if n := len(merged); n > 0 && m.Start <= merged[n-1].End {
			last := &merged[n-1]
			last.End, last.Known = max(last.End, m.End), last.Known || m.Known
		} else {
			merged = append(merged, m)
		}
	}
	return merged
}

// Redact replaces each secret in text with Mark.
func (r *Redactor) Redact(text string) string { return Replace(text, r.Find(text)) }

// Replace puts Mark in the place of each match.
func Replace(text string, matches []Match) string {
	if len(matches) == 0 {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	done := 0
	for _, m := range matches {
		out.WriteString(text[done:m.Start])
		out.WriteString(Mark)
		done = m.End
	}
	out.WriteString(text[done:])
	return out.String()
}

// InEnviron lists the values of the secret-named variables among NAME=VALUE pairs, and the passwords in URLs.
func InEnviron(environ []string) []string {
	var values []string
	for _, pair := range environ {
		name, value, _ := strings.Cut(pair, "=")
		if classify(name) != ordinary && !isPath(value) && distinctive(value) {
			values = append(values, value)
		} else if strings.Contains(value, "://") {
			values = append(values, Assigned(value)...)
		}
	}
	return values
}

// Assigned lists the tokens in text and the values that it gives to secret names, if they are
// distinctive enough to be withheld wherever else they turn up.
func Assigned(text string) []string {
	// A log may hold a token on every line. Those past the limit are still withheld where they are named.
	const mostBytes = 16 << 10
	var values []string
	total := 0
	for _, m := range append(assignments(text), tokens(text)...) {
		if value := text[m.Start:m.End]; total < mostBytes && distinctive(value) && !slices.Contains(values, value) {
			values, total = append(values, strings.Clone(value)), total+len(value)
		}
	}
	return values
}

// Generated is Assigned for output and files. They are full of examples and fixtures, so only a value
// that looks generated counts.
func Generated(text string) []string {
	return slices.DeleteFunc(Assigned(text), func(value string) bool { return len(value) < 12 || !mixed(value) })
}

// distinctive is false for a value such as "postgres", which also occurs as an ordinary word.
func distinctive(value string) bool {
	return len(value) >= 10 || len(value) >= gram && mixed(value) || len(value) >= 8 && classesOf(value)&^lower != 0
}

// mixed reports whether text has both letters and digits, as generated secrets do.
func mixed(text string) bool {
	classes := classesOf(text)
	return classes&digit != 0 && classes&letter != 0
}

type class uint8

const (
	lower class = 1 << iota
	upper
	digit
	joiner // _ and -
	dot
	space
	other

	letter       = lower | upper
	alphanumeric = letter | digit
	word         = alphanumeric | joiner | dot
)

var classOf = func() (table [256]class) {
	for c := range table {
		switch {
		case c >= 'a' && c <= 'z':
			table[c] = lower
		case c >= 'A' && c <= 'Z':
			table[c] = upper
		case c >= '0' && c <= '9':
			table[c] = digit
		case c == '_' || c == '-':
			table[c] = joiner
		case c == '.':
			table[c] = dot
		case c <= ' ':
			table[c] = space
		default:
			table[c] = other
		}
	}
	return table
}()

func classesOf(text string) (classes class) {
	for i := range len(text) {
		classes |= classOf[text[i]]
	}
	return classes
}

// skip returns the end of the run of these classes that starts at i.
func skip(text string, i int, classes class) int {
	for i < len(text) && classOf[text[i]]&classes != 0 {
		i++
	}
	return i
}

// skipBack returns the start of the run of these classes that ends at i.
func skipBack(text string, i int, classes class) int {
	for i > 0 && classOf[text[i-1]]&classes != 0 {
		i--
	}
	return i
}
