package scenarios

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/scripted"
)

func TestAWaitingCommandRunsInANewShell(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write("site/index", "")
	h.Model.Script(gateShell("ls"), scripted.Reply{Text: "all done"})
	s := h.StartSized(80, 40, "--set", "mode=shell", "-y")
	s.Submit("cd site; export STAGE=dev")
	s.WaitDone(1)
	s.Submit("echo serving-$STAGE; cat")
	s.WaitFor("serving-dev")
	s.Key(`ctrl-\`)
	s.Submit(`echo "$STAGE in ${PWD##*/}"; cd ..`)
	s.WaitFor("waiting · alt-n runs it in a new shell")
	s.Key("alt-n")
	s.WaitFor("dev in site", "prompt  shell 2", "shell 1 · ")
	s.WaitDone(3)

	// The server is out of the reach of ctrl-C, and the model follows the shell in front.
	s.Key("ctrl-C")
	s.WaitFor("ctrl-D quits")
	s.Submit(".look")
	s.WaitDone(4)
	assert.Contains(t, h.LastRequest(), "shell=2")
	assert.Contains(t, h.LastRequest(), "shell=1")
	assert.NotContains(t, h.LastRequest(), `index\n`)

	s.Submit("/shells")
	s.WaitFor("2 (in front)")
	s.Submit("/shells 1")
	s.WaitFor("shell 1 · ctrl-C interrupts")
	s.Key(`ctrl-\`)
	s.Submit("/shells close 1")
	s.WaitFor("Close shell 1?")
	s.Key("y")
	s.WaitFor("Shell 1 is closed. Shell 2 is in front.")
	s.WaitDone(2)
	s.Submit("/shells close 2")
	s.WaitFor("the only shell")
}

func TestCommandsFollowTheShellsCommandBeforeThem(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	out := h.Run("run", "!own=first", "/shells new", "!echo a-$own", "!exit", "!echo b-$own", "/shells 2").All()
	assert.Contains(t, out, "a-\n")
	assert.Contains(t, out, "b-first\n")
	assert.Contains(t, out, "shell 2 has been closed")
}
