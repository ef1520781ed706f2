package scenarios

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/need"
)

// shellHome is a home whose user has this shell and startup file.
func shellHome(t *testing.T, sh need.Shell, rc string) *drive.Home {
	h := drive.New(t)
	sh.Settle(t, h.Dir)
	h.Env["SHELL"] = sh.Path
	h.Write("~/"+sh.RC, rc)
	return h
}

// shellRun runs commands without a screen.
func shellRun(h *drive.Home, commands ...string) drive.Result {
	args := []string{"run"}
	for _, command := range commands {
		args = append(args, "!"+command)
	}
	return h.Run(args...)
}

func TestShellKeepsItsState(t *testing.T) {
	need.EachShell(t, func(t *testing.T, sh need.Shell) {
		h := shellHome(t, sh, "alias hello='echo from the rc'\n")
		h.Write("a dir/x", "")
		got := shellRun(h, "hello", "cd 'a dir'; export COLOUR=red", sh.Pick("f() { echo f$1; }", "function f; echo f$argv; end"),
			"pwd; f 1; printenv COLOUR", "printf 'a\\tb'")
		assert.Equal(t, drive.Result{Stdout: "from the rc\n" + h.Path("a dir") + "\nf1\nred\na\tb\n"}, got)
		assert.Equal(t, 1, shellRun(h, "false", "true").Exit)
	})
}

func TestShellLeadsTheKernelAndTheModelsCommands(t *testing.T) {
	need.EachShell(t, func(t *testing.T, sh need.Shell) {
		h := shellHome(t, sh, "")
		h.Write("sub/here.txt", "")
		got := h.Run("run", "!cd sub; export COLOUR=mauve", "import os; print(os.listdir())", ".see !`echo shade-$COLOUR`")
		assert.Contains(t, got.Stdout, "['here.txt']")
		assert.Contains(t, h.LastRequest(), "shade-mauve")
	})
}

func TestShellRCThatResetsItsPromptHooks(t *testing.T) {
	need.EachShell(t, func(t *testing.T, sh need.Shell) {
		h := shellHome(t, sh, map[string]string{
			"bash": `reset() { echo "$?" >> ~/statuses; echo BANNER; PS1='PROMPT> '; PROMPT_COMMAND=reset; }; PROMPT_COMMAND=reset`,
			"zsh":  `reset() { echo "$?" >> ~/statuses; echo BANNER; PS1='PROMPT> '; precmd_functions=(reset); preexec_functions=() }; precmd_functions=(reset)`,
			"fish": `function reset --on-event fish_prompt; echo $status >> ~/statuses; echo BANNER; function fish_prompt; echo 'PROMPT> '; end; end`,
		}[sh.Name])
		got := shellRun(h, "echo one", "sh -c 'exit 4'", "source ~/"+sh.RC, "echo two")
		assert.Equal(t, "one\ntwo\n", got.Stdout)
		assert.Equal(t, 1, strings.Count(got.Stderr, "BANNER"), "once, as the startup files' output")
		assert.Equal(t, "0\n0\n4\n0\n0\n", h.Read("~/statuses"))
	})
}

func TestShellKeepsAPipelinesStatuses(t *testing.T) {
	need.EachShell(t, func(t *testing.T, sh need.Shell) {
		show := map[string]string{"bash": "echo $? ${PIPESTATUS[@]}", "zsh": "echo $? $pipestatus", "fish": "echo $status $pipestatus"}[sh.Name]
		assert.Equal(t, "0 3 0\n0 0\n1 0 1\n", shellRun(shellHome(t, sh, ""), "sh -c 'exit 3' | true", show, show, "true | false", show).Stdout)
		if sh.Name == "zsh" { // which runs the end of a pipeline itself
			assert.Equal(t, "last\n", shellRun(shellHome(t, sh, ""), "true | true last", "echo $_").Stdout)
		}
	})
}

func TestShellStrictOptions(t *testing.T) {
	need.EachShell(t, func(t *testing.T, sh need.Shell) {
		if sh.Name == "fish" {
			return // it has none
		}
		h := shellHome(t, sh, "")
		got := shellRun(h, "set -euC", "echo ok", "false && true", "echo still", "set -x", "echo traced")
		assert.Regexp(t, `^ok\nstill\n\+.*echo traced\ntraced\n$`, got.Stdout)
	})
}

func TestShellVenvAndDirectoryHook(t *testing.T) {
	need.EachShell(t, func(t *testing.T, sh need.Shell) {
		hook := `hook() { if [ -e .envrc ] && [ -z "${LOADED-}" ]; then echo loading >&2; export LOADED=yes; fi; }; `
		h := shellHome(t, sh, map[string]string{
			"bash": hook + `PROMPT_COMMAND="hook;${PROMPT_COMMAND-}"`,
			"zsh":  hook + `precmd_functions+=(hook)`,
			"fish": `function hook --on-event fish_prompt; if test -e .envrc; and not set -q LOADED; echo loading >&2; set -gx LOADED yes; end; end`,
		}[sh.Name])
		h.Write("app/.envrc", "")
		got := shellRun(h, "python3 -m venv --without-pip ve", "source ve/bin/"+sh.Pick("activate", "activate.fish"),
			"command -v python", "deactivate", "cd app", "echo $LOADED")
		assert.Equal(t, drive.Result{Stdout: h.Path("ve/bin/python") + "\nyes\n", Stderr: "loading\n"}, got)
	})
}

