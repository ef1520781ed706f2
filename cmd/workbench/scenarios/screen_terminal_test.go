package scenarios

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/need"
	"workbench/kernel/sys"
	"workbench/transcript/vt"
)

func TestRecalledTextKeepsTheKeyboardFromARunningCommand(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	s := shellScreen(h)
	s.Submit("echo read''ing; cat > got")
	s.WaitFor("reading")
	s.Key(`ctrl-\`)
	s.Submit("echo hi")
	s.WaitFor(" waiting")
	s.Key("alt-up")
	s.Submit(" there")
	require.Regexp(t, `echo hi there +waiting`, s.WaitFor("hi there", " waiting"))
	s.Key("alt-s", "ctrl-D")
	s.WaitFor("│ hi there")
	require.Empty(t, h.Read("got"))
}

func TestTheNextCommandDoesNotTakeTheKeyboardFromADraft(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	release := shellGate(h, "first", "echo begun", "")
	s := shellScreen(h)
	s.Submit("./first")
	s.WaitFor("begun")
	s.Key(`ctrl-\`)
	s.Submit("echo read''ing; cat > got")
	s.Type("echo half")
	s.WaitFor("$$$ echo half")
	release()
	s.WaitFor("reading")
	s.Type(" and half")
	s.WaitFor("$$$ echo half and half")
}

func TestKeysGoToTheCommandThatTheStatusLineNames(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Model.Script(agentCall("shell", "command", `printf 'Na''me: '; read name; echo "got $name"`), agentDone)
	s := h.Start("-y", "--set", "mode=shell")
	s.Submit("echo serv''ing; cat > got")
	s.WaitFor("serving")
	s.Key(`ctrl-\`, "alt-p")
	s.Submit("log in")
	s.WaitFor("Name:", `model's command · ctrl-\ types into it`)
	s.Key(`ctrl-\`)
	s.Submit("ann")
	s.WaitFor("All done.")
	require.Contains(t, agentResults(h)[0], "got ann")
	require.Empty(t, h.Read("got"))
}

func TestOneKeyRunsHeldInputsAndAnotherTakesThemBack(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	fail := shellGate(h, "build", "echo begun", "exit 1")
	s := h.Start("-p")
	for _, line := range []string{"!./build", "!touch first", "!touch second", "!touch third"} {
		s.Submit(line)
	}
	s.WaitFor("begun", "touch third")
	fail()
	s.WaitFor("ctrl-X runs 3 held inputs")
	s.Key("alt-up")
	s.WaitFor("2 held inputs", "!touch third")
	require.False(t, h.Exists("first"))
	s.Key("ctrl-X")
	s.WaitDone(3)
	require.True(t, h.Exists("first") && h.Exists("second"))
	require.False(t, h.Exists("third"))
}

func TestHeldInputsArePrintedOnQuitting(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	fail := shellGate(h, "build", "echo begun", "exit 1")
	s := h.Start("-p")
	s.Submit("!./build")
	s.Submit("!touch deployed")
	s.WaitFor("begun", " waiting")
	fail()
	s.WaitFor("1 held input")
	s.Key("ctrl-D")
	require.Zero(t, s.Exit())
	require.Contains(t, s.Text(), "Not run: ››› !touch deployed")
}

func TestTypedUTF8SurvivesTheCLocale(t *testing.T) {
	need.EachShell(t, func(t *testing.T, sh need.Shell) {
		h := shellHome(t, sh, "")
		cmd := h.Command(drive.Binary(t), "-p")
		cmd.Env = append(cmd.Env, "LC_ALL=C", "LANG=C")
		s := h.Spawn(cmd, 100, 20)
		s.WaitFor("F1 help")
		s.Submit("!echo café 漢 > f")
		require.Contains(t, s.WaitDone(1), "echo café")
		require.Equal(t, "café 漢\n", h.Read("f"))
	})
}

// screenScript is a command that opens the screen, and leaves its process id in a file.
func screenScript(h *drive.Home) (command string, pid func() int) {
	h.Write("open", fmt.Sprintf("#!/bin/sh\necho $$ > pid\nexec '%s' -p\n", drive.Binary(h.T)))
	return "./open", func() int {
		pid, err := strconv.Atoi(strings.TrimSpace(h.Read("pid")))
		require.NoError(h.T, err)
		return pid
	}
}

func onAlternateScreen(s *drive.Screen) (on bool) {
	s.Look(func(screen *vt.Screen) { on = screen.Modes().AltScreen })
	return on
}

func TestASignalEndsTheProgramOnAStalledTerminal(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	open, pid := screenScript(h)
	s := h.Spawn(h.Command("/bin/sh", "-c", open+"; touch ended; read wait"), 100, 20)
	s.WaitFor("F1 help")
	s.Submit("!echo kept")
	s.WaitDone(1)
	// With flow control on, ctrl-S blocks every write, as a dead link does.
	stty := exec.Command("stty", "ixon")
	stty.Stdin = s.Pty
	require.NoError(t, stty.Run())
	s.Key("ctrl-S")
	s.Type("more")
	require.NoError(t, sys.Signal(pid(), sys.Terminate))
	// Not Until, which waits for the end of any frame that the stall has cut in two.
	require.Eventually(t, func() bool { return h.Exists("ended") }, drive.Patience, drive.LookPause)
	s.Key("ctrl-Q")
	s.Until("the terminal's reset", func(string) bool { return !onAlternateScreen(s) })
	saved, err := os.ReadFile(h.Sessions()[0])
	require.NoError(t, err)
	require.Contains(t, string(saved), "kept")
}

func TestTheScreenComesBackAfterAStop(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	open, pid := screenScript(h)
	// A stop may come in the middle of a frame, which the prompt then ends, as a terminal's time-out would.
	h.Env["PS1"] = `\[\e[?2026l\]$ `
	s := h.Spawn(h.Command("bash", "--norc", "-i"), 100, 20)
	s.Submit(open)
	s.WaitFor("F1 help")
	s.Type("draft")
	want := "››› draft"
	for _, stop := range []os.Signal{sys.Suspend, sys.Freeze} {
		s.WaitFor(want, "~/project")
		require.NoError(t, sys.Signal(pid(), stop))
		s.WaitFor("Stopped")
		s.Submit(`printf '\033[2J'; fg`)
		s.WaitGone("Stopped")
		s.WaitFor(want, "~/project")
		s.Type("!") // shows in the composer without enter only if the terminal is raw again
		s.Key("left")
		s.Type("s")
		s.Key("end")
		want += "s!"
	}
	s.WaitFor(want)

	require.NoError(t, sys.Signal(pid(), sys.Suspend))
	s.WaitFor("Stopped")
	s.Submit("kill %1")
	s.Until("the end", func(string) bool { return !sys.Exists(pid()) })
	s.Until("the terminal's reset", func(string) bool { return !onAlternateScreen(s) })
}
