package scenarios

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/need"
	"workbench/cmd/testkit/scripted"
)

// pastSession runs inputs in a new session, dates it some days back, and returns its id.
func pastSession(t *testing.T, h *drive.Home, days int, inputs ...string) string {
	before := strings.Join(h.Sessions(), "\n")
	result := h.Run(append([]string{"run"}, inputs...)...)
	require.Zero(t, result.Exit, result.All())
	for _, path := range h.Sessions() {
		if !strings.Contains(before, path) {
			then := time.Now().AddDate(0, 0, -days)
			require.NoError(t, os.Chtimes(path, then, then))
			return strings.TrimSuffix(filepath.Base(path), ".jsonl")
		}
	}
	t.Fatal("no session was saved")
	return ""
}

func TestTheResumePicker(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Start("-r", "-p").WaitFor("no session to resume")
	oldest := pastSession(t, h, 3, "!echo apple | rev")
	pastSession(t, h, 2, "!echo berry | rev", "!echo second")
	pastSession(t, h, 1, "!echo cherry | rev")
	for keys, want := range map[string]string{"\r": "yrrehc", "2": "yrreb", "app\r": "elppa", "n": "››› alt-c"} {
		s := h.Start("-r", "-p")
		s.WaitFor("1 echo cherry", "3 echo apple", "n new session")
		s.Key("down")
		s.WaitFor("2 echo second")
		s.Key("up")
		s.Type(keys)
		s.WaitFor(want)
		s.Key("ctrl-D")
		s.Exit()
	}
	h.Start("-r", oldest[:6], "-p").WaitFor("elppa")
	h.Start("-c", "-p").WaitFor("yrrehc")
	missing := h.Run("run", "-r", "zz", "1")
	require.Equal(t, 1, missing.Exit)
	require.Contains(t, missing.Stderr, `no session id starts with "zz"`)
}

func TestNewKeepsTheKernelAndTheShell(t *testing.T) {
	h := withPython(t)
	result := h.Run("run", "old_name = 21", "!export KEPT=yes", "/clear", "globals()['old_' + 'name'] * 2", "!echo is-$KEPT", ".question")
	require.Contains(t, result.Stdout, "42\nis-yes")
	require.NotContains(t, h.LastRequest(), "old_name")
	require.Len(t, h.Sessions(), 2)
}

func TestListingDigestingAndDeleting(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Model.Script(scripted.Reply{Text: "Use /theme."}, scripted.Reply{Text: "```json\n{\"summary\":\"On themes.\",\"tags\":[\"colours\"],\"type\":\"meta\"}\n```"})
	meta := pastSession(t, h, 0, "/private !echo unseen", "!true", ".how do I change the theme?", "/digest")
	require.NotContains(t, h.LastRequest(), "unseen")
	old := pastSession(t, h, 10, "!echo old work")
	require.Regexp(t, meta+` .* 3 +how do I change the theme\? +meta: colours\n`+old+` .*echo old work`, h.Run("sessions").Stdout)
	for filter, want := range map[string][2]string{"meta": {meta, old}, "work": {old, meta}, "7d": {meta, old}} {
		listing := h.Run("run", "/sessions "+filter).Stdout
		require.Contains(t, listing, want[0])
		require.NotContains(t, listing, want[1])
	}
	require.Equal(t, 2, h.Run("sessions", "are", "slow").Exit)

	s := h.Start("-r", old, "-p")
	require.Contains(t, h.Run("sessions", "delete", old).Stderr, "is open")
	s.Submit("/resume " + meta)
	s.WaitFor("Use /theme.")
	s.Submit("/delete " + old)
	s.WaitFor("for good?", "echo old work")
	s.Key("y")
	s.WaitFor("Deleted")
	require.Len(t, h.Sessions(), 1)
}

func TestAQuestionWithoutWordsIsListedByItsAnswer(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write("~/.bash_history", "mkae\n")
	h.Model.Script(scripted.Reply{Text: "```\n\n```\n## You mistyped make, which is why the shell could not find any such program."})
	require.Zero(t, h.Run("ask").Exit)
	require.Regexp(t, `(?m)^.{0,33}You mistyped make, which is why the shell cou…$`, h.Run("sessions", "list").Stdout)
	h.Run("run", "-c", "/hide 1")
	require.NotContains(t, h.Run("sessions").Stdout, "mistyped")
}

func TestSearchAndExtractLeaveHiddenBlocksAndSecretsBehind(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	const secret = "made-up-4f9a8b7c6d5e"
	id := pastSession(t, h, 1, "/private !export DEMO_API_KEY="+secret, "!echo walrus tusk $DEMO_API_KEY", "!echo walrus unseen", "/hide 3", "!echo other")
	h.Project = filepath.Dir(h.Write("~/elsewhere/file", ""))
	best := pastSession(t, h, 2, "!echo Walrus walrus walrus")
	found := h.Run("run", "/search WALRUS").Stdout
	require.Regexp(t, "(?s)^"+best+" #1.*"+id+" #2", found)
	require.NotRegexp(t, "unseen|"+secret, found)
	require.Contains(t, h.Run("sessions", "search", secret).Stdout, "No exchange")

	require.Zero(t, h.Run("run", "/extract "+id+" 1-3", ".question").Exit)
	require.Contains(t, h.LastRequest(), "walrus tusk")
	require.NotRegexp(t, "unseen|echo other|"+secret, h.LastRequest())
}

func TestTheGitBackupHoldsNoCredentials(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	git := need.Program(t, "git")
	pastSession(t, h, 1, "!echo earlier")
	require.False(t, h.Exists("~/.local/share/workbench/backup"), "it is off by default")
	h.Configure("chat", "[backup]\ngit = true\n[mcp.servers.x]\ncommand = 'true'\nenv = { X_TOKEN = 'made-up-token-12345678' }")
	h.Write("~/.config/workbench/memory.md", "- likes tea\n")
	h.Write("~/.config/workbench/credentials.toml", "openai = \"made-up-key-12345678\"\n")
	result := h.Run("run", "--no-mcp", "!echo the title", "!echo made-up-key-12345678")
	require.Zero(t, result.Exit, result.All())
	history := h.Finish(h.Command(git, "-C", h.Path("~/.local/share/workbench/backup"), "log", "--patch")).Stdout
	for _, kept := range []string{"    echo the title\n", "likes tea", "config/config.toml", "echo earlier"} {
		require.Contains(t, history, kept)
	}
	require.NotRegexp(t, "made-up-|credentials", history)
}

func TestASessionIsContinuedByAnyPathToItsFolder(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	link := h.Path("~/link")
	require.NoError(t, os.Symlink(h.Project, link))
	runIn := func(dir string, args ...string) {
		cmd := h.Command(drive.Binary(t), args...)
		cmd.Dir = dir
		cmd.Env = append(cmd.Env, "PWD="+dir)
		require.Zero(t, h.Finish(cmd).Exit)
	}
	runIn(link, "run", ".begun through the link")
	runIn(h.Project, "run", "-c", ".continued from the real path")
	runIn(link, "run", "-c", ".and back")
	require.Regexp(t, "(?s)begun through.*continued from.*and back", h.LastRequest())
	require.Len(t, h.Sessions(), 1)
}
