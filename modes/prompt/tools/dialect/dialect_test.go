package dialect

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"workbench/modes/prompt/llm"
	"workbench/modes/prompt/tools"
)

// toolsOf makes tools from their names, each followed by its arguments.
func toolsOf(signatures ...string) (table []tools.Tool) {
	for _, signature := range signatures {
		words := strings.Fields(signature)
		properties := map[string]any{}
		for _, name := range words[1:] {
			properties[name] = map[string]string{"type": "string"}
		}
		schema, _ := json.Marshal(map[string]any{"properties": properties})
		table = append(table, tools.Tool{Tool: llm.Tool{Name: words[0], Schema: schema}})
	}
	return table
}

func usualTools() []tools.Tool {
	return toolsOf("shell command workdir timeout", "apply_diff diff", "read_file path offset limit", "web_fetch url",
		"ask_user question options", "mcp_db_query file_path")
}

func translated(table []tools.Tool, call string) string {
	name, arguments, _ := strings.Cut(call, " ")
	meant, err := Translate(table, name, arguments)
	if err != nil {
		return err.Error()
	}
	return strings.TrimSpace(fmt.Sprintln(meant.Tool.Name, meant.Arguments, strings.Join(meant.Notes, " ")))
}

func TestCallsBecomeOurs(t *testing.T) {
	for call, want := range map[string]string{
		`functions.shell {"cmd": "a < b"}`:                                                             `shell {"command":"a < b"}`,
		`shell {"command": "echo apply_patch", "odd": 1}`:                                              `shell {"command": "echo apply_patch", "odd": 1}`,
		`shell "{\"command\": \"ls\", \"timeout\": 0.5}"`:                                              `shell {"command":"ls","timeout":1}`,
		`shell {"command": "ls", "timeout": 1800}`:                                                     `shell {"command": "ls", "timeout": 1800}`,
		`shell {"command": "apply_patch <<E && make\nx\nE"}`:                                           "apply_patch is no program",
		`shell {"command": "apply_patch \"$(cat p)\""}`:                                                "apply_patch is no program",
		`shell {"command": "apply_patch 'x $y'", "cwd": "a"}`:                                          `apply_diff {"diff":"x $y","workdir":"a"}`,
		`shell {"command": "cd a\napply_patch <<E\nx\nE"}`:                                             `apply_diff {"diff":"x\n","workdir":"a"}`,
		"apply_patch *** Begin Patch":                                                                  `apply_diff {"diff":"*** Begin Patch"}`,
		`view {"path": "a", "view_range": [3, -1]}`:                                                    `read_file {"offset":"3","path":"a"}`,
		`read_file {"path": "a", "file_path": "b"}`:                                                    "the call gives path two different values",
		`read_file {"path": "a", "start_line": 5, "end_line": 2}`:                                      "the last line must be",
		`mcp__db__query {"file_path": "a"}`:                                                            `mcp_db_query {"file_path": "a"}`,
		`web_fetch {"prompt": "Sum up https://example.com/a."}`:                                        `web_fetch {"url":"https://example.com/a"} [prompt was not applied`,
		`question {"questions": [{"question": "?", "options": [{"label": "a", "description": "b"}]}]}`: `ask_user {"options":["a: b"],"question":"?"}`,
		`Teleport {}`:              `there is no tool named "Teleport"; there are shell, `,
		`WebSearch {"query": "a"}`: `there is no tool named "WebSearch": the web is off`,
		`shell {"command": "apply_patch x", "stdin": "y"}`: `apply_diff {"diff":"x","stdin":"y"}`,
	} {
		got := translated(usualTools(), call)
		assert.True(t, strings.HasPrefix(got, want), "%s gave %s", call, got)
	}
}

func TestAToolThatReplacesOursKeepsItsOwnTerms(t *testing.T) {
	table := toolsOf("shell command", "apply_diff diff", "read_file file_path")
	for _, call := range []string{`read_file {"file_path": "a"}`, `shell {"command": "apply_patch 'x'"}`} {
		assert.Equal(t, call, translated(table, call))
	}
}

func TestAListOfWordsReachesTheProgramUnchanged(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.StringOf(rapid.RuneFrom([]rune("a é'\"$`\\*~;|&\n{,}#=!"))), 1, 5).Draw(t, "words")
		command, err := commandOf(append([]string{"printf", "<%s>"}, words...))
		require.NoError(t, err)
		output, err := exec.Command("bash", "--noprofile", "--norc", "-c", command).Output()
		require.NoError(t, err)
		require.Equal(t, "<"+strings.Join(words, "><")+">", string(output))
	})
}

func TestCallsOfTheWebAndOfSkillsBecomeOurs(t *testing.T) {
	table := toolsOf("web_fetch url", "web_search query", "activate_skill name arguments")
	for call, want := range map[string]string{
		`WebFetch {"url": "u", "prompt": "Sum it up"}`:                      `web_fetch {"url":"u"} [prompt was not applied: you get the page itself]`,
		`webfetch {"url": "u", "format": "markdown"}`:                       `web_fetch {"url":"u"}`,
		`WebSearch {"query": "q", "blocked_domains": []}`:                   `web_search {"query":"q"}`,
		`WebSearch {"query": "q", "allowed_domains": ["a"]}`:                `web_search {"query":"q"} [allowed_domains was not applied: the results come from any site]`,
		`websearch {"query": "q", "livecrawl": "fallback", "type": "auto"}`: `web_search {"query":"q"}`,
		`google_web_search {"query": "q"}`:                                  `web_search {"query": "q"}`,
		`Skill {"skill": "chart", "args": "a.csv"}`:                         `activate_skill {"arguments":"a.csv","name":"chart"}`,
	} {
		assert.Equal(t, want, translated(table, call))
	}
}
