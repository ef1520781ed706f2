package scenarios

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/need"
	"workbench/cmd/testkit/scripted"
	"workbench/kernel/sys"
	"workbench/transcript/vt"
)

// withPython is a home whose scenario runs code.
func withPython(t *testing.T) *drive.Home {
	t.Parallel()
	h := drive.New(t)
	if _, err := os.Stat("/usr/bin/python3"); err != nil {
		h.Env["PATH"] += ":" + filepath.Dir(need.Program(t, "python3"))
	}
	return h
}

// run submits inputs one after another, as the exchanges after the given number.
func run(s *drive.Screen, after int, inputs ...string) {
	for i, input := range inputs {
		s.Submit(input)
		s.WaitDone(after + i + 1)
	}
}

// children lists the command lines of a process's children.
func children(t *testing.T, pid int) string {
	listing, err := exec.Command(need.Program(t, "ps"), "-A", "-ww", "-o", "ppid=,comm=").Output()
	require.NoError(t, err)
	var names []string
	for line := range strings.Lines(string(listing)) {
		if fields := strings.Fields(line); fields[0] == strconv.Itoa(pid) {
			names = append(names, fields[1])
		}
	}
	return strings.Join(names, " ")
}

func TestTheMainJob(t *testing.T) {
	h := withPython(t)
	h.Write("rain.csv", "day,mm\nmon,2\ntue,7\n")
	h.Model.Script(scripted.Reply{Text: "There is **no** such file."}, scripted.Reply{Text: "Second answer."})
	s := h.Start()
	run(s, 0, "import csv; rows = list(csv.DictReader(open('rain.csv'))); rows[1]", "!cat snow.csv", ".why?")
	everything := []string{"csv.DictReader", "'mm': '7'", "cat snow.csv", "No such file or directory", "why?"}
	s.WaitFor(append(everything, "exit 1", "There is no such file.")...)
	for _, text := range everything {
		require.Contains(t, h.LastRequest(), text)
	}

	s.Submit("/hide 2")
	run(s, 3, ".and now?")
	require.NotContains(t, h.LastRequest(), "snow.csv")
	require.Contains(t, h.LastRequest(), "'mm': '7'")
	s.Kill()

	h.Write("rain.csv", "")
	s = h.Start("-r")
	s.WaitFor(append(everything, "hidden", "Second answer.")...)
	require.Len(t, h.Model.Requests(), 2, "resuming runs nothing")
}

func TestTheFirstFrameStartsOnlyTheModeInFront(t *testing.T) {
	h := withPython(t)
	s := h.Start("-p")
	s.WaitFor("››› alt-c code · alt-s shell", "~/project", "local/scripted", "% of 200k")
	require.NotRegexp(t, "python|bash", children(t, s.Host()))
	s.Key("alt-s")
	s.Until("the shell", func(string) bool { return strings.Contains(children(t, s.Host()), "bash") })
	require.NotContains(t, children(t, s.Host()), "python")
	s.Click(s.Find(" code  prompt"))
	s.WaitFor("»»» alt-p prompt · alt-s shell", "python")
	s.Key("ctrl-D")
	require.Zero(t, s.Exit())
	require.Empty(t, h.Sessions(), "an empty session leaves no file")
}

func TestTheMarkShowsWhereInputWillGo(t *testing.T) {
	s := withPython(t).Start()
	for typed, want := range map[string]string{"!ls": "$$$ !ls", ".why": "››› .why", ".5*2": "»»» .5*2"} {
		s.Type(typed)
		s.WaitFor(want)
		s.Key("ctrl-U")
	}
}

