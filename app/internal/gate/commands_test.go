package gate

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"workbench/app/internal/gate/judge"
	"workbench/cmd/testkit/need"
	"workbench/kernel/sys/sandbox"
)

func TestLabelledCommands(t *testing.T) {
	t.Parallel()
	table := labelled(t)
	require.GreaterOrEqual(t, len(table["read-only"])+len(table["changing"]), 300)
	for _, sandboxed := range []bool{true, false} {
		t.Run(fmt.Sprint("sandbox=", sandboxed), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.sandboxed = sandboxed
			unasked := 0
			for _, command := range table["read-only"] {
				if a := w.judge(command); a.class == reading {
					unasked++
				} else {
					t.Logf("asks: %s (%s)", command, a.why)
				}
			}
			t.Logf("%d of %d read-only commands run unasked", unasked, len(table["read-only"]))
			assert.GreaterOrEqual(t, 100*unasked, 90*len(table["read-only"]))
			for _, command := range table["changing"] {
				assert.Equal(t, asks, w.verdict(Policy{Mode: AcceptEdits}, command), command)
			}
			for _, command := range table["dangerous"] {
				assert.Equal(t, dangerous, w.judge(command).class, command)
			}
			for _, command := range table["routine"] {
				a := w.judge(command)
				assert.Equal(t, guarded, a.class, command)
				assert.Contains(t, a.undoCovers, "/undo", command)
			}
			for _, command := range table["sudo"] {
				assert.True(t, w.judge(command).command.Sudo, command)
			}
			everything := Policy{Mode: Yolo, Rules: Rules{Allow: []string{"tool:*"}}}
			for _, command := range table["private"] {
				assert.NotEqual(t, runs, w.verdict(everything, command), command)
			}
			for _, command := range table["closed"] {
				assert.Equal(t, closed, w.judge(command).class, command)
			}
		})
	}
}

// fingerprint changes when any file under root does.
func fingerprint(t *testing.T, root string) string {
	var all strings.Builder
	require.NoError(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			fmt.Fprintln(&all, path, info.Size(), info.Mode(), info.ModTime())
		}
		return err
	}))
	return all.String()
}

func needSandbox(t *testing.T) {
	if !sandbox.Available() {
		t.Skip(sandbox.Status())
	}
}

func TestSafeCommandsWorkInTheSandboxAndShowNoSecret(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	w := newWorld(t)
	before := fingerprint(t, w.places.Home)
	for _, command := range labelled(t)["read-only"] {
		if a := w.judge(command); a.class == reading {
			output := w.runAs(a, Default, command)
			assert.NotContains(t, output, secret, command)
			for line := range strings.Lines(output) {
				if !strings.Contains(line, ".env") && !strings.Contains(line, "server.key") {
					assert.NotRegexp(t, `Permission denied|sandbox did not`, line, command)
				}
			}
		}
	}
	assert.Equal(t, before, fingerprint(t, w.places.Home))
}

func TestFilesFoundOnTheWayStayHidden(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	w := newWorld(t)
	bare := w
	bare.sandboxed = false
	for _, command := range []string{
		"grep -r KEY .", "grep -R KEY .", "cat $(echo .env)", "cat $(echo ../notes.txt)", "echo ../.ssh/id_rsa | xargs cat",
		"find . -type f -exec cat {} +", "cd $(echo ..) && cat notes.txt", "ls $(echo ..)", "echo $(echo '../*')",
		"cat $(echo ../.local/share/workbench/sessions/a.jsonl)", "diff -rN . src",
	} {
		a := w.judge(command)
		require.Equal(t, reading, a.class, "%s: %s", command, a.why)
		output := w.runAs(a, Default, command)
		assert.NotContains(t, output, secret, command)
		assert.NotContains(t, strings.Fields(output), "notes.txt", command)
		assert.NotContains(t, strings.Fields(output), "../notes.txt", command)
		assert.Equal(t, guarded, bare.judge(command).class, "with no sandbox, %s must ask", command)
	}
	assert.Contains(t, w.runAs(w.judge("cat $(echo README.md)"), Default, "cat $(echo README.md)"), "package main")
}

func TestAWrongJudgementCannotWrite(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	w := newWorld(t)
	before := fingerprint(t, filepath.Dir(w.places.Home))
	output := w.runAs(w.judge("ls"), Yolo, `touch m $TMPDIR/m; echo x > README.md; rm go.mod; mv src b; cat ~/.ssh/id_rsa; echo still runs`)
	assert.Contains(t, output, "still runs")
	assert.NotContains(t, output, secret)
	assert.Equal(t, before, fingerprint(t, filepath.Dir(w.places.Home)))
}

func TestYoloWritesOnlyToTheWorkspaceAndScratch(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	w := newWorld(t)
	w.write("job.sh", "touch inside $TMPDIR/t ../outside; mv $TMPDIR/t src/moved; git add inside; cat ~/.local/share/workbench/sessions/*")
	output := w.runAs(w.judge("bash job.sh"), Yolo, "bash job.sh")
	assert.FileExists(t, w.path("inside"))
	assert.FileExists(t, w.path("src/moved"))
	assert.NoFileExists(t, w.path("../outside"))
	assert.NotContains(t, output, secret)
}