func TestShellPromptFrameworkThatWrapsTheOldHooks(t *testing.T) {
	t.Parallel()
	got := shellRun(drive.New(t), `old=$PROMPT_COMMAND; wrap() { eval "$old"; PS1='> '; }; PROMPT_COMMAND=wrap`, "echo one",
		`older=$PROMPT_COMMAND; PROMPT_COMMAND='eval "$older"'`, "echo two", "echo three")
	assert.Equal(t, drive.Result{Stdout: "one\ntwo\nthree\n"}, got)
}

func TestShellZdotdirThatTheSystemSets(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Env["SHELL"] = h.Write("~/bin/zsh", "#!/bin/sh\nZDOTDIR=$HOME/forced exec "+need.Program(t, "zsh")+" \"$@\"\n")
	h.Write("~/forced/.zshrc", "alias hello='echo from the rc'; PS1='PROMPT> '")
	assert.Equal(t, drive.Result{Stdout: "from the rc\n" + h.Path("~/forced") + "\n"}, shellRun(h, "hello", "echo $ZDOTDIR"))
}

func TestShellCustomZdotdir(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Env["SHELL"], h.Env["ZDOTDIR"] = need.Program(t, "zsh"), h.Path("~/first")
	h.Write("~/first/.zshenv", "ZDOTDIR=~/second")
	h.Write("~/second/.zshrc", `preexec() { echo "$1" >> ~/seen }; precmd() { echo PROMPT }`)
	assert.Equal(t, h.Path("~/second")+"\n", shellRun(h, "echo $ZDOTDIR").Stdout)
	assert.Equal(t, "echo $ZDOTDIR\n", h.Read("~/seen"))
}

