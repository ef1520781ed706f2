package gate

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"workbench/modes/prompt/tools"
)

func TestTheTableOfPermissions(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	reads := func(path string) tools.Effects { return tools.Effects{Reads: []string{w.path(path)}} }
	writes := func(path string) tools.Effects { return tools.Effects{Writes: []string{w.path(path)}} }
	// The verdicts are for ask, default, accept_edits and yolo, then for yolo under /plan.
	rows := map[[5]verdict][]tools.Effects{
		{runs, runs, runs, runs, runs}:   {{}},
		{asks, runs, runs, runs, runs}:   {reads("README.md"), reads("."), reads("../../tmp/file"), w.effects("ls")},
		{asks, asks, runs, runs, blocks}: {writes("README.md"), writes("new/file"), writes(".gitignore")},
		{asks, asks, asks, runs, blocks}: {w.effects("touch m"), w.effects("touch $TMPDIR/m"), w.effects("rm shortcut"), {Unconfined: "code"}},
		{asks, asks, asks, asks, blocks}: {
			reads(".env"), reads("../notes.txt"), reads("../.ssh"), writes("../notes.txt"), writes("../../tmp/file"), writes(".git/config"),
			writes(".workbench/config.toml"), writes("../.config/workbench/config.toml"), w.effects("echo x > .git/hooks/pre-commit"),
			w.effects("git config core.hooksPath x"), w.effects("git config --global user.name x"),
			w.effects("touch ../m"), w.effects("echo x > shortcut"), w.effects("rm -r src"), w.effects("workbench tools allow rm"), {Command: "ls", Remote: true},
		},
		{blocks, blocks, blocks, blocks, blocks}: {reads("../.local/share/workbench/sessions/a.jsonl"), writes("../.local/share/workbench/audit.jsonl")},
	}
	for want, calls := range rows {
		for _, effects := range calls {
			a := w.assess(t.Context(), effects)
			var got [5]verdict
			for i, mode := range Modes {
				got[i] = Policy{Mode: mode, Armed: true}.decide(shellTool, a).verdict
			}
			got[4] = Policy{Mode: Yolo, Armed: true, Plan: true}.decide(shellTool, a).verdict
			assert.Equal(t, want, got, "%+v", effects)
		}
	}
	assert.Equal(t, blocks, w.verdict(Policy{Mode: Yolo, Rules: Rules{Allow: []string{"rm", "risk:dangerous"}}}, "rm -r ../other"))
}

func TestAllowRulesAreNarrow(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	policy := Policy{Mode: Default, Rules: Rules{Allow: []string{"go test", "git commit *", "cat"}}}
	for command, want := range map[string]verdict{
		"go test ./...": runs, "cd src && timeout 9 go test -v 2>&1 | tail": runs, "CGO_ENABLED=0 go test": runs, "git -C src commit -m x": runs,
		"go testify": asks, "go run .": asks, "./go test": asks, "go test; touch m": asks, "go test > out": asks, "go test $(touch m)": asks,
		"GOFLAGS=-exec=x go test": asks, "git -c core.editor=x commit": asks, "cat .env": asks, "go test; cat $(echo .env)": asks,
	} {
		assert.Equal(t, want, w.verdict(policy, command), command)
	}
}

func TestARuleForAGitCommandDoesNotCoverItsFormsThatDiscardWork(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	policy := Policy{Mode: Default, Rules: Rules{Allow: []string{"git stash", "git checkout", "git restore", "git branch", "git switch", "git checkout -- src"}}}
	for command, want := range map[string]verdict{
		"git stash": runs, "git stash pop": runs, "git checkout -b src": runs, "git checkout main": runs, "git restore --staged .": runs,
		"git branch -d t": runs, "git switch main": runs, "git checkout -- src": runs, "git stash clear": blocks,
		"git stash drop": asks, "git checkout .": asks, "git checkout README.md": asks, "git checkout -- gone": asks, "git checkout -f": asks,
		"git checkout $(cat README.md)": asks, "git restore .": asks, "git branch -D t": asks, "git switch --discard-changes main": asks,
	} {
		assert.Equal(t, want, w.verdict(policy, command), command)
	}
	assert.Empty(t, Policy{Mode: Default}.narrowRules(shellTool, w.judge("git checkout .")))
}

