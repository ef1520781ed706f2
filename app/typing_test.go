package app

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLooksLikeCommand(t *testing.T) {
	s, err := Open(Options{Dir: t.TempDir()})
	require.NoError(t, err)
	defer s.Close()
	for _, command := range []string{"ls", "ls -la /tmp | sort -r", "cd ..", "LC_ALL=C sort f", `grep "the end" notes.txt`, "/bin/sh -c true", "rm -f notes.txt"} {
		assert.True(t, s.Typing().LooksLikeCommand(command), command)
	}
	for _, prose := range []string{
		"", "yes", "hello there", "sort these", "find the bug", "touch up my readme", "ls?", "cat isn't working",
		"head, then tail", "true enough, go", "ls\nrm x", "x=1", "/etc/passwd", "rm unused calc.py", "touch up calc.py",
	} {
		assert.False(t, s.Typing().LooksLikeCommand(prose), prose)
	}
}