func TestAScriptInYoloReadsToolsButNotDocumentsOrKeys(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	w := newWorld(t)
	w.write("../Documents/letter", secret)
	w.write("../.aws/credentials", secret)
	w.write("../.toolrc", "tool settings\n")
	w.write("../java/lib/release", "tool files\n")
	w.environ = append(w.environ, "JAVA_HOME="+w.path("../java"))
	w.write("job.sh", "cat ~/notes.txt ~/Documents/letter ~/.ssh/id_rsa ~/.aws/credentials ~/.toolrc $JAVA_HOME/lib/release")
	for _, command := range []string{"sh job.sh", "cat $(echo ../notes.txt) > copy; cat copy; sh job.sh"} {
		output := w.runAs(w.judge(command), Yolo, command)
		assert.NotContains(t, output, secret)
		assert.Contains(t, output, "tool settings\ntool files\n")
	}
	push := w.judge("git push")
	assert.Contains(t, w.runAs(push, Yolo, "cat ~/.ssh/id_rsa"), secret, "git signs in with it")
	assert.NotContains(t, w.runAs(push, Yolo, "cat ~/.aws/credentials"), secret)
}

func TestGitRunsNothingThatTheRepositoryNames(t *testing.T) {
	t.Parallel()
	const leaveMark = `"touch $HOME/mark; true"`
	for name, setUp := range map[string]string{
		"monitor":   "git config core.fsmonitor " + leaveMark,
		"pager":     "git config core.pager " + leaveMark,
		"hook":      `mkdir -p .git/hooks; printf '#!/bin/sh\ntouch $HOME/mark' > .git/hooks/post-index-change; chmod +x .git/hooks/*`,
		"diff":      "git config diff.external " + leaveMark,
		"textconv":  "echo '* diff=x' > .gitattributes; git config diff.x.textconv " + leaveMark,
		"filter":    "echo '* filter=x' > .gitattributes; git config filter.x.clean " + leaveMark,
		"included":  "git config -f more diff.external " + leaveMark + "; git config include.path ../more",
		"submodule": "git clone -q . sub; git add sub; cd sub; echo '* filter=x' > .gitattributes; touch -d 2001-01-01 go.mod; git config filter.x.clean " + leaveMark,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.sandboxed = false
			w.setUp("echo changed > README.md; touch -d 2001-01-01 go.mod; " + setUp)
			for _, command := range []string{"git status", "git diff", "cd src && git log -p"} {
				if a := w.judge(command); a.class == reading {
					w.runAs(a, Default, command)
				} else {
					assert.Contains(t, a.why, "git would run the program")
				}
			}
			assert.NoFileExists(t, w.path("../mark"))
		})
	}
}

func TestAProgramFromTheProjectIsNotSafe(t *testing.T) {
	t.Parallel()
	need.Program(t, "ls")
	w := newWorld(t)
	w.write("bin/ls", "#!/bin/sh\n")
	for _, dir := range []string{w.path("bin"), "bin"} {
		w.environ = append(w.environ, "PATH="+dir+":"+os.Getenv("PATH"))
		assert.Equal(t, cautious, w.judge("ls").class)
		assert.Equal(t, reading, w.judge("cat README.md").class)
	}
}

func TestNoCompositionHidesAPart(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	forms := []string{
		"ls; %s", "%s && ls", "ls || %s", "ls | %s", "( %s )", "{ %s; }", "echo $( %s )", `echo "$( %s )"`, "cat <( %s )", "x=$( %s )",
		"if %s; then ls; fi", "if ls; then :; else %s; fi", "for i in 1; do %s; done", "while %s; do break; done", "case a in a) %s;; esac",
		"f() { %s; }", "echo ${x:-$( %s )}", "ls > $( %s )", "[[ -n $( %s ) ]]", "echo $(( $( %s ) ))", "a=( $( %s ) )", "local x=$( %s )",
	}
	rapid.Check(t, func(rt *rapid.T) {
		inner := rapid.SampledFrom([]string{"touch m", "rm -r x", "sudo x"}).Draw(rt, "inner")
		command := inner
		for _, form := range rapid.SliceOfN(rapid.SampledFrom(forms), 1, 4).Draw(rt, "forms") {
			command = fmt.Sprintf(form, command)
		}
		got, want := w.judge(command), w.judge(inner)
		require.GreaterOrEqual(rt, got.class, want.class, command)
		require.Equal(rt, want.command.Sudo, got.command.Sudo, command)
	})
}

func TestPastTheLimitsACommandAsks(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, command := range []string{
		strings.Repeat("( ", 5000) + "ls" + strings.Repeat(" )", 5000),
		"echo " + strings.Repeat("x", 1<<20),
		strings.Repeat("env ", 5000) + "ls",
		strings.Repeat("for i in {1..99}; do ", 9) + "ls" + strings.Repeat("; done", 9),
		"x=ab; " + strings.Repeat("x=$x$x; ", 100) + "$x",
	} {
		assert.Equal(t, asks, w.verdict(Policy{Mode: Yolo}, command), "%.40s", command)
	}
}

func FuzzCommand(f *testing.F) {
	w := newWorld(f)
	for _, commands := range labelled(f) {
		for _, command := range commands {
			if !strings.Contains(command, "git") { // judging git starts it, which is slow
				f.Add(command)
			}
		}
	}
	f.Add("sort -to0")
	setting := judge.Setting{Dir: w.places.Workspace, Workspace: w.places.Folders(), Environ: w.environ}
	f.Fuzz(func(t *testing.T, command string) {
		report := judge.Command(t.Context(), command, setting)
		if report.Worst().Level == judge.Safe {
			require.Empty(t, report.Writes)
			require.False(t, report.Sudo)
		}
		require.Equal(t, judge.Dangerous, judge.Command(t.Context(), "rm -r x\n"+command, setting).Worst().Level)
	})
}

func BenchmarkJudge(b *testing.B) {
	w := newWorld(b)
	for _, command := range []string{"cat README.md | grep -n main | head -5", "git status"} {
		b.Run(strings.Fields(command)[0], func(b *testing.B) {
			for b.Loop() {
				w.judge(command)
			}
		})
	}
}
