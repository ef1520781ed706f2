package shells

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"workbench/app/slash"
	"workbench/cmd/testkit/need"
	"workbench/modes/shell"
	"workbench/transcript"
)

type host struct {
	slash.Host
	log *transcript.Log
}

func (h host) Log() *transcript.Log { return h.log }
func (host) Notify()                {}

// start returns a set, and a way to run a command in its front shell and see what that prints.
func start(t *testing.T, sh need.Shell, rc string, environ ...string) (*Set, func(command string) string) {
	home := t.TempDir()
	sh.Settle(t, home)
	require.NoError(t, os.WriteFile(filepath.Join(home, sh.RC), []byte(rc), 0o600))
	h := host{log: transcript.NewLog()}
	set := New(Options{Host: h, First: shell.Options{
		Host: h, Shell: sh.Path, Dir: home, Environ: append(environ, "HOME="+home, "PATH=/usr/bin:/bin", "LANG=C.UTF-8"),
		Private: func() bool { return false }, Cleared: func() {},
	}})
	t.Cleanup(func() { require.NoError(t, set.Close()) })
	return set, func(command string) string {
		input := transcript.Block{Kind: transcript.Shell, Text: command}
		set.Mark(&input, set.Front())
		id := h.log.Add(input)
		_, err := set.Run(t.Context(), h.log.Block(id), transcript.Scope{Log: h.log, Parent: id})
		require.NoError(t, err)
		var printed strings.Builder
		for _, b := range h.log.Snapshot().Group(id)[1:] {
			printed.WriteString(b.Plain())
		}
		return strings.TrimSpace(printed.String())
	}
}

func TestANewShellIsLikeTheOldWhateverItsStartupFilesDo(t *testing.T) {
	need.EachShell(t, func(t *testing.T, sh need.Shell) {
		set, run := start(t, sh, "export STAGE=rc DROPPED=rc\nexport PATH=\"/rc:$PATH\"\ncd /\n")
		run("cd /usr; export STAGE='a=b $(c)\n  d' EMPTY=''; export PATH=\"/venv:$PATH\"; " + sh.Pick("unset DROPPED", "set -e DROPPED"))
		const show = `sh -c 'pwd; echo "$PATH|$STAGE|${EMPTY-none}|${DROPPED-none}|$SHLVL"'`
		want := run(show)
		require.Contains(t, want, "/usr\n/venv:/rc:")

		_, err := set.Open(1)
		require.NoError(t, err)
		require.Equal(t, "/usr", set.Dir())
		require.Equal(t, want, run(show))

		run("cd /; export STAGE=second")
		require.Equal(t, "second", set.Exported("STAGE"))
		require.NoError(t, set.bringToFront(1))
		require.Equal(t, want, run(show))
	})
}

func TestANewLoginReachesEveryShell(t *testing.T) {
	need.EachShell(t, func(t *testing.T, sh need.Shell) {
		set, run := start(t, sh, "", "SSH_AUTH_SOCK=/old", "DISPLAY=:0")
		run("sh -c 'exit 3'")
		_, err := set.Open(1)
		require.NoError(t, err)
		set.SetLogin([]string{"SSH_AUTH_SOCK=/new agent", "HOME=/elsewhere"})
		require.Equal(t, "/new agent", set.Exported("SSH_AUTH_SOCK"))

		const show = `sh -c 'echo "$SSH_AUTH_SOCK|${DISPLAY-none}"'`
		require.Equal(t, "/new agent|none", run(show))
		require.NoError(t, set.bringToFront(1))
		require.Equal(t, "3\n/new agent|none", run(sh.Pick("echo $?; ", "echo $status; ")+show))
		require.NotEqual(t, "/elsewhere", set.Exported("HOME"))
	})
}
