package scenarios

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/kernel/sys"
)

func TestHostKeepsTheDraftOfAFirstInput(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	s := h.Start("-p")
	s.Type("a long first prompt")
	s.WaitFor("a long first prompt")
	s.Close()
	h.Start("-c").WaitFor("››› a long first prompt")
}

func TestHostHandsOnTheDraftOfALinkThatSeemsAlive(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	dead := h.Start("-p")
	run(dead, 0, "!true")
	dead.Type("half a thought")
	dead.WaitFor("half a thought")
	h.Start("-c").WaitFor("››› half a thought")
}

func TestHostThatIsStoppedRecordsWhatDidNotRun(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	s := h.Start("-p")
	s.Submit("!echo be''gun; sleep 600")
	s.Submit("!touch deployed")
	s.WaitFor("begun", " waiting")
	h.Run("sessions", "stop", hostDetach(t, s))
	h.Start("-c").WaitFor("Not run: ››› !touch deployed")
}

func TestHostKeepsWhatTheEditorHadSavedWhenTheTerminalWent(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Env["VISUAL"] = h.Write("edit", "#!/bin/sh\necho saved in time > \"$1\"\necho editing\nread line\n")
	s := h.Start("-p")
	s.Key("F2")
	s.WaitFor("editing")
	require.NoError(t, sys.SignalGroup(s.Cmd.Process.Pid, sys.Kill))
	require.Eventually(t, func() bool { return strings.Contains(h.Run("sessions", "live").Stdout, "detached") }, drive.Patience, drive.LookPause)
	h.Start("-c").WaitFor("››› saved in time")
}