func TestShellReadsAsAScriptDoes(t *testing.T) {
	need.EachShell(t, func(t *testing.T, sh need.Shell) {
		h := shellHome(t, sh, "")
		long := strings.Repeat("x", 6000)
		got := shellRun(h, "echo "+long, `echo "wow!ok"`, "echo a # note", sh.Pick("cat <<E\n\tb\nE", "echo '\tb'"), "echo c\r\necho d\r\n")
		assert.Equal(t, drive.Result{Stdout: long + "\nwow!ok\na\n\tb\nc\nd\n"}, got)

		for _, broken := range []string{`echo "open`, "echo )\ntouch two\ntouch three", "true |"} {
			got = shellRun(h, broken, "echo next")
			assert.Equal(t, 1, got.Exit, broken)
			assert.Regexp(t, `(?s)(?i)(unexpected|unmatched|error|expected).*\nnext\n$`, got.Stdout)
		}
		assert.False(t, h.Exists("two") || h.Exists("three"))
		assert.Contains(t, shellRun(h, "cat <<E\nnever closed", `echo \`, "echo next").Stdout, "next\n")
	})
}

func TestShellIgnoresACopiedMarker(t *testing.T) {
	need.EachShell(t, func(t *testing.T, sh need.Shell) {
		got := shellRun(shellHome(t, sh, ""), `printf 'a\033]7717;AAAAAAAAAAAAAAAAAAAAAAAAAA;end\a\033]133;D;0\a\033]52;c;eA==\ab\n'; echo c`)
		assert.Equal(t, drive.Result{Stdout: "ab\nc\n"}, got)
	})
}

func TestShellRedrawnLinesReachTheModelOnce(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write("bars", "#!/bin/sh\nfor i in $(seq 900); do printf '\\r\\033[32mstep %s' $i; done; echo\n"+
		`printf 'a 1\nb 1\n\033[2Aa 2\nb 2\n'`)
	h.Run("run", "!./bars", ".how far?")
	assert.Contains(t, h.LastRequest(), `step 900\na 2\nb 2`)
	assert.NotContains(t, h.LastRequest(), "step 899")
}

func TestShellStartsAgainAfterExit(t *testing.T) {
	need.EachShell(t, func(t *testing.T, sh need.Shell) {
		h := shellHome(t, sh, "")
		h.Write("sub/x", "")
		got := shellRun(h, "cd sub", "exit", "pwd", "rm -r ../sub", "exit", "touch misplaced", "pwd")
		assert.False(t, h.Exists("misplaced"))
		assert.Contains(t, got.Stdout, h.Path("sub")+"\n")
		assert.True(t, strings.HasSuffix(got.Stdout, h.Project+"\n"), got.Stdout)
		assert.Contains(t, got.All(), "The shell has ended")
	})
}

func TestShellOtherThanTheThreeFallsBackToBash(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Env["SHELL"] = "/bin/sh"
	got := shellRun(h, "echo ${BASH_VERSION:+bash}", "exit", "true")
	assert.True(t, strings.HasPrefix(got.Stdout, "bash\n"), got.Stdout)
	assert.Equal(t, 1, strings.Count(got.Stderr, "uses bash"), got.Stderr)
}

func TestShellWithoutAScreenNeverWaitsForKeys(t *testing.T) {
	need.EachShell(t, func(t *testing.T, sh need.Shell) {
		h := shellHome(t, sh, sh.Pick("printf 'Update? '; read answer\n", "status is-interactive; and read -P 'Update? ' answer\n"))
		got := shellRun(h, "cat", "read x", "python3 -c 'import getpass; getpass.getpass()'", "python3 -q", "echo reached")
		assert.Contains(t, got.Stdout, "reached\n")
	})
}

func TestShellWithoutAScreenStopsAFullScreenProgram(t *testing.T) {
	t.Parallel()
	got := shellRun(drive.New(t), need.Program(t, "vim")+" -u NONE", "echo reached")
	assert.Contains(t, got.Stderr, "waiting for keys")
	assert.Contains(t, got.Stdout, "reached\n")
}

func TestShellRCThatExits(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write("~/.bashrc", "echo no entry; exit 5")
	got := shellRun(h, "true")
	assert.Contains(t, got.Stderr, "no entry")
	assert.Contains(t, got.Stderr, "exit status 5")
}

func TestShellFloodReachesAPipeWholeAndTheSessionCut(t *testing.T) {
	if testing.Short() {
		t.Skip("it moves 50 MB")
	}
	t.Parallel()
	h := drive.New(t)
	got := shellRun(h, fmt.Sprintf("yes %s | head -c 50000000; echo end", strings.Repeat("y", 999)))
	assert.Equal(t, 50_000_000+len("end\n"), len(got.Stdout))
	assert.True(t, strings.HasSuffix(got.Stdout, "end\n"))
	require.Len(t, h.Sessions(), 1)
	assert.Less(t, len(h.Read("~"+strings.TrimPrefix(h.Sessions()[0], h.Dir))), 8<<20)
}

func TestShellPrivateJobsStayPrivate(t *testing.T) {
	need.EachShell(t, func(t *testing.T, sh need.Shell) {
		h := shellHome(t, sh, "")
		await := "until [ -e %s ]; do sleep 0.01; done\n"
		h.Write("chatty", fmt.Sprintf("#!/bin/sh\n"+await+"echo hush-idle; touch said1\n"+await+"echo hush-mixed; touch said2\n", "go1", "go2"))
		h.Write("mix", fmt.Sprintf("#!/bin/sh\ntouch go2\n"+await+"while pgrep -f \"$PWD/chatty\" >/dev/null; do sleep 0.01; done", "said2"))
		got := h.Run("run", "/private !$PWD/chatty &",
			"import os, time\nopen('go1', 'w')\nwhile not os.path.exists('said1'): time.sleep(0.01)",
			"!./mix", "!true", "!echo op''en", ".what happened?")
		assert.Contains(t, got.All(), "hush-idle")
		assert.Contains(t, got.All(), "hush-mixed")
		assert.NotContains(t, h.LastRequest(), "hush-")
		assert.NotContains(t, h.LastRequest(), "chatty")
		assert.Contains(t, h.LastRequest(), `open\n`)
	})
}

// untilSaved is Python that waits for a text to reach the session's file, and does not hold that text itself.
func untilSaved(text string) string {
	return fmt.Sprintf("import pathlib, time\n"+
		"while not any(bytes.fromhex('%x') in f.read_bytes() for f in pathlib.Path.home().rglob('sessions/*/*.jsonl')): time.sleep(0.05)\n", text)
}

func TestShellHidingACommandHidesWhatItsJobHasPrinted(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	await := "until [ -e %s ]; do sleep 0.01; done\n"
	h.Write("chatty", fmt.Sprintf("#!/bin/sh\n"+await+"echo hush-idle; touch said1\n"+await+"echo hush-mixed; touch said2\n", "go1", "go2"))
	h.Run("run", "!echo op''en", "!./chatty &", "_ = open('go1', 'w')\n"+untilSaved("hush-idle"),
		"!touch go2; wait", "/hide 2", "/save shared.md")
	assert.NotContains(t, h.Read("shared.md"), "hush-")
	h.Run("run", "-c", ".what happened?")
	assert.Contains(t, h.LastRequest(), `open\n`)
	assert.NotContains(t, h.LastRequest(), "hush-")
	h.Run("run", "-c", "/show 2", ".and now?")
	assert.Regexp(t, "hush-idle.*hush-mixed", h.LastRequest())
}
