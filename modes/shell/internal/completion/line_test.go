package completion

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "workbench/cmd/testkit/seeded"
)

func TestAQuotedWordSplitsBackToItself(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.StringOf(rapid.RuneFrom([]rune(special+"\nab=é/"))).Draw(t, "word")
		require.Equal(t, []string{"cat", word}, SplitLine("true | cat "+Quote(word)).Words)
	})
}

func FuzzSplitLine(f *testing.F) {
	f.Add(`cd a\ b; ls "c d" | grep 'e\`)
	f.Fuzz(func(t *testing.T, text string) { require.LessOrEqual(t, len(SplitLine(text).Word()), 3*len(text)) })
}
