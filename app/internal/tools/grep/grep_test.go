package grep

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"workbench/app/internal/tools/walk"
	_ "workbench/cmd/testkit/seeded"
)

// agreesWithRegexp takes package regexp, line by line, as the oracle.
func agreesWithRegexp(t require.TestingT, pattern, text string) {
	p, err := Compile(pattern)
	if err != nil {
		return
	}
	var want, got []string
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		if regexp.MustCompile(pattern).MatchString(line) {
			want = append(want, line)
		}
	}
	s := searcher{Pattern: p, automaton: newAutomaton(p.program)}
	for start, end := range s.matches([]byte(text)) {
		got = append(got, text[start:end])
	}
	require.Equal(t, want, got)
}

func TestMatchesAsRegexpDoes(t *testing.T) {
	join := func(pieces ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8), func(p []string) string { return strings.Join(p, "") })
	}
	rapid.Check(t, func(t *rapid.T) {
		pattern := join("(?i)", "foo", "Bar", "k", "é", "|", "(foo|q)", "*", "+", "?", ".", `\b`, `\B`, "^", "$", `\w`, `\s`, "[^a]", `\n`, "{2}", `\z`).Draw(t, "pattern")
		for range 20 {
			agreesWithRegexp(t, pattern, join("foo", "FOO", "Bar", "bar", "k", "\u212a", "é", "É", "\n", "\n", " ", "q", "\xff").Draw(t, "text"))
		}
	})
}

func TestAPatternWithMoreStatesThanAreKept(t *testing.T) {
	text := rapid.StringOfN(rapid.SampledFrom([]rune("aaaaaaaabbbbbbbbb\n")), 5000, 5000, -1)
	var all strings.Builder
	for seed := range 10 {
		all.WriteString(text.Example(seed))
	}
	agreesWithRegexp(t, `a[ab]{13}$`, all.String())
}

func FuzzMatches(f *testing.F) {
	f.Add(`(?i)\bfoo|ba+r$`, "Foo\nbaar\n\nxfoo é")
	f.Fuzz(func(t *testing.T, pattern, text string) { agreesWithRegexp(t, pattern, text) })
}

func TestSearch(t *testing.T) {
	dir := t.TempDir()
	files := map[string]string{
		"0-binary": "hit\n\x00",
		"1-crlf":   "\uFEFFhit\r\nno\r\nhit\r\n",
		"2-closed": "hit\n",
		"3-long":   strings.Repeat("filler\n", 50000) + strings.Repeat("x", 300000) + "\nhit",
	}
	for i := range 100 {
		files[fmt.Sprintf("4-%03d", i)] = "hit\n"
	}
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	p, err := Compile("^hit$")
	require.NoError(t, err)
	found, more := p.Search(t.Context(), walk.Files(t.Context(), dir), func(path string) bool { return !strings.HasSuffix(path, "closed") }, 4)
	var got []string
	for _, file := range found {
		for _, line := range file.Lines {
			got = append(got, fmt.Sprint(filepath.Base(file.Path), ":", line.Number, ":", line.Text))
		}
	}
	require.Equal(t, []string{"1-crlf:1:hit", "1-crlf:3:hit", "3-long:50002:hit", "4-000:1:hit"}, got)
	require.True(t, more)
}
