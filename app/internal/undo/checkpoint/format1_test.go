package checkpoint

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"workbench/transcript/store"
)

// The session edited a, made new/c and removed b. It then edited a again, and that was undone.
func TestTheHistoryOfFormat1OpensWhole(t *testing.T) {
	p := newProject(t)
	p.sh("echo two >a; mkdir new; echo made >new/c")
	saved, err := os.ReadFile("testdata/format1.jsonl")
	require.NoError(t, err)
	text := strings.ReplaceAll(string(saved), "/project", p.dir)
	encode := base64.StdEncoding.EncodeToString
	for _, name := range []string{"/a", "/b", "/new/c"} {
		text = strings.ReplaceAll(text, encode([]byte("/project"+name)), encode([]byte(p.dir+name)))
	}
	file := filepath.Join(t.TempDir(), "session.jsonl")
	require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
	session, err := store.Read(file)
	require.NoError(t, err)
	p.Log = session.Log

	require.Len(t, p.Since(0), 3)
	require.NoError(t, p.PlanRedo().Apply())
	p.sh("grep -q three a")
	require.NoError(t, p.PlanUndo().Apply())
	require.NoError(t, p.PlanUndo().Apply())
	p.sh("grep -q one a; grep -q gone b; test ! -e new")
}
