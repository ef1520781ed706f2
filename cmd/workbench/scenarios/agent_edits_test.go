package scenarios

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/need"
	"workbench/kernel/sys/sandbox"
)

const editsHeredoc = "apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: src/a.txt\n@@\n-alpha\n+beta\n*** End Patch\nEOF"

func TestAPatchInAShellCallIsAnEditWithADiffAndUndo(t *testing.T) {
	t.Parallel()
	h := gateRepository(t)
	h.Model.Script(gateShell(editsHeredoc), agentDone)
	screen := h.Start()
	screen.Submit(".work")
	screen.WaitFor("Allow apply_diff: src/a.txt?", "- alpha", "+ beta")
	screen.Key("y")
	screen.WaitDone(1)
	assert.Equal(t, "beta\n", h.Read("src/a.txt"))
	screen.Submit("/undo")
	screen.Until("the edit to be undone", func(string) bool { return h.Read("src/a.txt") == "alpha\n" })
}

func TestGPTModelsAreOfferedApplyPatch(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Model.Script(agentDone)
	require.Zero(t, h.Run("-m", "local/gpt-5.2", "run", ".hello").Exit)
	assert.Contains(t, h.LastRequest(), `"apply_patch"`)
	assert.NotContains(t, h.LastRequest(), "apply_diff")
}

func TestRulesAndHooksJudgeACallAsItWillRun(t *testing.T) {
	t.Parallel()
	h := gateRepository(t)
	for _, rule := range []string{"tool:apply_diff", "tool:apply_patch", "category:edit"} {
		h.Configure("openai", fmt.Sprintf("[permissions]\ndeny = [%q, \"touch\"]\n", rule))
		assert.Contains(t, gateTry(h, gateShell(editsHeredoc), "-y"), "denies it", rule)
	}
	assert.Contains(t, gateTry(h, agentCall("exec_command", "cmd", []string{"touch", "m"}), "-y"), "denies it")

	h.Configure("openai", "")
	h.Write(gateOwnHooks, gateHooks("PreToolUse", "Edit", `! grep -q '"new_string":"forbidden"' || exit 2`))
	edits := []map[string]string{{"oldText": "al", "newText": "fine"}, {"oldText": "pha", "newText": "forbidden"}}
	assert.Contains(t, gateTry(h, agentCall("edit", "path", "src/a.txt", "edits", edits), "-y"), "blocked it")
	assert.Equal(t, "alpha\n", h.Read("src/a.txt"))

	h.Write("~/notes/plan.txt", "private\n")
	assert.Regexp(t, gateRefusal, gateTry(h, agentCall("shell", "command", "cat plan.txt", "workdir", "~/notes"), "-y"))
	assert.Regexp(t, gateRefusal, gateTry(h, agentCall("glob", "pattern", "~/notes/*"), "-y"))
}

func TestAnExactEditAppliesAfterTheModelsOwnCommand(t *testing.T) {
	t.Parallel()
	h := gateRepository(t)
	results := agentTurn(h,
		agentCall("read_file", "path", "src/a.txt"), gateShell("sed -i.old s/alpha/beta/ src/a.txt"),
		agentCall("write_file", "path", "src/a.txt", "content", "blind\n"), agentEdit("src/a.txt", "beta", "gamma"))
	assert.Contains(t, results[2], "read it again")
	assert.Equal(t, "gamma\n", h.Read("src/a.txt"))
}

func TestAnAttachedNotebookIsItsCells(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	picture := strings.Repeat("iVBORw0K", 50_000)
	h.Write("lecture.ipynb", `{"cells": [{"cell_type": "code", "source": "plot()", "outputs": [{"data": {"image/png": "`+picture+`"}}]},
		{"cell_type": "markdown", "source": ["The end"]}]}`)
	h.Model.Script(agentDone)
	require.Zero(t, h.Run("run", ".explain @lecture.ipynb").Exit)
	assert.Contains(t, h.LastRequest(), `plot()\n[output, image/png not shown]\n[cell 2: markdown]\nThe end`)
	assert.NotContains(t, h.LastRequest(), "iVBOR")
}

func TestAnEditReportsOnlyTheFaultsThatItBroughtIn(t *testing.T) {
	t.Parallel()
	if !sandbox.ClosesNetwork() {
		t.Skip("without a sandbox each check asks")
	}
	h := drive.New(t)
	const name = "a $(touch m).py"
	h.Write(name, "import os\nx = 1\n")
	h.Configure("openai", fmt.Sprintf("[checks]\n\"*.py\" = \"%s check --quiet {file}\"\n", need.Installed(t, "python/bin/ruff")))
	results := agentTurn(h, agentEdit(name, "import os", "import sys\nimport os"), agentEdit(name, "x = 1", "x = 2"), agentEdit(name, "x = 2", "x = (2"))
	assert.Contains(t, results[0], "`sys` imported but unused")
	assert.NotContains(t, results[0], "`os` imported but unused")
	assert.NotContains(t, results[1], "findings")
	assert.Contains(t, results[2], "syntax error in "+name+": line 3")
	assert.False(t, h.Exists("m"))
}

func TestAProjectsCheckNeedsTrustAndRunsOfflineAndReadOnly(t *testing.T) {
	t.Parallel()
	if !sandbox.ClosesNetwork() {
		t.Skip("without a sandbox each check asks")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	h := gateRepository(t)
	h.Write("lint.sh", fmt.Sprintf("touch m || echo no write\n(: >/dev/tcp/127.0.0.1/%d) || echo no network\ntouch $TMPDIR/m && echo has cache\nexit 1\n", listener.Addr().(*net.TCPAddr).Port))
	h.Write(".workbench/config.toml", "[checks]\n\"*.md\" = \"bash lint.sh {file}\"\n")
	assert.NotContains(t, gateTry(h, agentCall("write_file", "path", "a.md", "content", "a"), "-y"), "bash lint.sh")

	extendRun(h, "/trust")
	assert.Regexp(t, "(?s)no write.*no network.*has cache", gateTry(h, agentCall("write_file", "path", "b.md", "content", "b"), "-y"))
	assert.False(t, h.Exists("m"))
}
