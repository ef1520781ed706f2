package scenarios

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/scripted"
	"workbench/kernel/sys"
)

// faultKillCallee kills the process that writes its id to the project's file pid.
func faultKillCallee(t *testing.T, h *drive.Home, s *drive.Screen) {
	s.Until("the call to begin", func(string) bool { return h.Exists("pid") && strings.HasSuffix(h.Read("pid"), "\n") })
	pid, err := strconv.Atoi(strings.TrimSpace(h.Read("pid")))
	require.NoError(t, err)
	require.NoError(t, os.Remove(h.Path("pid")))
	require.NoError(t, sys.Signal(pid, sys.Kill))
}

const (
	faultEndlessCell    = "import os, time; print(os.getpid(), file=open('pid', 'w'), flush=True); time.sleep(600)"
	faultEndlessCommand = "echo $$ >pid; sleep 600"
)

func TestFaultDeathInTheUsersCall(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ endless, says, next string }{
		"kernel": {faultEndlessCell, "the kernel died (signal: killed)", "print('back', 6 * 7)"},
		"shell":  {"!" + faultEndlessCommand, "The shell has ended", "!echo back $((6 * 7))"},
	} {
		t.Run(name, func(t *testing.T) {
			h := withPython(t)
			s := h.Start()
			for round := range faultCount(2, 20) {
				s.Key("ctrl-L")
				s.Submit(c.endless)
				s.Submit(c.next)
				s.WaitFor("waiting")
				faultKillCallee(t, h, s)
				s.WaitFor("1 held input")
				s.Key("ctrl-X")
				s.WaitDone(2*round + 2)
				s.WaitFor(c.says, "back 42")
			}
		})
	}
}

func TestFaultDeathInTheModelsCall(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		endless, next scripted.Reply
		says, back    string
	}{
		"kernel":  {agentCall("run_code", "code", faultEndlessCell), agentCall("run_code", "code", "6 * 7"), "died", "42"},
		"command": {gateShell(faultEndlessCommand), gateShell("echo $((6 * 7))"), "137", "42"},
		"server":  {agentCall("mcp_own_hang"), agentCall("mcp_own_pid"), "killed", "process"},
	} {
		t.Run(name, func(t *testing.T) {
			h := withPython(t)
			h.Configure("chat", faultMCP(h))
			s := h.StartSized(100, 200, "-p", "-y")
			for round := range faultCount(2, 20) {
				h.Model.Script(c.endless, c.next, agentDone)
				s.Key("ctrl-L")
				s.Submit("go")
				faultKillCallee(t, h, s)
				s.WaitDone(round + 1)
				results := agentResults(h)
				require.Len(t, results, 2*round+2)
				require.Contains(t, results[2*round], c.says)
				require.Contains(t, results[2*round+1], c.back)
			}
		})
	}
}
