package scenarios

import (
	"testing"

	"workbench/cmd/testkit/drive"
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
