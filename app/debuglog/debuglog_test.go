package debuglog

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/transcript/redact"
)

func open(t *testing.T, path string, limit int64) *boundedFile {
	out, err := openBounded(path, limit)
	require.NoError(t, err)
	t.Cleanup(func() { _ = out.file.Close() })
	return out
}

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestTwoWritersKeepTheNewestRecordsWithinTheLimit(t *testing.T) {
	const limit = 1000
	path := filepath.Join(t.TempDir(), "debug.log")
	require.NoError(t, os.WriteFile(path, nil, 0o644))
	writers := []*boundedFile{open(t, path, limit), open(t, path, limit)}
	var all strings.Builder
	for i := range 500 {
		record := fmt.Sprintf("record %d\n", i)
		all.WriteString(record)
		_, err := writers[i%2].Write([]byte(record))
		require.NoError(t, err)
	}
	kept := read(t, path+".1") + read(t, path)
	assert.True(t, strings.HasSuffix(all.String(), kept))
	assert.Greater(t, len(kept), limit*9/10)
	for _, name := range []string{path, path + ".1"} {
		info, err := os.Stat(name)
		require.NoError(t, err)
		assert.LessOrEqual(t, info.Size(), int64(limit))
		assert.Equal(t, os.FileMode(0o600), info.Mode())
	}
}

func TestRecordsAreRedactedShortAndOurOwn(t *testing.T) {
	const key = "correct-horse-battery"
	path := filepath.Join(t.TempDir(), "debug.log")
	logger := newLogger(open(t, path, maxSize), []redact.Secret{{Value: key}})

	logger.Debug("tried "+key, "cause", errors.New("refused "+key), "name", strings.Repeat("x ", 95)+key+strings.Repeat(" y", 500), "escape", "\x1b[2J\n", "status", 401)
	fromALibrary := slog.NewRecord(time.Now(), slog.LevelInfo, "the user's words", 0)
	require.NoError(t, logger.With("a", 1).Handler().Handle(t.Context(), fromALibrary))

	text := read(t, path)
	assert.Contains(t, text, "status=401")
	assert.NotContains(t, text, "correct")
	assert.NotContains(t, text, "\x1b")
	assert.Equal(t, 1, strings.Count(text, "\n"))
	assert.Less(t, len(text), 500)
}

func TestAPanicLeavesItsStack(t *testing.T) {
	if os.Getenv("CRASH") != "" {
		require.NoError(t, Start())
		go func() { panic("on purpose") }()
		select {}
	}
	home := t.TempDir()
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = []string{"CRASH=1", "HOME=" + home}
	require.Error(t, child.Run())
	text := read(t, filepath.Join(home, ".local/share/workbench/debug.log"))
	assert.Contains(t, text, "panic: on purpose")
	assert.Contains(t, text, "debuglog_test.go")
}
