package scenarios

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/scripted"
	"workbench/kernel/sys/sandbox"
)

func gateShell(command string) scripted.Reply { return agentCall("shell", "command", command) }

// gateTry has the model make one call with no terminal, after some slash commands or flags, and returns its result.
func gateTry(h *drive.Home, call scripted.Reply, before ...string) string {
	h.T.Helper()
	h.Model.Script(call, scripted.Reply{Text: "done"})
	run := h.Run(append(append([]string{"run"}, before...), ".go")...)
	require.Contains(h.T, run.Stdout, "done", run.All())
	results := agentResults(h)
	require.NotEmpty(h.T, results)
	return results[len(results)-1]
}

func gateRepository(t *testing.T) *drive.Home {
	h := drive.New(t)
	h.Write("src/a.txt", "alpha\n")
	agentCommit(h)
	return h
}

const gateRefusal = "needs the user's approval"

func TestGateRunsSafeCommandsUnasked(t *testing.T) {
	t.Parallel()
	h := gateRepository(t)
	assert.Contains(t, gateTry(h, gateShell("cd src && git status 2>&1 | head -5")), "nothing to commit")
	assert.Regexp(t, `[0-9a-f]{7}`, gateTry(h, gateShell("git log --format=%h")))
	assert.NotContains(t, gateTry(h, gateShell("ps aux | grep node")), "Not run")
	assert.Contains(t, gateTry(h, gateShell("echo out > /dev/stderr; echo gone > /dev/null")), "out")
}

func TestGateRunsNoChangingCommandUnasked(t *testing.T) {
	t.Parallel()
	h := gateRepository(t)
	h.Write("b/file", "")
	h.Write("x", "")
	for _, command := range []string{
		"ls | head -1; rm -r b", "echo $(touch m)", "find . -delete", "env rm x", "sort -o m x", "git diff --output=m",
		"git branch -D t", "git stash", "ps > m",
	} {
		assert.Contains(t, gateTry(h, gateShell(command)), "Not run", command)
	}
	assert.True(t, h.Exists("b/file") && h.Exists("x") && !h.Exists("m"))
}

func TestGateBlocksDangerInYolo(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write("x/file", "")
	h.Write("~/bin/sudo", "#!/bin/sh\ntouch ran\n")
	h.Env["PATH"] = h.Path("~/bin") + ":" + h.Env["PATH"]
	assert.Contains(t, gateTry(h, gateShell("rm -r -f x"), "-y"), "rm deletes recursively")
	assert.Contains(t, gateTry(h, gateShell("git push origin +main"), "-y"), "forced push")
	assert.Contains(t, gateTry(h, gateShell("true && sudo x"), "-y", "/arm"), "never runs sudo")
	assert.Contains(t, gateTry(h, gateShell("git clean -fd"), "-y", "/arm"), gateRefusal)
	assert.Contains(t, gateTry(h, gateShell("git clean -fd"), "-y", "/arm", "/unarm"), "it is dangerous")
	assert.True(t, h.Exists("x/file") && !h.Exists("ran"))
}

func TestGateKeepsPrivateFilesFromTheModel(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write(".env", "PLAIN=private-text\n")
	h.Write("~/notes.txt", "PLAIN=private-text\n")
	h.Write("open.txt", "PLAIN=public-text\n")
	h.Run("run", "/private !echo private-text")
	for _, call := range []scripted.Reply{
		agentCall("read_file", "path", ".env"), agentCall("read_file", "path", "../notes.txt"), agentCall("read_file", "path", h.Sessions()[0]),
		agentCall("grep", "pattern", "text"), agentCall("grep", "pattern", "text", "path", h.Dir),
		gateShell("grep -r PLAIN ."), gateShell("cat $(echo ~/notes.txt)"), gateShell("cat " + h.Sessions()[0]),
	} {
		assert.NotContains(t, gateTry(h, call, "-y"), "private-text", call.Calls[0].Args)
	}
	assert.Contains(t, gateTry(h, agentCall("grep", "pattern", "PLAIN")), "public-text")
}

