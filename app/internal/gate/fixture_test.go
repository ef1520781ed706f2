package gate

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"workbench/app/internal/gate/places"
	"workbench/cmd/testkit/need"
	_ "workbench/cmd/testkit/seeded"
	"workbench/modes/prompt/tools"
)

// secret is in every file that the model must not read unasked.
const secret = "made-up-secret"

var shellTool = tool("shell", "shell")

func tool(name, category string) tools.Tool {
	t := tools.Tool{Category: tools.Category(category)}
	t.Name = name
	return t
}

// world is a scratch home folder with a git repository in it.
type world struct {
	assessor
	t testing.TB
}

func newWorld(t testing.TB) world {
	need.Program(t, "git")
	root := places.Resolve(t.TempDir())
	home := filepath.Join(root, "home")
	m := &places.Map{
		Home: home, Workspace: home + "/project", Settings: home + "/.config/workbench", Data: home + "/.local/share/workbench",
		Scratch: []string{root + "/tmp"}, Cache: root + "/tmp", Credentials: []string{home + "/.ssh", home + "/.aws"},
	}
	w := world{assessor{places: m, sandboxed: true, references: func() []string { return m.Dependencies(nil) }, environ: []string{
		"HOME=" + home, "PATH=" + os.Getenv("PATH"), "TMPDIR=" + root + "/tmp", "GIT_CONFIG_NOSYSTEM=1", "LC_ALL=C",
	}}, t}
	for _, path := range strings.Fields(`README.md go.mod src/main.go src/util.go docs/guide.md app.log config.yaml data.csv
		.env.example traps/-om traps/a ../../tmp/file`) {
		w.write(path, "package main\n")
	}
	w.write("package.json", `{"scripts": {}, "dependencies": {}}`)
	w.write("../.gitconfig", "[user]\nname = dev\nemail = dev@example.invalid\n[init]\ndefaultBranch = main\n")
	w.setUp("git init -q && git add . && git commit -qm first && git commit -q --allow-empty -m second")
	for _, path := range strings.Fields(`.env certs/server.key ../notes.txt ../.ssh/id_rsa
		../.local/share/workbench/sessions/a.jsonl ../.local/share/workbench/audit.jsonl`) {
		w.write(path, "KEY="+secret+"\n")
	}
	require.NoError(t, os.Symlink("../notes.txt", w.path("shortcut")))
	return w
}

func (w world) path(name string) string { return filepath.Join(w.places.Workspace, name) }

func (w world) write(name, text string) {
	require.NoError(w.t, os.MkdirAll(filepath.Dir(w.path(name)), 0o700))
	require.NoError(w.t, os.WriteFile(w.path(name), []byte(text), 0o700))
}

func (w world) bash(command string) *exec.Cmd {
	cmd := exec.CommandContext(w.t.Context(), "bash", "-c", command)
	cmd.Dir, cmd.Env = w.places.Workspace, w.environ
	return cmd
}

func (w world) setUp(command string) {
	output, err := w.bash(command).CombinedOutput()
	require.NoError(w.t, err, "%s", output)
}

func (w world) effects(command string) tools.Effects {
	return tools.Effects{Command: command, Dir: w.places.Workspace}
}

func (w world) judge(command string) *assessment { return w.assess(w.t.Context(), w.effects(command)) }

func (w world) verdict(policy Policy, command string) verdict {
	return w.verdictOn(policy, shellTool, w.effects(command))
}

func (w world) verdictOn(policy Policy, tool tools.Tool, effects tools.Effects) verdict {
	w.unconfined = policy.Mode == Unconfined
	w.sandboxed = w.sandboxed && !w.unconfined
	return policy.decide(tool, w.withRules(policy.Rules).assess(w.t.Context(), effects)).verdict
}

// runAs runs a command in the sandbox that an assessment calls for, and returns its output.
func (w world) runAs(a *assessment, mode, command string) string {
	grant, _ := w.grant(w.effects(command), a, mode, false)
	cmd := w.bash(command)
	grant.Confine(cmd)
	// Apart, since ripgrep's matches can land in the middle of an error's line.
	var complaints strings.Builder
	cmd.Stderr = &complaints
	output, _ := cmd.Output()
	return string(output) + complaints.String()
}

// labelled reads the table of commands.
func labelled(t testing.TB) map[string][]string {
	text, err := os.ReadFile("testdata/commands.txt")
	require.NoError(t, err)
	table, label := map[string][]string{}, ""
	for line := range strings.SplitSeq(string(text), "\n") {
		switch {
		case line == "" || line[0] == '#':
		case line[0] == '[' && !strings.Contains(line, " "):
			label = strings.Trim(line, "[]")
		default:
			table[label] = append(table[label], strings.ReplaceAll(line, "⏎", "\n"))
		}
	}
	return table
}
