package rule

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "workbench/cmd/testkit/seeded"
)

func FuzzParseRule(f *testing.F) {
	for _, seed := range []string{"git log", "tool:shell", "risk:", `echo 'a b' "$c" \;`, "category:read x", "risk\x00", "git * *", "'tool'", "Bash(git * main)", "Read(./a/**)", "'Bash'"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if rule, err := Parse(text); err == nil {
			again, err := Parse(rule.String())
			require.NoError(t, err)
			require.Equal(t, rule.String(), again.String())
		}
	})
}

func TestARuleReadsBackAsItIsWritten(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(rt *rapid.T) {
		words := append([]string{"go"}, rapid.SliceOfN(rapid.StringMatching(`[a-c '"$\\;~{},#é=*“-]{0,5}`), 0, 4).Draw(rt, "words")...)
		rule, err := Parse(Command(words).String())
		require.NoError(rt, err)
		require.Equal(rt, words, rule.words)
	})
}