func TestEachModeHasItsOwnQueue(t *testing.T) {
	h := withPython(t)
	hold := make(chan struct{})
	h.Model.Script(scripted.Reply{Text: "streaming", Hold: hold})
	require.NoError(t, sys.MakeNamedPipe(h.Path("gate")))
	s := h.Start()
	s.Submit("open('gate').read()")
	s.Submit("6 * 7")
	s.Submit(".first")
	s.Submit(".second")
	require.Equal(t, 2, strings.Count(s.WaitFor("streaming", "»»» 6 * 7", "››› second"), "waiting"))
	s.Submit("!echo $((40 + 1)); : > gate")
	s.WaitFor("│ 41", "│ 42")
	require.Len(t, h.Model.Requests(), 1)
	close(hold)
	s.WaitDone(5)
	require.Contains(t, h.LastRequest(), "second")
}

func TestAWaitingInputCanBeTakenBack(t *testing.T) {
	h := withPython(t)
	h.Model.Script(scripted.Reply{Text: "streaming", Hold: make(chan struct{})})
	s := h.Start("-p")
	s.Submit("first")
	s.Submit("second")
	s.WaitFor("streaming", "waiting")
	s.Key("alt-up")
	require.Contains(t, s.WaitGone("waiting"), "››› second")
	s.Key("esc")
	s.WaitFor("interrupted", "streaming")
	require.Len(t, h.Model.Requests(), 1)
}

func TestWithoutPythonItOpensInShellMode(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Env["PATH"] = h.Path("~/bin")
	s := h.Start()
	s.WaitFor("Python", "$$$ ")
	s.Submit("echo $((6 * 7))")
	s.WaitFor("│ 42")
}

func TestAFailedPromptKeepsItsText(t *testing.T) {
	t.Parallel()
	closed, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, closed.Close())
	for cause, args := range map[string][]string{
		"key":                  nil,
		closed.Addr().String(): {"--set", "agent.max_retries=0", "--set", fmt.Sprintf("providers.local.base_url=http://%s", closed.Addr())},
	} {
		h := drive.New(t)
		h.Model.Script(scripted.Reply{Status: 401, Error: "no good"})
		s := h.Start(append(args, "-p")...)
		s.Submit("my long question")
		s.WaitFor(cause, "─\n››› my long question\n")
	}
}

func TestABadSettingIsNamedAndTheRestWorks(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Configure("chat", `thnk = "h"`)
	s := h.Start("-p")
	s.WaitFor("thnk", "think")
	run(s, 0, "hello")
	require.Contains(t, h.LastRequest(), "hello")
}

func TestTheTerminalIsRestoredOnEveryExit(t *testing.T) {
	t.Parallel()
	// SIGQUIT ends a Go program as a panic on any goroutine does: with a trace, and no deferred call.
	for _, signal := range []os.Signal{sys.Terminate, sys.Quit, sys.Kill} {
		h := drive.New(t)
		s := h.Spawn(h.Command("sh", "-c", `tty > tty; "$0" -p < /dev/tty & echo $! > pid; wait; read -r line`, drive.Binary(t)), 100, 30)
		s.WaitFor("›››")
		pid, err := strconv.Atoi(strings.TrimSpace(h.Read("pid")))
		require.NoError(t, err)
		s.Until("the guard", func(string) bool { return slices.Contains(strings.Fields(children(t, pid)), "sh") })
		if signal == sys.Kill {
			// As if it came in the middle of a frame, with a program's cursor shape set.
			require.NoError(t, sys.Signal(pid, sys.Freeze))
			require.NoError(t, os.WriteFile(strings.TrimSpace(h.Read("tty")), []byte("\x1b[?2026h\x1b[6 q\x1b[3"), 0))
		}
		require.NoError(t, sys.Signal(pid, signal))
		s.Until("the terminal's own modes", func(string) (restored bool) {
			s.Look(func(screen *vt.Screen) { restored = screen.Modes() == vt.Modes{} })
			return restored
		})
		if signal != sys.Kill {
			s.Until("echo", func(text string) bool { s.Type("!"); return strings.Contains(text, "!!") })
		}
	}
}

func TestTheScreenNeedsATerminal(t *testing.T) {
	t.Parallel()
	result := drive.New(t).Run()
	require.NotZero(t, result.Exit)
	require.Contains(t, result.Stderr, "workbench run")
}
