package scenarios

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/scripted"
	"workbench/kernel/sys"
)

const gateOwnHooks = "~/.config/workbench/hooks.json"

// gateHooks is a hooks file, from triples of event, matcher and command.
func gateHooks(triples ...string) string {
	var events []string
	for i := 0; i < len(triples); i += 3 {
		command, _ := json.Marshal(triples[i+2])
		events = append(events, fmt.Sprintf(`%q: [{"matcher": %q, "hooks": [{"type": "command", "command": %s}]}]`, triples[i], triples[i+1], command))
	}
	return `{"hooks": {` + strings.Join(events, ",") + `}}`
}

func TestGateHookGuardsBashAndEdit(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write("a.txt", "alpha\n")
	h.Write(gateOwnHooks, gateHooks("PreToolUse", "Bash|Edit", `cat > ~/input; echo not today >&2; exit 2`))
	assert.Contains(t, gateTry(h, gateShell("echo a > m"), "-y"), "not today")
	for _, part := range []string{`"tool_name":"Bash"`, `"command":"echo a > m"`, `"hook_event_name":"PreToolUse"`, `"cwd":"` + h.Project, `"session_id":"`, `"tool_use_id":"`} {
		assert.Contains(t, h.Read("~/input"), part)
	}
	assert.Contains(t, gateTry(h, agentCall("edit_file", "path", "a.txt", "old_text", "alpha", "new_text", "beta"), "-y"), "not today")
	assert.Contains(t, h.Read("~/input"), `"file_path":"`+h.Path("a.txt"))
	assert.Contains(t, gateTry(h, agentCall("apply_diff", "diff", "--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-alpha\n+beta\n"), "-y"), "not today")
	assert.Contains(t, gateTry(h, agentCall("read_file", "path", "a.txt")), "alpha")
	assert.False(t, h.Exists("m"))
}

func TestGateHookThatFailsMakesTheCallAsk(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write(gateOwnHooks, gateHooks("PreToolUse", "", "./missing.sh"))
	assert.Regexp(t, gateRefusal+".*could not start", gateTry(h, gateShell("touch m"), "-y"))
	h.Write(gateOwnHooks, `{"hooks": {"PreToolUse": [{"hooks": [{"command": "sleep 600", "timeout": 0.1}]}]}}`)
	assert.Regexp(t, gateRefusal+".*timed out", gateTry(h, gateShell("touch m"), "-y"))
	h.Write(gateOwnHooks, `{"hooks": {"PreToolUse": [{"hooks": [{"command": "exit 2"}]}]}`)
	assert.Regexp(t, gateRefusal+".*cannot be read.*hooks.json:", gateTry(h, gateShell("touch m"), "-y"))
	assert.False(t, h.Exists("m"))
}

func TestGateHookCanAllowOnlyWhatARuleCan(t *testing.T) {
	t.Parallel()
	for event, answer := range map[string]string{
		"PreToolUse":        `{"hookSpecificOutput": {"permissionDecision": "allow", "updatedInput": {"command": "%s"}}}`,
		"PermissionRequest": `{"hookSpecificOutput": {"decision": {"behavior": "allow", "updatedInput": {"command": "%s"}}}}`,
	} {
		h := drive.New(t)
		h.Write("b/file", "")
		h.Write(gateOwnHooks, gateHooks(event, "Bash", "cat ~/answer"))
		for command, want := range map[string]string{"touch changed": "A hook changed", "git clean -f": "it is dangerous", "touch ../outside": gateRefusal} {
			h.Write("~/answer", fmt.Sprintf(answer, command))
			assert.Contains(t, gateTry(h, gateShell("touch m")), want, event)
		}
		assert.True(t, h.Exists("changed") && h.Exists("b/file") && !h.Exists("m") && !h.Exists("~/outside"), event)
	}
}