func TestGateConfinesYolo(t *testing.T) {
	t.Parallel()
	if !sandbox.Available() {
		t.Skip(sandbox.Status())
	}
	h := drive.New(t)
	h.Run("run", "/private !echo private-text")
	h.Write("job.sh", "touch inside; mktemp && touch temp-works; cat ~/.local/share/workbench/sessions/*/*; touch ~/outside")
	result := gateTry(h, gateShell("sh job.sh"), "-y")
	assert.Contains(t, result, "It ran in a sandbox")
	assert.NotContains(t, result, "private-text")
	assert.True(t, h.Exists("inside") && h.Exists("temp-works") && !h.Exists("~/outside"))
	assert.Regexp(t, `Sandbox +on`, h.Run("run", "/status").Stdout)
}

func TestGateWorkspaceDoesNotFollowCd(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write("~/other/keep", "")
	write := agentCall("write_file", "path", "new.txt", "content", "x")
	assert.Contains(t, gateTry(h, write, "-y", "!cd ../other"), "outside the workspace")
	assert.False(t, h.Exists("~/other/new.txt"))
	gateTry(h, write, "/permissions accept_edits")
	assert.True(t, h.Exists("new.txt"))
}

func TestGatePlanAndDry(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write("a.txt", "alpha")
	assert.Contains(t, gateTry(h, gateShell("cat a.txt"), "-y", "/plan"), "alpha")
	assert.Contains(t, gateTry(h, gateShell("touch m"), "-y", "/plan"), "plan mode")
	assert.Contains(t, h.LastRequest(), "Plan mode is on")
	assert.Contains(t, gateTry(h, gateShell("touch m"), "-y", "/dry"), "Dry run")
	assert.NotContains(t, gateTry(h, gateShell("cat a.txt"), "/dry"), "alpha")
	assert.False(t, h.Exists("m"))
	gateTry(h, gateShell("touch m"), "-y", "/plan", "/plan")
	assert.True(t, h.Exists("m"))
}

func TestGateRulesLastAsLongAsTheirScope(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Configure("chat", "# my note")
	touch := gateShell("touch m")
	assert.NotContains(t, gateTry(h, touch, "/tools allow touch"), "Not run")
	assert.Contains(t, gateTry(h, touch), gateRefusal)

	require.Zero(t, h.Run("run", "/tools allow --project touch").Exit)
	assert.NotContains(t, gateTry(h, touch), "Not run")

	require.Zero(t, h.Run("tools", "deny", "category:shell").Exit)
	assert.Contains(t, gateTry(h, touch, "-y"), "denies it")
	assert.Regexp(t, `(?s)# my note.*deny = \["category:shell"\]`, h.Read("~/.config/workbench/config.toml"))
	assert.Regexp(t, `(?s)shell +shell +blocked.*deny +category:shell +settings.*allow +touch +project`, h.Run("tools").Stdout)

	require.Zero(t, h.Run("tools", "remove", "category:shell").Exit)
	assert.Contains(t, h.Run("tools", "deny", "category:wbe").Stderr, "one of read, edit")
	assert.Contains(t, h.Run("tools", "deny", "tool:runcode").Stderr, "names no tool")
	for _, row := range strings.Split(strings.Split(h.Run("--set=web.enabled=true", "tools").Stdout, "\n\n")[0], "\n")[1:] {
		assert.Zero(t, h.Run("run", "/tools deny tool:"+strings.Fields(row)[0]).Exit, row)
	}
	h.Project = h.Path("~/other")
	require.NoError(t, os.Mkdir(h.Project, 0o700))
	assert.Contains(t, gateTry(h, touch), gateRefusal)
}

func TestGateAuditLog(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Env["DEMO_API_KEY"] = "made-up-0123456789abcdef"
	gateTry(h, gateShell("echo made-up-0123456789abcdef"), "!echo mine made-up-0123456789abcdef", "/private !echo unseen")
	gateTry(h, gateShell("touch m"))
	log := h.Read("~/.local/share/workbench/audit.jsonl")
	assert.NotContains(t, log, "0123456789abcdef")
	assert.NotContains(t, log, "unseen")
	assert.Regexp(t, `user +done +echo mine.*\n.*model +allowed, done +echo.*\n.*model +refused +touch m`, h.Run("run", "/history").Stdout)
	assert.Equal(t, 1, strings.Count(h.Run("run", "/history refused").Stdout, "\n"))

	s := h.Start()
	s.Submit("/history")
	s.WaitFor("touch m", "echo mine")
	s.Type("touch\r")
	s.WaitFor("Result", "refused")
}
