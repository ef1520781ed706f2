package scenarios

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/scripted"
)

const debugLog = "~/.local/share/workbench/debug.log"

func TestTheDebugLogTellsWhatHappenedAndNotWhatWasSaid(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	quiet := h.Run("run", "!echo apricot")
	require.False(t, h.Exists(debugLog))
	assert.Equal(t, quiet, h.Run("run", "--debug", "!echo apricot"))

	h.Write("notes.txt", "damson")
	h.Model.Script(
		scripted.Reply{Status: http.StatusServiceUnavailable, Error: "elderberry"},
		scripted.Reply{Calls: []scripted.Call{{Name: "read_file", Args: `{"path": "notes.txt"}`}}},
		scripted.Reply{Text: "cherry"},
	)
	require.Contains(t, h.Run("--debug", "ask", "banana").Stdout, "cherry")
	s := h.Start("-r", strings.TrimSuffix(filepath.Base(h.Sessions()[0]), ".jsonl"), "--debug", "-p")
	s.Submit("/think")
	assert.NotContains(t, s.WaitFor("Think: "), "DEBUG")

	text := h.Read(debugLog)
	assert.Equal(t, 3, strings.Count(text, "workbench started"))
	for _, record := range []string{"process started", "mode=shell", "status=503", "retry=1", "status=200", "tool=read_file", "decision=allowed", "name=think"} {
		assert.Contains(t, text, record)
	}
	for _, content := range []string{"apricot", "banana", "cherry", "damson", "elderberry", "notes.txt"} {
		assert.NotContains(t, text, content)
	}
	info, err := os.Stat(h.Path(debugLog))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
}
