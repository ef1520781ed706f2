package hooks

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	jsonFile = `{"hooks": {
  "PreToolUse": [
    {"matcher": "Edit|Write", "hooks": [{"type": "command", "command": "./guard.sh", "timeout": 5}]}
  ]
}}`
	yamlFile = `hooks:
  PreToolUse:
    - matcher: Edit|Write
      hooks:
        - type: command
          command: ./guard.sh
          timeout: 5
`
)

func load(t *testing.T, files map[string]string) ([]Hook, []error) {
	dir := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return Load(nil, dir)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	for name, clean := range map[string]string{"hooks.json": jsonFile, "hooks.yaml": yamlFile} {
		for _, text := range []string{
			clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), "\n\n" + strings.ReplaceAll(clean, "\n", "\n\n"),
			strings.NewReplacer("PreToolUse", "pretooluse", "hooks", "Hooks", "matcher", "Matcher").Replace(clean),
			strings.Replace(clean, "5}]}", "5,}]}, // mine", 1),
		} {
			loaded, problems := load(t, map[string]string{name: text})
			require.Empty(t, problems, text)
			require.Len(t, loaded, 1, text)
			hook := loaded[0]
			assert.Equal(t, []any{PreToolUse, "Edit|Write", "./guard.sh", 5 * time.Second}, []any{hook.Event, hook.Matcher, hook.Command, hook.Timeout})
		}
	}
}

func TestABrokenFileIsNamedWithItsLineAndTheRestLoad(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, old, new, want string }{
		{"hooks.json", `5}]}`, `5}]`, "hooks.json:4"},
		{"hooks.json", "]\n}", "],\n\"PreToolUse\": []}", `hooks.json:5: "PreToolUse" stands twice`},
		{"hooks.json", `matcher`, `matchers`, `hooks.json:3: there is no key "matchers"`},
		{"hooks.json", `"timeout": 5`, `"if": "Task(Explore)"`, `hooks.json:3: "if" cannot be honoured`},
		{"hooks.json", `"timeout": 5`, `"shell": "powershell"`, "can only be bash"},
		{"hooks.json", `Edit|Write`, `Bash.*rm`, "matches nothing"},
		{"hooks.json", `5`, `"five"`, "hooks.json:3"},
		{"hooks.json", `Edit|Write`, `Edit(`, "hooks.json:3: the matcher"},
		{"hooks.json", `PreToolUse`, `PreToolUs`, `hooks.json:2: there is no event "PreToolUs"`},
		{"hooks.json", `{"hooks"`, `{"hoks"`, `under a "hooks" key`},
		{"hooks.yaml", `timeout: 5`, `timeout: five`, "hooks.yaml: line 7"},
		{"hooks.yaml", `type: command`, `type: prompt`, "hooks.yaml:5"},
		{"hooks.yaml", `      hooks:`, "\thooks:", "line "},
	} {
		files := map[string]string{"hooks.json": jsonFile, "hooks.yaml": yamlFile}
		files[c.name] = strings.Replace(files[c.name], c.old, c.new, 1)
		loaded, problems := load(t, files)
		require.Len(t, problems, 1, c.new)
		require.Len(t, loaded, 2, c.new)
		for _, hook := range loaded {
			assert.Equal(t, filepath.Base(hook.File) == c.name, hook.Withheld != nil, "only the broken guard has a stand-in: %s", c.new)
		}
		assert.ErrorContains(t, problems[0], c.want)
	}
}

func runner(t *testing.T, event Event, matcher string, commands ...string) Runner {
	pattern, err := compile(matcher)
	require.NoError(t, err)
	r := Runner{Dir: t.TempDir(), Environ: []string{"PATH=" + os.Getenv("PATH")}}
	for _, command := range commands {
		r.Hooks = append(r.Hooks, Hook{Event: event, Command: command, Timeout: time.Minute, pattern: pattern})
	}
	return r
}

func TestMatchers(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ matcher, tool, want string }{
		{"Bash", "shell", "Bash"}, {"Bash", "shell_job", ""}, {"shell", "shell", "shell"}, {"", "edit_file", "Edit"}, {"*", "run_code", "run_code"},
		{"Edit|Write", "write_file", "Write"}, {"Edit", "apply_diff", "Edit"}, {"Write", "apply_diff", "Write"}, {"Edit", "read_file", ""},
		{"Web.*", "web_fetch", "WebFetch"}, {"mcp__my_server__.*", "mcp_my_server_get_time", "mcp__my_server__get_time"},
	} {
		assert.Equal(t, c.want, runner(t, PreToolUse, c.matcher, ":").Hooks[0].nameFor(c.tool), "%+v", c)
	}
}