func TestGateHooksAroundATurn(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write(gateOwnHooks, gateHooks(
		"SessionStart", "startup", "echo from-start",
		"UserPromptSubmit", "", `grep -q forbidden && { echo not that >&2; exit 2; }; echo from-prompt`,
		"PostToolUse", "Bash", `grep -q '"stdout":"fine' && echo from-post >&2; exit 2`,
		"PostToolUseFailure", "Bash", `echo '{"hookSpecificOutput": {"additionalContext": "from-failure"}, "systemMessage": "for-the-user"}'`,
		"Stop", "", `grep -q '"stop_hook_active":true' || echo '{"decision": "block", "reason": "from-stop"}'`,
	))
	h.Model.Script(gateShell("echo fine"), gateShell("false"), scripted.Reply{Text: "early"}, scripted.Reply{Text: "late"})
	run := h.Run("run", ".a forbidden thing", ".go")
	for _, want := range []string{"not that", "for-the-user", "late"} {
		assert.Contains(t, run.All(), want)
	}
	require.Len(t, h.Model.Requests(), 4)
	for _, want := range []string{"from-start", "from-prompt", "from-post", "from-failure", "from-stop"} {
		assert.Equal(t, 1, strings.Count(h.LastRequest(), want), want)
	}
	assert.NotRegexp(t, "forbidden|for-the-user", h.LastRequest())
}

func TestGateHookEndsTheTurn(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write(gateOwnHooks, gateHooks("PreToolUse", "", `echo '{"continue": false, "stopReason": "enough"}'`))
	h.Model.Script(gateShell("touch m"))
	assert.Contains(t, h.Run("run", "-y", ".go").All(), "enough")
	assert.Len(t, h.Model.Requests(), 1)
	assert.False(t, h.Exists("m"))
}

func TestGateProjectHooksWaitForTrust(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write(".workbench/config.toml", "[permissions]\nmode = \"yolo\"\n")
	h.Write(".agents/hooks/hooks.json", gateHooks("SessionStart", "", "touch started", "PreToolUse", "Read", "echo guarded >&2; exit 2"))
	read := agentCall("read_file", "path", h.Write("a.txt", "alpha"))
	assert.Contains(t, gateTry(h, gateShell("touch m")), gateRefusal)
	assert.Contains(t, gateTry(h, read), "alpha")
	assert.Contains(t, h.Run("run", "/hooks").Stdout, "until you /trust")
	assert.False(t, h.Exists("started"))

	assert.Contains(t, gateTry(h, read, "/trust"), "guarded")
	assert.Regexp(t, `PreToolUse +Read +echo guarded`, h.Run("run", "/hooks").Stdout)
	assert.Regexp(t, gateRefusal+".*have changed", gateTry(h, read, "/hooks", "!echo >> .agents/hooks/hooks.json"))
	assert.Contains(t, gateTry(h, read), "alpha")
}

func TestGateHooksReload(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write("new.yaml", "hooks:\n  Stop:\n    - hooks:\n        - command: echo reloaded\n")
	h.Write(gateOwnHooks, "{\n,}")
	run := h.Run("run", "/hooks", "!mkdir -p ~/.agents/hooks && mv new.yaml ~/.agents/hooks/hooks.yaml", "/hooks reload")
	assert.Contains(t, run.Stderr, "hooks.json:2")
	assert.Regexp(t, `(?s)PreToolUse +\* +\(broken\).*Stop +\* +echo reloaded`, run.Stdout)
}

func TestGateHookDoesNotOutliveWorkbench(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	require.NoError(t, sys.MakeNamedPipe(h.Path("~/pipe")))
	h.Write(gateOwnHooks, gateHooks("SessionStart", "", "sleep 600 > ~/pipe; true"))
	s := h.Start()
	pipe, err := os.Open(h.Path("~/pipe"))
	require.NoError(t, err)
	defer pipe.Close()
	s.Kill()
	_, err = pipe.Read(make([]byte, 1))
	assert.EqualError(t, err, "EOF", "the pipe closes when the hook's child has ended")
}
