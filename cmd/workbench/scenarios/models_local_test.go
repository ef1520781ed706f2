package scenarios

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/scripted"
)

func TestAModelThatWritesItsThinkingAndCallsAsText(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write("notes.txt", "the answer is 42\n")
	h.Model.Script(
		scripted.Reply{Text: "<think>I should look.</think>\n\n<tool_call>\n" + `{"name": "read_file", "arguments": {"path": "notes.txt"}}` + "\n</tool_call>"},
		scripted.Reply{Text: "<think>Now I know.\n</think>\n\nIt is 42."},
	)
	result := h.Run("run", ".what is the answer?")
	assert.Equal(t, "It is 42.\n", result.Stdout)
	assert.Contains(t, h.Model.Await(2).Body, "the answer is 42")
	assert.NotContains(t, h.Model.Await(2).Body, "I should look")
}

func TestAKeyFromACommandIsSentAndWithheld(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	result := h.Run("run", "--set", "providers.local.key_command=echo qzvtmwkr$((6*7))", ".hello", "!echo qzvtmwkr$((40+2))", ".again")
	assert.Zero(t, result.Exit, result.Stderr)
	assert.Equal(t, "Bearer qzvtmwkr42", h.Model.Await(2).Header.Get("Authorization"))
	assert.NotContains(t, h.Model.Await(2).Body, "qzvtmwkr42")
}
