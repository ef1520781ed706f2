package hooks

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/app/internal/gate/judge"
	"workbench/app/internal/gate/rule"
)

// fireOnTouch runs the hooks of a file for the command "touch m".
func fireOnTouch(t *testing.T, file string) (Outcome, []error) {
	loaded, problems := parse("hooks.json", file, nil)
	r := Runner{Hooks: loaded, Dir: t.TempDir(), Environ: []string{"PATH=" + os.Getenv("PATH")}}
	planned := rule.Call{Parts: []judge.Part{{Words: []string{"touch", "m"}, Level: judge.Caution}}}
	return r.FireTool(t.Context(), PreToolUse, Call{Tool: "shell", Planned: planned}, nil), problems
}

func TestWhatIsNotHonouredIsNamedAndWidensNoAllow(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		group, entry, named string
		want                Permission
	}{
		{``, ``, "", Allow},
		{`"matcher": "Bash|NotebookEdit",`, `"statusMessage": "Checking",`, "", Allow},
		{``, `"if": "Bash(touch:*)",`, "", Allow},
		{``, `"If": "Bash(git status)",`, "", Undecided},
		{`"matcher": "Bash(touch *)",`, ``, "", Allow},
		{`"matcher": "Bash(git push:*)",`, ``, "", Undecided},
		{``, `"unless": "Bash(touch:*)",`, `"unless"`, Undecided},
		{`"if": "Bash(git status)",`, ``, `"if"`, Undecided},
		{`"matcher": "Bash git",`, ``, `"git"`, Undecided},
		{`"matcher": "Bsh",`, ``, `"bsh"`, Undecided},
		{``, `"if": "Bash(ls && pwd)",`, `"if" cannot`, Ask},
	} {
		said, problems := fireOnTouch(t, fmt.Sprintf(
			`{"hooks": {"PreToolUse": [{%s "hooks": [{%s "command": "echo", "args": ["{\"decision\": \"allow\"}"]}]}]}}`, c.group, c.entry))
		assert.Equal(t, c.want, said.Permission, "%+v", c)
		if c.named == "" {
			assert.Empty(t, problems, "%+v", c)
		} else if assert.Len(t, problems, 1, "%+v", c) {
			assert.ErrorContains(t, problems[0], c.named)
		}
	}
}

func TestAnUnknownEventIsNoFault(t *testing.T) {
	t.Parallel()
	said, problems := fireOnTouch(t, `{"hooks": {"PostToolBatch": [{"matcher": "(", "hooks": [{"type": "prompt", "prompt": "x"}]}]}}`)
	assert.Empty(t, problems)
	assert.Equal(t, Undecided, said.Permission)
}

func TestArgsReachTheProgramAsTheyAre(t *testing.T) {
	t.Parallel()
	said, problems := fireOnTouch(t, `{"hooks": {"pre_tool_use": [{"hooks": [
		{"command": "sh", "args": ["-c", "test \"$1\" = \"$PWD\" && echo \"$0\" >&2; exit 2", "a; $(b) *", "${CLAUDE_PROJECT_DIR}"]}]}]}}`)
	require.Empty(t, problems)
	assert.Equal(t, Deny, said.Permission)
	assert.Regexp(t, "^The PreToolUse hook `sh -c .*` blocked it: a; \\$\\(b\\) \\*$", said.Explain("blocked it"))
}
