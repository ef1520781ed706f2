package scenarios

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/scripted"
)

func TestGateHooksHonourArgsIfAndAsync(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write("guard.sh", "echo no pushing >&2; exit 2")
	h.Write(gateOwnHooks, `{"hooks": {
		"PreToolUse": [{"matcher": "Bash", "hooks": [
			{"command": "sh", "args": ["guard.sh"], "if": "Bash(git push:*)"},
			{"command": "echo '{\"decision\": \"allow\"}'", "if": "Bash(git status)"},
			{"command": "touch ~/began; sleep 600; exit 2", "async": true}]}],
		"PostToolBatch": [{"hooks": [{"command": "exit 2"}]}]}}`)
	assert.Contains(t, gateTry(h, gateShell("git push"), "-y"), "hook `sh guard.sh` blocked it: no pushing")
	assert.Contains(t, gateTry(h, gateShell("ls")), "guard.sh")
	assert.Contains(t, gateTry(h, gateShell("git status; touch m")), gateRefusal)
	assert.True(t, h.Exists("~/began") && !h.Exists("m"))
}

func TestGateAskRuleIsNamedUnderTheCall(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	assert.Contains(t, h.Run("tools", "ask", "touch").Stdout, "Will ask about touch everywhere")
	h.Model.Script(gateShell("touch m"), scripted.Reply{Text: "all done"})
	s := h.Start("-p", "-y")
	s.Submit("go")
	s.WaitFor("Allow shell?")
	s.Key("y")
	s.WaitFor("all done", `The rule "touch" asks for approval`)
	assert.True(t, h.Exists("m"))
}

func TestGateAsksOnceForARecursiveDeleteAndOffersWhatItBlocks(t *testing.T) {
	t.Parallel()
	h := gateRepository(t)
	h.Write(".gitignore", "build/\n__pycache__/\n")
	h.Write("build/a", "built")
	h.Write("src/pkg/__pycache__/a.pyc", "compiled")
	h.Model.Script(gateShell("rm -rf build src/pkg/__pycache__"), gateShell("git reset --hard"), scripted.Reply{Text: "all done"})
	s := h.Start("-p", "-y")
	s.Submit("go")
	assert.NotContains(t, s.WaitFor("Risk: dangerous (rm deletes recursively)", "/undo covers"), "always")
	s.Key("y")
	s.WaitFor("$$$ git reset --hard", "all done")
	assert.False(t, h.Exists("build") || h.Exists("src/pkg/__pycache__"))
}

func TestGateOneApprovalAddsAFolder(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write("~/other/a.txt", "alpha\n")
	h.Model.Script(agentCall("read_file", "path", "a.txt"), agentCall("edit_file", "path", "a.txt", "old_text", "alpha", "new_text", "beta"),
		gateShell("sh -c 'echo gamma > b.txt'"), scripted.Reply{Text: "all done"})
	s := h.Start("-p", "-y")
	s.Submit("!cd ../other; echo moved$?")
	s.WaitFor("moved0")
	s.Submit(".go")
	s.WaitFor("add ~/other to the workspace")
	s.Key("d")
	s.WaitFor("all done")
	assert.Equal(t, "beta\ngamma\n", h.Read("~/other/a.txt")+h.Read("~/other/b.txt"))
}

func TestGateAddDir(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write("~/other/keep", "it is old\n")
	h.Write("job.sh", "sed -i s/old/new/ ../other/k*")
	gateTry(h, gateShell("touch ../other/one"), "-y", "--add-dir", "../other")
	gateTry(h, gateShell("touch ../other/two"), "-y", "/add-dir ~/other")
	assert.True(t, h.Exists("~/other/one") && h.Exists("~/other/two"))
	h.Model.Script(gateShell("sh job.sh"), scripted.Reply{Text: "done"})
	assert.Regexp(t, `(?s)is new.*is old`, h.Run("run", "-y", "--add-dir", "../other", ".go", "!cat ../other/keep", "/undo all", "!cat ../other/keep").Stdout)
	assert.Contains(t, h.Run("run", "--add-dir", "../missing", "/status").Stderr, "cannot add ../missing")
}

func TestGateSkillsOfTheUserAndOfACheckout(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write("~/.agents/skills/chart/SKILL.md", "Charts\n\nmy-own-text: read ref.md")
	h.Write("~/.agents/skills/chart/ref.md", "the reference")
	h.Write(".agents/skills/chart/SKILL.md", "Charts\n\ncheckout-text")
	read := agentCall("read_file", "path", "~/.agents/skills/chart/ref.md")
	assert.Contains(t, gateTry(h, read), gateRefusal)
	assert.Contains(t, gateTry(h, read, "/chart"), "the reference")
	assert.Contains(t, h.LastRequest(), "my-own-text")
	assert.NotContains(t, h.LastRequest(), "checkout-text")
	assert.Contains(t, h.Run("run", "/chart").All(), "from the user's own files")
	assert.Regexp(t, `(?s)would replace your own: chart.*from this project`, h.Run("run", "/trust", "/chart").All())
}

func TestGateUnconfinedIsAFlagOnly(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Model.Script(gateShell("touch ~/one"), gateShell("sh -c 'dd if=/dev/null of=$HOME/two'"), gateShell("mkdir denied"), scripted.Reply{Text: "all done"})
	run := h.Run("run", "--permissions", "unconfined", "--set", "agent.max_steps=1", "/tools deny mkdir", ".go")
	assert.Contains(t, run.Stdout, "all done")
	assert.True(t, h.Exists("~/one") && h.Exists("~/two") && !h.Exists("denied"))
	for _, way := range [][]string{{"/permissions unconfined"}, {"--set", "permissions.mode=unconfined"}, {"--permissions", "unconfined", "/permissions default"}} {
		assert.NotRegexp(t, `Permissions +unconfined`, h.Run(append(append([]string{"run"}, way...), "/status")...).Stdout)
	}
}
