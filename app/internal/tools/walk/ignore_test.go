package walk

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzIgnoreFile(f *testing.F) {
	f.Add("*.log\n!keep.log\n/build/\na/**/[b-d]\\ \n{x}\n\\", "keep.log")
	f.Add("!\n/\n**\n[\n", "a")
	file := filepath.Join(f.TempDir(), ".gitignore")
	f.Fuzz(func(t *testing.T, text, name string) {
		require.NoError(t, os.WriteFile(file, []byte(text+"\n!last\n"), 0o600))
		parsed := rules{}.with(file, "/top")
		parsed.ignore("/top/a/"+name, name, len(name)%2 == 0)
		require.False(t, parsed.ignore("/top/a/last", "last", false), "the last rule wins")
	})
}
