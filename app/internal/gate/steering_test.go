package gate

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/app/internal/gate/rule"
	"workbench/modes/prompt/tools"
)

var readTool, editTool = tool("read_file", "read"), tool("edit_file", "edit")

func (w world) reading(policy Policy, path string) verdict {
	return w.verdictOn(policy, readTool, tools.Effects{Reads: []string{tools.Resolve("/", w.path(path))}})
}

func (w world) editing(policy Policy, path string) verdict {
	return w.verdictOn(policy, editTool, tools.Effects{Writes: []string{w.path(path)}})
}

func TestRulesAreReadAsMeant(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, text := range []string{
		"git\u00a0push", "\ufeffgit push\u200b", " Git  Push ", "Bash(git push:*)", "bash( git push * )", "Bash(git * main)", "Bash(git push origin main)", "Bash(git pu*)",
	} {
		policy := Policy{Mode: Yolo, Rules: Rules{Deny: []string{text}}}
		assert.NoError(t, policy.Check(), text)
		assert.Equal(t, blocks, w.verdict(policy, "ls && /usr/bin/git push origin main"), text)
		assert.Equal(t, runs, w.verdict(policy, "git commit -m x"), text)
	}
	allowed := Policy{Mode: Default, Rules: Rules{Allow: []string{"Bash(make test)", "Bash(npm run test:*)", "touch, rm"}}}
	assert.ErrorContains(t, allowed.Check(), "several rules")
	for command, want := range map[string]verdict{
		"ls": runs, "make test": runs, "make test clean": asks, "npm run test:unit": runs, "npm run tests": asks, "npm run test; touch m": asks,
	} {
		assert.Equal(t, want, w.verdict(allowed, command), command)
	}
	denied := Policy{Mode: Yolo, Rules: Rules{Deny: []string{"mcp__github", "WebFetch(domain:*.example.com)"}}}
	assert.Equal(t, blocks, w.verdictOn(denied, tool("mcp_github_merge", "mcp"), tools.Effects{}))
	assert.Equal(t, blocks, w.verdictOn(denied, tool("web_fetch", "web"), tools.Effects{Host: "A.example.com."}))
	assert.Equal(t, runs, w.verdictOn(denied, tool("web_fetch", "web"), tools.Effects{Host: "example.org"}))
}

func TestAskBeatsAllowAndYoloButNotDeny(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	policy := Policy{Mode: Yolo, Rules: Rules{Allow: []string{"tool:*"}, Ask: []string{"git push", "ls"}, Deny: []string{"git push origin"}}}
	for command, want := range map[string]verdict{"git push": asks, "env ls": asks, "git push origin": blocks, "git push -f": blocks, "touch m": runs} {
		assert.Equal(t, want, w.verdict(policy, command), command)
	}
	d := policy.decide(shellTool, w.judge("git push"))
	assert.Contains(t, d.reason(), `"git push"`)
	assert.False(t, d.liftable)
}

func TestRulesOnPaths(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("data/secrets/deep/a.txt", secret)
	require.NoError(t, os.Symlink("data/secrets", w.path("link")))
	for _, pattern := range []string{
		"./data/secrets/**", "data/secrets", "/data/secrets/", "secrets/", "a.txt", "**/deep/*.txt", "./link/**", "~/project/data/secrets/**",
		"/" + w.path("data/secrets"), w.path("data/secrets"),
	} {
		policy := Policy{Mode: Yolo, Rules: Rules{Deny: []string{"Read(" + pattern + ")"}}}
		require.NoError(t, policy.Check())
		assert.Equal(t, blocks, w.reading(policy, "link/deep/a.txt"), pattern)
		assert.Equal(t, blocks, w.editing(policy, "data/secrets/deep/a.txt"), pattern)
		assert.Equal(t, runs, w.reading(policy, "README.md"), pattern)
		for command, want := range map[string]verdict{"cd data && cat s*/deep/*": blocks, "cp link/deep/a.txt b": blocks, "cp README.md .": runs, "touch m": runs} {
			assert.Equal(t, want, w.verdict(policy, command), "%s: %s", pattern, command)
		}
		assert.False(t, w.withRules(policy.Rules).mayRead([]string{w.path(".")}, w.path("data/secrets/deep/a.txt")), pattern)
		policy.Mode = Unconfined
		assert.Equal(t, asks, w.verdict(policy, "grep -r made data"), pattern)
	}
	policy := Policy{Mode: Default, Rules: Rules{
		Allow: []string{"Edit(src/**)", "Read(~/notes.txt)", "Read(~/.ssh/**)", "mv"}, Deny: []string{"Edit(src/util.go)", "Read(./data/secrets/**)"},
	}}
	assert.Equal(t, []verdict{runs, blocks, asks}, []verdict{w.editing(policy, "src/main.go"), w.editing(policy, "src/util.go"), w.editing(policy, "go.mod")})
	assert.Equal(t, []verdict{runs, runs, asks}, []verdict{w.reading(policy, "src/util.go"), w.reading(policy, "../notes.txt"), w.reading(policy, "../.ssh/id_rsa")})
	assert.Equal(t, asks, w.verdict(policy, "mv data moved"))

	needSandbox(t)
	w.assessor = w.withRules(policy.Rules)
	for _, command := range []string{"grep -r made data", "cat $(echo link/deep/a.txt)"} {
		a := w.judge(command)
		require.Equal(t, reading, a.class)
		assert.NotContains(t, w.runAs(a, Default, command), secret, command)
	}
}

