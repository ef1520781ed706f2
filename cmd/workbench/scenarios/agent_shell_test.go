package scenarios

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/need"
	"workbench/kernel/sys"
)

func TestAgentShellHasTheUsersPlaceButNotTheirAliases(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write("~/.bashrc", "alias ls='touch hit; ls'\ncat() { touch hit; }\nexport -f cat\nexport BASH_ENV=~/.bashrc\n")
	h.Write("sub/file", "")
	h.Model.Script(
		agentCall("shell", "command", "ls; cat file; echo $COLOUR; test -t 1 && echo terminal"),
		agentCall("shell", "command", "cd /; export COLOUR=red; set -e; false; echo unreached"), agentDone,
	)
	result := h.Run("-y", "run", "!cd sub; export COLOUR=green", ".work", "!echo $COLOUR $PWD")
	results := agentResults(h)
	require.Equal(t, "file\ngreen\nterminal", strings.TrimSpace(results[0]))
	require.Contains(t, results[1], "exit status 1")
	require.Contains(t, result.Stdout, "green "+h.Path("sub"))
	require.False(t, h.Exists("sub/hit"))
	h.Run("run", "!ls")
	require.True(t, h.Exists("hit"))
}

func TestAgentShellOpensNoPagerOrEditor(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	trap := h.Write("~/trap", "#!/bin/sh\necho trapped; exit 9\n")
	h.Env["PAGER"], h.Env["EDITOR"], h.Env["GIT_EDITOR"] = trap, trap, trap
	h.Write("f", "")
	agentCommit(h)
	results := agentTurn(h,
		agentCall("shell", "command", "git log"), agentCall("shell", "command", "git commit --allow-empty"), agentCall("shell", "command", "cat"),
	)
	require.Contains(t, results[0], "start")
	require.Contains(t, results[1], "empty commit message")
	require.NotContains(t, h.LastRequest(), "trapped")
	require.NotContains(t, results[2], "timed out")
}

func agentProcessEnded(h *drive.Home, pidFile string) bool {
	pid, err := strconv.Atoi(strings.TrimSpace(h.Read(pidFile)))
	require.NoError(h.T, err)
	return !sys.Exists(pid)
}

func TestAgentShellTimesOut(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	results := agentTurn(h, agentCall("shell", "command", "trap '' TERM; echo $$ >pid; echo begun; sleep 600", "timeout", 3))
	require.Regexp(t, `(?s)begun.*timed out after 3s`, results[0])
	require.True(t, agentProcessEnded(h, "pid"))
}

func TestAgentPollsAndStopsBackgroundJobs(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	require.NoError(t, sys.MakeNamedPipe(h.Path("go")))
	results := agentTurn(h,
		agentCall("shell", "command", "echo early; read -r word <go; echo $word; exit 3", "background", true),
		agentCall("shell", "command", "echo late >go"), agentCall("shell_job", "id", 1, "wait", 60), agentCall("shell_job", "id", 1),
		agentCall("shell", "command", "sleep 600", "background", true), agentCall("shell_job", "id", 2, "stop", true),
		agentCall("shell", "command", "echo $$ >go; exec sleep 600", "background", true), agentCall("shell", "command", "cat go >pid"),
		agentCall("shell_job", "id", 9),
	)
	require.Contains(t, results[0], "[job 1: running")
	require.NotContains(t, results[0], "late")
	require.Equal(t, 1, strings.Count(results[0]+results[2], "early\n"))
	require.Contains(t, results[2], "late\n[job 1: ended with status 3]")
	require.Equal(t, "[job 1: ended with status 3]", results[3])
	require.Contains(t, results[5], "[job 2: ended")
	require.Contains(t, results[8], "there is no job 9")
	require.True(t, agentProcessEnded(h, "pid"))
}

func TestAgentCommandCanBeTakenOverForAPassword(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Model.Script(agentCall("shell", "command", `read -rsp "Pass""word: " p; echo "got ${#p}"`), agentDone)
	s := h.Start("-p", "-y")
	s.Submit("log in")
	s.WaitFor("Password:", "types into it")
	s.Key(`ctrl-\`)
	s.Submit("opensesame")
	s.WaitFor("All done.")
	require.Contains(t, agentResults(h)[0], "got 10")
	saved, err := os.ReadFile(h.Sessions()[0])
	require.NoError(t, err)
	require.NotContains(t, h.LastRequest()+string(saved), "opensesame")
}

func TestAgentRunsCodeInTheUsersKernel(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Model.Script(agentCall("run_code", "code", "x += 1\nprint('1.50', x)"), agentCall("run_code", "code", "breakpoint()"), agentCall("run_code", "code", "input()"), agentDone)
	result := h.Run("-y", "run", "x = 41", ".work", "x * 10")
	require.Contains(t, result.Stdout, "420")
	results := agentResults(h)
	require.Contains(t, results[0], "1.50 42")
	require.Regexp(t, "Error|Quit", results[1])
	require.Contains(t, results[2], "Error")
}

func TestAgentSeesItsPlots(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Env["PATH"] = filepath.Dir(need.Installed(t, "python/bin/python3")) + ":" + h.Env["PATH"]
	agentTurn(h, agentCall("run_code", "code", "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()"))
	require.Contains(t, h.LastRequest(), "data:image/png;base64,")
}
