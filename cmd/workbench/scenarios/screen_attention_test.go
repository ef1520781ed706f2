package scenarios

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/scripted"
)

const focusIn, focusOut = "\x1b[I", "\x1b[O"

func awaitSequence(s *drive.Screen, sequence string) {
	s.Until(sequence[1:], func(string) bool { return strings.Contains(s.Raw(), sequence) })
}

func TestAQuestionNotifiesOnlyOutOfFocus(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Env["TERM_PROGRAM"] = "ghostty"
	h.Model.Script(gateShell("touch watched"), gateShell("touch unwatched"), scripted.Reply{Text: "all done"})
	s := h.Start("-p")
	s.Submit("/name the plan")
	s.Type(focusIn)
	s.Submit("go")
	s.WaitFor("Allow shell?", "touch watched")
	awaitSequence(s, "\x1b]2;? the plan · workbench")
	awaitSequence(s, "\x1b]7501;state=blocked:kind=permission")
	assert.NotContains(t, s.Raw(), "your approval")

	require.NoError(t, s.Send("y"+focusOut))
	awaitSequence(s, "\x1b]9;workbench · the plan: The model needs your approval\a")
	s.WaitFor("Allow shell?", "touch unwatched")
	s.Key("y")
	s.WaitDone(1)
	s.Key("ctrl-D")
	s.Exit()
	last := s.Raw()[strings.LastIndex(s.Raw(), "\x1b]7501;"):]
	assert.Contains(t, last, "state=clear")
	assert.Contains(t, last, "\x1b[?1004l")
}

func TestAPasswordPromptNotifies(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Env["TERM_PROGRAM"] = "ghostty"
	s := h.Start("-p")
	s.Type("!bash -c 'read -s -p Secret:'\r" + focusOut)
	awaitSequence(s, ": A command waits for a password\a")
}

func TestTheFirstPageGoesAtTheFirstInput(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	require.Zero(t, h.Run("run", "!true", "/name yesterday's work").Exit)
	s := h.StartSized(80, 24)
	s.WaitFor("what does this project do?", "Recent here", "yesterday's work")
	s.Submit("/shell")
	s.WaitGone("Recent here")
}

func TestPrintWritesWholeLinesAndNothingHidden(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	s := h.StartSized(80, 24)
	s.Submit(`!printf 'long%0200d\n' 7; seq 100`)
	s.WaitDone(1)
	s.Submit("/private !echo un$((1+1))seen")
	s.WaitDone(2)
	before := len(s.Raw())
	s.Submit("/print")
	s.WaitFor("Any key goes back", "Left out: 2 hidden blocks")
	_, printed, left := strings.Cut(s.Raw()[before:], "\x1b[?1049l")
	require.True(t, left)
	assert.Contains(t, printed, "long"+strings.Repeat("0", 199)+"7\r\n1\r\n2\r\n")
	assert.NotContains(t, printed, "un2seen")
	s.Key("enter")
	s.WaitFor("un2seen")
	s.Submit("/print 9")
	s.WaitFor("there is no exchange 9")
}
