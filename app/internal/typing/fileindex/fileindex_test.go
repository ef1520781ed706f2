package fileindex

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheClosestNamesComeFirst(t *testing.T) {
	root := t.TempDir()
	want := []string{"timed/", "src/pkg/Timed.py", "timed_helpers.py", "tests/test_timed.py", "timed/a.py", "time_delta.py", "time/docs.md"}
	for _, path := range append([]string{"build/timed.py", "other.py", ".gitignore", ".git/timed"}, want[1:]...) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, path)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(root, path), []byte("build/\n"), 0o600))
	}
	index := New(root, func(work func(context.Context)) { go work(t.Context()) })
	assert.Equal(t, want, index.Find(t.Context(), "timed", 50))
	assert.Equal(t, want[1:2], index.Find(t.Context(), "sp/TIM", 50))
}

func someEntries(count int) []entry {
	random := rand.New(rand.NewPCG(1, 2))
	words := strings.Fields("src internal components server client utils test models views api handlers config core render parser store network")
	word := func() string { return words[random.IntN(len(words))] }
	entries := make([]entry, count)
	for i := range entries {
		entries[i] = newEntry(fmt.Sprintf("%s/%s/%s/%s/%s_%s%d.go", word(), word(), word(), word(), word(), word(), i%1000))
	}
	return entries
}

var queries = []string{"s", "render", "srvhndl", "api/core/st", "oooooo", "zebra"}

func TestKeepingOnlyTheBestChangesNoRank(t *testing.T) {
	entries := someEntries(2000)
	for _, query := range queries {
		all := best(entries, query, len(entries))
		assert.Equal(t, all[:min(len(all), 20)], best(entries, query, 20), query)
	}
}

func BenchmarkFindAmong100000(b *testing.B) {
	entries := someEntries(100_000)
	for _, query := range queries {
		b.Run(strings.ReplaceAll(query, "/", "-"), func(b *testing.B) {
			for b.Loop() {
				best(entries, query, 50)
			}
		})
	}
}