func TestWhatHooksAnswer(t *testing.T) {
	t.Parallel()
	decides := func(word string) string {
		return `echo '{"hookSpecificOutput": {"permissionDecision": "` + word + `", "permissionDecisionReason": "because"}}'`
	}
	for _, c := range []struct {
		commands []string
		want     Permission
		reason   string
	}{
		{[]string{"echo plain"}, Undecided, ""},
		{[]string{"exit 1"}, Undecided, ""},
		{[]string{"echo no >&2; exit 2"}, Deny, "no"},
		{[]string{decides("allow")}, Allow, "because"},
		{[]string{decides("deny") + "; exit 1"}, Deny, "because"},
		{[]string{decides("allow") + "; exit 2"}, Deny, ""},
		{[]string{decides("allow"), decides("ask")}, Ask, "because"},
		{[]string{decides("deny"), decides("allow"), decides("defer")}, Deny, "because"},
		{[]string{`echo '{"decision": "block", "reason": "old form"}'`}, Deny, "old form"},
		{[]string{decides("allow"), "./missing.sh"}, Ask, "could not start"},
		{[]string{"kill -9 $$"}, Ask, "did not finish"},
		{[]string{`echo '{"decision": '`}, Ask, "cannot be read"},
		{[]string{"head -c 3000000 /dev/zero"}, Ask, "limit"},
	} {
		said := runner(t, PreToolUse, "", c.commands...).FireTool(t.Context(), PreToolUse, Call{Tool: "shell"}, nil)
		assert.Equal(t, c.want, said.Permission, "%q", c.commands)
		assert.Contains(t, said.Reason, c.reason)
	}
}

func inputs(t *testing.T, matcher string, call Call) []map[string]any {
	r := runner(t, PreToolUse, matcher, `cat > "$(mktemp ./input.XXXXXX)"`)
	r.FireTool(t.Context(), PreToolUse, call, nil)
	paths, _ := filepath.Glob(r.Dir + "/input.*")
	var all []map[string]any
	for _, path := range paths {
		var input struct {
			ToolInput map[string]any `json:"tool_input"`
		}
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(text, &input))
		all = append(all, input.ToolInput)
	}
	return all
}

func TestArgumentsGoByClaudeCodesNames(t *testing.T) {
	t.Parallel()
	edit := Call{Tool: "edit_file", Arguments: []byte(`{"path": "a", "old_text": "x", "new_text": "y"}`), Paths: []string{"/p/a"}}
	assert.Equal(t, []map[string]any{{"file_path": "/p/a", "old_string": "x", "new_string": "y"}}, inputs(t, "Edit", edit))
	assert.Equal(t, []map[string]any{{"path": "a", "old_text": "x", "new_text": "y"}}, inputs(t, "edit_file", edit))

	shell := Call{Tool: "shell", Arguments: []byte(`{"command": "ls", "timeout": 2, "background": true}`), Command: "ls"}
	assert.Equal(t, []map[string]any{{"command": "ls", "timeout": 2000.0, "run_in_background": true}}, inputs(t, "Bash", shell))

	var files []any
	for _, input := range inputs(t, "Edit", Call{Tool: "apply_diff", Arguments: []byte(`{"diff": "d"}`), Paths: []string{"/p/a", "/p/b"}}) {
		files = append(files, input["file_path"])
	}
	assert.ElementsMatch(t, []any{"/p/a", "/p/b"}, files)

	update := runner(t, PreToolUse, "Bash", `echo '{"hookSpecificOutput": {"updatedInput": {"command": "pwd", "timeout": 1500}}}'`)
	assert.JSONEq(t, `{"command": "pwd", "timeout": 2}`, string(update.FireTool(t.Context(), PreToolUse, shell, nil).Arguments))
}

func FuzzParse(f *testing.F) {
	f.Add(jsonFile)
	f.Add(yamlFile)
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"hooks.json", "hooks.yaml"} {
			loaded, problems := parse(name, text, nil)
			for _, hook := range loaded {
				require.NotEmpty(t, hook.Command)
				require.Equal(t, hook.Fires(), hook.pattern != nil)
			}
			for _, problem := range problems {
				require.ErrorContains(t, problem, name)
			}
		}
	})
}
