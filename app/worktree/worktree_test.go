package worktree

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/need"
)

func TestEnter(t *testing.T) {
	need.Program(t, "git")
	home, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	repository := filepath.Join(home, "my project")
	run := func(dir string, args ...string) string {
		output, err := git(dir, append([]string{"-c", "user.name=a", "-c", "user.email=a@example.com"}, args...)...)
		require.NoError(t, err)
		return output
	}
	enter := func(dir, name string) Place {
		place, err := Enter(dir, name)
		require.NoError(t, err)
		return place
	}
	require.NoError(t, os.MkdirAll(filepath.Join(repository, "src"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(repository, "src", "a"), nil, 0o600))
	run(repository, "init", "-b", "trunk")
	run(repository, "add", ".")
	run(repository, "commit", "-m", "first")

	top := filepath.Join(repository+".worktrees", "team", "fix")
	require.Equal(t, Place{filepath.Join(top, "src"), true}, enter(filepath.Join(repository, "src"), "team/fix"))
	require.Equal(t, Place{top, false}, enter(repository, "team/fix"))
	require.Equal(t, Place{repository, false}, enter(top, "trunk"))

	run(top, "commit", "--allow-empty", "-m", "second")
	require.NoError(t, os.RemoveAll(top))
	require.Equal(t, Place{top, true}, enter(repository, "team/fix"))
	require.Equal(t, "second", run(top, "log", "-1", "--format=%s"))
	run(top, "checkout", "--detach")
	require.Equal(t, Place{top, false}, enter(repository, "team/fix"))

	run(repository, "remote", "add", "origin", repository)
	run(repository, "update-ref", "refs/remotes/origin/theirs", "team/fix")
	require.Equal(t, "second", run(enter(repository, "theirs").Dir, "log", "-1", "--format=%s"))

	occupied := filepath.Join(repository+".worktrees", "taken", "notes")
	require.NoError(t, os.MkdirAll(occupied, 0o700))
	_, err = Enter(repository, "taken")
	require.ErrorContains(t, err, "already exists")
	require.DirExists(t, occupied)

	for _, name := range []string{"../up", "two words", "-f", "HEAD", "@{-1}", "/root"} {
		_, err := Enter(repository, name)
		require.ErrorContains(t, err, "cannot be the name", name)
	}
}
