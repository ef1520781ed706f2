package audit

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func newLog(t *testing.T) Log {
	return Log{Path: filepath.Join(t.TempDir(), "data", "audit.jsonl"), Redact: strings.NewReplacer("made-up-secret", "[gone]").Replace}
}

func TestARunTakesThePlaceOfItsDecision(t *testing.T) {
	t.Parallel()
	log := newLog(t)
	for _, entry := range []Entry{
		{Block: 1, Text: "make", Decision: "approved"},
		{Block: 2, Text: "git push", Decision: "refused"},
		{Block: 1, Text: "make", Decision: "approved", Outcome: "failed"},
	} {
		require.NoError(t, log.Append(entry))
	}
	entries, err := log.Search("", 10)
	require.NoError(t, err)
	require.Len(t, entries, 2)
	assert.Equal(t, "approved, failed", entries[0].Verdict())
	entries, err = log.Search("REFUSED push", 10)
	require.NoError(t, err)
	require.Len(t, entries, 1)
	assert.Equal(t, "git push", entries[0].Text)
}

func TestASecretAtTheCutIsWithheld(t *testing.T) {
	t.Parallel()
	log := newLog(t)
	require.NoError(t, log.Append(Entry{Text: strings.Repeat("x", maxText-8) + "made-up-secret and more", Why: "made-up-secret"}))
	text, err := os.ReadFile(log.Path)
	require.NoError(t, err)
	assert.NotContains(t, string(text), "made-up")
}

func TestWritersSideBySideAfterATornLineLoseNothing(t *testing.T) {
	t.Parallel()
	log := newLog(t)
	require.NoError(t, os.MkdirAll(filepath.Dir(log.Path), 0o700))
	require.NoError(t, os.WriteFile(log.Path, []byte(`{"time":"20`), 0o600))
	var writers sync.WaitGroup
	for i := range 50 {
		writers.Go(func() { assert.NoError(t, log.Append(Entry{Block: i, Text: fmt.Sprint("echo ", i)})) })
	}
	writers.Wait()
	entries, err := log.Search("echo", 100)
	require.NoError(t, err)
	assert.Len(t, entries, 50)
}
