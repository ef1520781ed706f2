package gate

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzParseRule(f *testing.F) {
	for _, seed := range []string{"git log", "tool:shell", "risk:", `echo 'a b' "$c" \;`, "category:read x", "risk\x00", "git * *", "'tool'"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if rule, err := ParseRule(text); err == nil {
			again, err := ParseRule(rule.String())
			require.NoError(t, err)
			require.Equal(t, rule.String(), again.String())
		}
	})
}