func TestDenyWins(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	policy := Policy{Mode: Yolo, Rules: Rules{Allow: []string{"tool:shell", "git push"}, Deny: []string{"git push", "npm publish", "ls -la"}}}
	for command, want := range map[string]verdict{
		"git push": blocks, "ls; /usr/bin/git -C . push origin": blocks, "bash -c 'env git push'": blocks, "npm --tag x publish": blocks,
		"uv run npm publish": blocks, "nohup npm publish": blocks, "ls -a src -l": blocks,
		"git log --grep push": runs, "ls -l": runs, "npm run publish": runs, "git $(echo push)": asks, "npm $(echo publish)": asks,
	} {
		assert.Equal(t, want, w.verdict(policy, command), command)
	}
	fetch, a := tool("web_fetch", "web"), w.assess(t.Context(), tools.Effects{Unconfined: "the web"})
	for _, rule := range []string{"web_fetch", "tool:web_*", "category:web", "Category: Web", "risk:caution"} {
		assert.Equal(t, runs, Policy{Mode: Ask, Rules: Rules{Allow: []string{rule}}}.decide(fetch, a).verdict, rule)
		assert.Equal(t, blocks, Policy{Mode: Yolo, Rules: Rules{Allow: []string{rule}, Deny: []string{rule}}}.decide(fetch, a).verdict, rule)
	}
}

func TestARuleThatCannotBeReadMakesEveryCallAsk(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, rule := range []string{"category:wbe", "risk:high", "tool:", "tool:run-code", "tool:Bash", "tols:shell", "Bash(ls | sh)", "git push; ls", `git "push`, " ",
		"touch, rm", "touch,rm", "git push, git pull", "tool:shell,tool:grep", "git push –force", "“git push”", `"git push"`, "git push*", "git -C src push",
		"CI=1 make", "!rm", "$ rm", "Task(Explore)", "Read(a), Read(b)", "Read([)", "WebFetch(example.com)"} {
		policy := Policy{Mode: Yolo, Rules: Rules{Deny: []string{rule}}}
		assert.ErrorContains(t, policy.Check(), "the rule", rule)
		assert.Equal(t, asks, w.verdict(policy, "ls"), rule)
	}
	assert.Equal(t, asks, w.verdict(Policy{Mode: Yolo, Fault: errors.New("damaged")}, "ls"))
}

func TestAlwaysMakesTheNarrowRule(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for command, want := range map[string][]string{
		"go test ./... | tail":           {"go test"},
		"git add . && git commit -m x":   {"git add", "git commit"},
		"npm run build -- --watch":       {"npm run build"},
		"python3 tool.py 'a b'":          {"python3 tool.py 'a b'"},
		"python3 -m pytest -x":           {"python3 -m pytest"},
		"rm README.md":                   {"rm README.md"},
		"go test > out":                  nil,
		"echo 'print(1)' | python3":      nil,
		"python3 - <<EOF\nprint(1)\nEOF": nil,
	} {
		policy := Policy{Mode: Default}
		policy.Allow = policy.narrowRules(shellTool, w.judge(command))
		assert.Equal(t, want, policy.Allow, command)
		assert.Equal(t, want != nil, w.verdict(policy, command) == runs, command)
	}
}

func TestAToolThatWalksAFolderSkipsWhatIsGuarded(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	above, home := []string{w.path("../..")}, []string{w.places.Home}
	assert.True(t, w.mayRead(above, w.path("README.md")))
	assert.False(t, w.mayRead(above, w.path(".env")))
	assert.False(t, w.mayRead(above, w.path("../notes.txt")))
	assert.True(t, w.mayRead(home, w.path("../notes.txt")))
	assert.False(t, w.mayRead(home, w.path("../.ssh/config")))
	assert.False(t, w.mayRead(home, w.path("../.local/share/workbench/audit.jsonl")))
}
