package width

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "workbench/cmd/testkit/seeded"
)

func TestWholeCharactersAreMeasuredAndCut(t *testing.T) {
	assert.Equal(t, 7, String("漢e\u0301👩‍👩‍👧ab"))
	assert.Equal(t, "漢…", Truncate("漢字です", 4, "…"))
	assert.Equal(t, "漢字", Truncate("漢字", 4, "…"))
	assert.Equal(t, "ae\u0301", Truncate("ae\u0301b", 2, ""))
}

func TestATruncatedLineIsAStartThatFits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.SampledFrom([]rune("a 漢\u0301😀"))).Draw(t, "text")
		limit := rapid.IntRange(1, 12).Draw(t, "limit")
		cut := Truncate(text, limit, "…")
		require.LessOrEqual(t, String(cut), limit)
		require.True(t, strings.HasPrefix(text, strings.TrimSuffix(cut, "…")))
		require.Equal(t, String(text) <= limit, cut == text)
	})
}
