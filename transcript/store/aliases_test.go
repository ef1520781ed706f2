package store

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/transcript"
)

// storeAsReleased writes a session of format 1 under the path that it began in, unresolved.
func storeAsReleased(t testing.TB, s Store, dir, id string) {
	require.NoError(t, os.MkdirAll(s.folder(dir), 0o700))
	header := encode(Header{Format: format, Version: 1, ID: id, Dir: dir})
	require.NoError(t, os.WriteFile(filepath.Join(s.folder(dir), id+extension), []byte(header+"\n"), 0o600))
}

func TestADirectoryHasTheSameSessionsByEveryPath(t *testing.T) {
	s := Store{Root: t.TempDir()}
	project := t.TempDir()
	link := filepath.Join(t.TempDir(), "link")
	otherLink := filepath.Join(t.TempDir(), "other")
	require.NoError(t, os.Symlink(project, link))
	require.NoError(t, os.Symlink(link, otherLink))
	storeAsReleased(t, s, project, "a1")
	storeAsReleased(t, s, otherLink, "b2")
	storeAsReleased(t, s, t.TempDir(), "elsewhere")
	storeAsReleased(t, s, "/no/such/directory", "gone")
	require.NoError(t, os.WriteFile(filepath.Join(s.folder(otherLink), "empty"+extension), nil, 0o600))

	log := transcript.NewLog()
	file := s.Create(link, log, func() {})
	log.Add(transcript.Block{Kind: transcript.Shell, Text: "ls"})
	require.NoError(t, file.Close())

	ids := func(dir string) (ids []string) {
		entries, err := s.List(dir)
		require.NoError(t, err)
		for _, entry := range entries {
			ids = append(ids, entry.ID)
		}
		return ids
	}
	for _, dir := range []string{project, link, otherLink} {
		assert.ElementsMatch(t, []string{"a1", "b2", file.Header().ID}, ids(dir), dir)
	}
	require.NoError(t, os.Remove(link))
	assert.Contains(t, ids(project), file.Header().ID, "a session outlives the link that it began in")
}

func BenchmarkListAmong1000Directories(b *testing.B) {
	s := Store{Root: b.TempDir()}
	projects := b.TempDir()
	for i := range 1000 {
		storeAsReleased(b, s, filepath.Join(projects, fmt.Sprint(i)), "a1")
	}
	for b.Loop() {
		_, err := s.List(projects)
		require.NoError(b, err)
	}
}
