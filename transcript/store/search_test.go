package store

import (
	"testing"

	"github.com/stretchr/testify/require"

	"workbench/transcript"
)

func TestSearchFindsAWordThatAStreamSplit(t *testing.T) {
	s, l := Store{t.TempDir()}, transcript.NewLog()
	f := s.Create("/project", l, quiet)
	prompt := l.Add(transcript.Block{Kind: transcript.Prompt, Text: "question"})
	reply := l.Add(transcript.Block{Kind: transcript.Reply, Parent: prompt})
	for _, piece := range []string{"heavy Rai", "n", "fall in \"Ürümqi\""} {
		l.Append(reply, piece)
		l.Pin(prompt, true) // has the piece saved by itself
	}
	require.NoError(t, f.Close())
	entries, err := s.All()
	require.NoError(t, err)
	require.True(t, MayHold(entries[0], []string{"rainFALL", `"ürümqi"`}))
	require.False(t, MayHold(entries[0], []string{"rainfall", "snow"}))
}
