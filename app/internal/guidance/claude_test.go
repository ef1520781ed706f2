package guidance

import (
	"errors"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestArgumentsAreFilledInOnce(t *testing.T) {
	use := Use{Arguments: `"it's $1" ${CLAUDE_SKILL_DIR}`, Project: "/p"}
	for body, want := range map[string]string{
		"$ARGUMENTS":                   use.Arguments,
		"$0, $ARGUMENTS[1], $2":        "it's $1, ${CLAUDE_SKILL_DIR}, $2",
		"$issue|$third|$issues|$HOME":  "it's $1||$issues|$HOME",
		`\$0 \\$0 \$HOME $0x`:          `$0 \\it's $1 \$HOME $0x`,
		"${CLAUDE_PROJECT_DIR} ${X}":   "/p ${X}",
		"${CLAUDE_PLUGIN_ROOT}":        "${CLAUDE_PLUGIN_ROOT}",
		"$99999999999999999999 $1_000": "$99999999999999999999 $1_000",
	} {
		got, _ := use.fill(body, "/skill", []string{"issue", "branch", "third"})
		assert.Equal(t, want, got, body)
	}
}

func TestAgents(t *testing.T) {
	root := tree(t, map[string]string{
		"own/judge.md":         "---\nname: judge\ndescription: mine\n---",
		"project/judge.md":     "---\nname: judge\ndescription: theirs\n---",
		"project/deep/list.md": "---\nname: Lister\ndescription: a\ntools:\n  - Read\n  - Grep\ndisallowed_tools: Bash(rm *), Edit\nmaxTurns: 3\n---\nPrompt",
		"project/none.md":      "---\nname: none\ndescription: a\ntools: []\n---",
		"project/notes.md":     "About these agents",
		"project/half.md":      "---\nname: half\n---",
	})
	require.NoError(t, os.Symlink(".", root+"/own/again"))
	agents, waiting, problems := FindAgents([]Folder{{Path: root + "/own"}, {Path: root + "/project", Repository: root}}, func() bool { return false })
	require.Len(t, agents, 3)
	assert.Equal(t, "mine", agents[0].Description)
	assert.Nil(t, agents[0].Tools)
	assert.Equal(t, Agent{
		Name: "lister", Description: "a", Prompt: "Prompt", Path: root + "/project/deep/list.md",
		Tools: []string{"Read", "Grep"}, Without: []string{"Bash(rm *)", "Edit"}, Ignored: []string{"maxTurns"},
	}, agents[1])
	assert.Equal(t, []string{}, agents[2].Tools)
	assert.Len(t, waiting, 1)
	assert.ErrorContains(t, errors.Join(problems...), "half.md:2: an agent needs both")
}