func TestAHookMayAllowOnlyWhatItsConditionCovers(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, c := range []struct {
		condition, command string
		selects, covers    bool
	}{
		{"Bash(git status)", "touch m", false, false}, {"Bash(git status)", "git status", true, true},
		{"Bash(git status)", "git status && touch m", true, false}, {"Bash(git status)", "git status > m", true, false},
		{"Bash(git push:*)", "ls", false, false}, {"Bash(git push:*)", "cd src; env git push -u", true, true},
		{"Bash(git push:*)", "cat script | sh", true, false}, {"Edit(*.go)", "touch a.go", false, false},
	} {
		condition, err := rule.Parse(c.condition)
		require.NoError(t, err)
		selects, covers := condition.Selects(w.judge(c.command).call(shellTool))
		assert.Equal(t, []bool{c.selects, c.covers}, []bool{selects, covers}, "%+v", c)
	}
}

func TestAnAddedFolderIsPartOfTheWorkspace(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("../other/src/a.txt", "")
	w.write("../other/.git/HEAD", "")
	policy := Policy{Mode: AcceptEdits}
	assert.Equal(t, asks, w.reading(policy, "../other/src/a.txt"))
	assert.Equal(t, w.path("../other"), w.places.FolderToAdd(w.path("../other/src/new/b.txt")))
	for _, path := range []string{"..", "../..", "../.ssh", "../.local", "../notes.txt"} {
		assert.Error(t, w.places.Add(w.path(path)), path)
		assert.Empty(t, w.places.FolderToAdd(w.path(path)), path)
	}
	require.NoError(t, w.places.Add(w.path("../other")))
	assert.Equal(t, []verdict{runs, runs}, []verdict{w.reading(policy, "../other/src/a.txt"), w.editing(policy, "../other/b")})
	assert.Equal(t, []verdict{asks, asks}, []verdict{w.reading(policy, "../other/.env"), w.editing(policy, "../other/.git/config")})
	assert.Equal(t, []verdict{asks, blocks}, []verdict{w.verdict(policy, "rm -r ../other/src"), w.verdict(policy, "rm -r ../other")})
}

func TestDependenciesAreReadUnasked(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, dir := range []string{"../go/pkg/mod/a@v1", "../.cargo/registry/src/a", "../envs/ml/lib/python3.12/site-packages/a"} {
		w.write(dir+"/source", "")
		assert.Equal(t, runs, w.reading(Policy{Mode: Default}, dir+"/source"), dir)
		assert.Equal(t, runs, w.verdict(Policy{Mode: Default}, "grep -r x "+dir), dir)
		assert.Equal(t, asks, w.reading(Policy{Mode: Default}, dir+"/.env"), dir)
		assert.Equal(t, asks, w.editing(Policy{Mode: Yolo}, dir+"/source"), dir)
	}
	assert.Equal(t, asks, w.reading(Policy{Mode: Default}, "../.cargo/config.toml"))
}

func TestUnconfinedKeepsOnlyDenyRules(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	policy := Policy{Mode: Unconfined, Rules: Rules{Ask: []string{"touch"}, Deny: []string{"git push"}}}
	for command, want := range map[string]verdict{
		"git reset --hard": runs, "touch ../m": runs, "cat .env": runs, "grep -r x ..": runs, "git push": blocks, "echo git push | sh": asks,
	} {
		assert.Equal(t, want, w.verdict(policy, command), command)
	}
	assert.Equal(t, runs, w.verdict(Policy{Mode: Unconfined}, "cat script | sh"))
}

func TestARecursiveDeleteFollowsTMPDIR(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for command, want := range map[string]verdict{
		"rm -rf $TMPDIR/x": asks, `rm -rf "${TMPDIR}/x"`: asks,
		"rm -rf $TMPDIR": blocks, "rm -rf $TMPDIR/../home": blocks, "TMPDIR=/; rm -rf $TMPDIR/etc": blocks, "unset TMPDIR; rm -rf $TMPDIR/etc": blocks,
	} {
		assert.Equal(t, want, w.verdict(Policy{Mode: Yolo}, command), command)
	}
}

func TestInputForAJobIsCaughtByRulesOnItsCommand(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	policy := Policy{Mode: Yolo, Rules: Rules{Ask: []string{"psql"}, Deny: []string{"curl"}}}
	for command, want := range map[string]verdict{"psql prod": asks, "bash": asks, "curl -T -": blocks, "gdb a.out": runs} {
		effects := tools.Effects{TypesInto: command, Dir: w.places.Workspace, Unconfined: "input"}
		assert.Equal(t, want, w.verdictOn(policy, tool("shell_job", "shell"), effects), command)
	}
}

func TestGitChangesThePathsThatItNames(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(".claude/settings.json", "{}")
	policy := Policy{Mode: Yolo, Rules: Rules{Deny: []string{"Edit(docs/**)"}}}
	for command, want := range map[string]verdict{
		"git mv README.md .claude/CLAUDE.md": asks, "git rm -f .claude/settings.json": asks, "git checkout main -- .claude/settings.json": asks,
		"git mv README.md docs": blocks, "git -C docs rm guide.md": blocks, "git restore -s HEAD~ docs/guide.md": blocks,
		"git mv README.md src": runs, "git rm --cached docs/guide.md": runs, "git restore --staged docs/guide.md": runs, "git checkout -b docs": runs,
	} {
		assert.Equal(t, want, w.verdict(policy, command), command)
	}
}
