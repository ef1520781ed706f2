package scenarios

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/scripted"
	"workbench/transcript/vt"
)

// threeCommands opens a session whose outputs, out-1 to out-3, are not in its inputs.
func threeCommands(t *testing.T) (*drive.Home, *drive.Screen) {
	h := withPython(t)
	s := h.Start("-p")
	run(s, 0, "!echo out-$((0+1))", "!echo out-$((1+1))", "!echo out-$((2+1))")
	return h, s
}

func TestTheBrowserFollowsUntilTheUserMoves(t *testing.T) {
	_, s := threeCommands(t)
	s.Key("ctrl-T")
	s.WaitFor("1 $ echo out-$((0+1))", "3 of 3 · following", "▌ out-3")
	s.Key("shift-up", "k")
	require.NotContains(t, s.WaitFor("2 of 3", "▌ out-2"), "following")
	s.Key("g")
	s.WaitFor("1 of 3")
	s.Key("G")
	s.WaitFor("following")

	s.Key("i")
	s.Submit("!echo out-$((3+1))")
	s.WaitFor("4 of 4 · following", "▌ out-4")
	s.Paste("pasted question")
	s.Key("enter")
	s.WaitFor("5 of 5 · following")
	s.Key("esc")
	s.WaitGone("browser")
}

func TestSearch(t *testing.T) {
	s := withPython(t).Start("-p")
	run(s, 0, "!seq 200 | sed 's/^150$/Nee''dle one/'", "!echo nee''dle two")
	s.Key("ctrl-T", "/")
	s.Submit("needle")
	s.WaitFor("match 1/2", "Needle one")
	require.NotZero(t, s.StyleOf("Needle").Attrs&vt.Reverse)
	s.Key("n")
	s.WaitFor("match 2/2", "needle two")
	s.Key("N")
	s.WaitFor("match 1/2")
	s.Key("G", "?")
	s.Submit("needle")
	s.WaitFor("match 2/2")
	s.Key("?")
	s.Submit("Needle")
	s.WaitFor("match 1/1")
	s.Key("/")
	s.Submit("absent")
	s.WaitFor("no match")
}

func TestHideEditAndPinChangeTheRequestAndSurviveResume(t *testing.T) {
	h, s := threeCommands(t)
	s.Key("ctrl-T", "H", "k", "p", "k", "h", "g", "j", "e", "ctrl-U")
	s.Submit("rewritten")
	s.WaitFor("edited", "pinned", "hidden", "rewritten", "out-2", "out-3")
	require.NotZero(t, s.StyleOf("out-2").Attrs&vt.Faint)
	s.Key("esc")
	s.Submit("/private !echo out-$((3+1))")
	s.WaitDone(4)
	s.Kill()

	s = h.Start("-c", "-p")
	s.WaitFor("edited", "pinned", "out-4")
	run(s, 4, "what now?")
	require.NotRegexp(t, `out-\d|\(\(1\+1|\(\(3\+1`, h.LastRequest())
	require.Regexp(t, `(?s)\(\(0\+1.*rewritten.*\(\(2\+1`, h.LastRequest())

	s.Key("ctrl-T", "g", "j", "u", "esc")
	s.Submit("/show 2")
	run(s, 5, "and now?")
	require.Regexp(t, `(?s)out-1.*out-2`, h.LastRequest())
}

func TestPrivateAloneHidesAllThatFollows(t *testing.T) {
	h, s := threeCommands(t)
	s.Submit("/private")
	s.WaitFor("private · local/scripted")
	run(s, 3, "!echo out-$((3+1))")
	s.Submit("/private")
	run(s, 4, "question")
	require.Contains(t, h.LastRequest(), "out-3")
	require.NotContains(t, h.LastRequest(), "out-4")
}

func TestEditingAReplyItsCallAndItsResult(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write("a.txt", "old-result\n")
	h.Model.Script(scripted.Reply{Calls: []scripted.Call{{Name: "read_file", Args: `{"path":"a.txt"}`}}}, scripted.Reply{Text: "old-reply"})
	s := h.Start("-p")
	run(s, 0, "read it")
	edit := func(text string) {
		s.Key("e")
		s.WaitFor("Edit the model's memory")
		s.Type(strings.Repeat("\x15\x7f", 4))
		s.Submit(text)
	}
	s.Key("ctrl-T")
	edit("new-reply")
	s.Key("k", "enter")
	edit(`{"path":"b.txt"}`)
	s.Key("j")
	edit("new-result")
	s.Key("esc")
	run(s, 1, "again")
	require.Regexp(t, `(?s)b\.txt.*new-result.*new-reply`, h.LastRequest())
	require.NotContains(t, h.LastRequest(), "old-")
}

func TestRedoStartsABranch(t *testing.T) {
	h, s := threeCommands(t)
	s.Key("alt-r")
	s.WaitFor("replaces #3", "─\n$$$ echo out-$((2+1))")
	s.Key("esc", "enter")
	s.WaitDone(4)
	s.Key("alt-r", "ctrl-U")
	s.Type(".another kind")
	s.WaitFor("adds it at the end")
	s.Key("enter")
	s.WaitDone(5)

	s.Key("ctrl-T", "g", "shift-down", "E", "ctrl-U")
	s.Submit("echo new-$((1+1))")
	require.NotContains(t, s.WaitFor("new-2", "did not go back", "2 of 2"), "out-3")
	s.Kill()

	s = h.Start("-c", "-p")
	run(s, 2, "question")
	require.NotRegexp(t, "out-2|out-3", h.LastRequest())
	s.Submit("/branches")
	s.WaitFor("Restore a branch", "2 $$$ echo out-$((1+1))")
	s.Key("enter")
	require.NotContains(t, s.WaitFor("out-3", "another kind", "Restored"), "new-2")
}

func TestTheContextTab(t *testing.T) {
	h, s := threeCommands(t)
	s.Key("F3")
	require.Regexp(t, `2 \$ echo out-\$\(\(1\+1\)\) +━+╸? +\d+`, s.WaitFor("The next request holds", "3 $ echo"))
	s.Key("h", "up", "p", "up", "e", "ctrl-U")
	s.Submit("echo changed")
	s.Until("the marks", func(text string) bool {
		return strings.Count(text, "hidden") == 2 && strings.Count(text, "pinned") == 2 && strings.Count(text, "echo changed") == 2
	})
	s.Key("i")
	run(s, 3, "question")
	s.WaitFor("4 › question")
	require.NotContains(t, h.LastRequest(), "out-3")
	require.Contains(t, h.LastRequest(), "echo changed")
	s.Key("F3")
	s.WaitGone("Variables")
}

func TestTheSplitKeepsABlockInView(t *testing.T) {
	s := withPython(t).Start("-p")
	run(s, 0, "!seq 1001 1100")
	s.Key("ctrl-T", "s", "esc")
	run(s, 1, "!seq 2001 2017", "!seq 3001 3017")
	x, y := s.Find("│ 1001")
	require.Greater(t, x, 60)
	s.Wheel(x, y, 10)
	s.WaitFor("│ 1060", "│ 3017")

	divider := func() int { x, _ := s.Find("│ 1 $ seq"); return x }
	before := divider()
	s.Drag(before, 5, before-10, 5)
	s.Until("a wider split", func(string) bool { return divider() == before-10 })
	s.Key("ctrl-shift-right")
	s.Until("a narrower split", func(string) bool { return divider() == before-6 })
	s.Resize(40, 10)
	s.WaitGone("1 $ seq")
	s.Resize(120, 40)
	s.Click(s.Find("×"))
	s.WaitGone("×")
}

func TestEverythingWorksAt40By10(t *testing.T) {
	h := withPython(t)
	h.Model.Script(scripted.Reply{Calls: []scripted.Call{{Name: "write_file", Args: `{"path":"new.txt","content":"x"}`}}}, scripted.Reply{Text: "Written."})
	s := h.StartSized(40, 10)
	run(s, 0, "6 * 7")
	s.Submit(".write it")
	s.WaitFor("y yes", "n no")
	s.Key("y")
	s.WaitFor("Written.")
	s.Key("F3")
	s.WaitFor("Context", "2 › write it")
	s.Key("esc", "ctrl-T", "g", "h")
	s.WaitFor("hidden · #1")
	s.Key("F1")
	s.WaitFor("Actions", "alt-c")
}

func TestThePaletteFindsAndRunsAnAction(t *testing.T) {
	s := withPython(t).Start("-p")
	s.Key("F1")
	s.Type("shell mode")
	require.NotContains(t, s.WaitFor("Switch to shell mode", "alt-s", "› shell mode"), "code mode")
	s.Key("enter")
	s.WaitFor("$$$ ")
	s.Key("F1")
	s.Submit("/hide")
	s.WaitFor("$$$ /hide")
}

func TestThePaletteReachesEachKeyOfAnAction(t *testing.T) {
	t.Parallel()
	s := drive.New(t).Start("-p")
	s.Submit("!seq 3")
	s.WaitDone(1)
	s.Submit("!seq 4")
	s.WaitDone(2)
	s.Key("F1")
	s.Submit("with that digit")
	s.WaitFor("alt-1")
	s.Key("down", "enter")
	s.WaitFor("▸ 3 lines", "│ 4")
}

func TestTypingDoesNotAnswerAnApproval(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	wait := make(chan struct{})
	h.Model.Script(scripted.Reply{Wait: wait, Calls: []scripted.Call{{Name: "write_file", Args: `{"path":"new.txt","content":"x"}`}}})
	s := h.Start("-p")
	s.Submit("write it")
	s.Type("say ")
	s.WaitFor("››› say")
	close(wait)
	s.WaitFor("to answer")
	s.Type("yes")
	s.WaitFor("››› say yes", "to answer")
	s.Key("alt-p", "enter")
	s.WaitFor("y yes")
	require.False(t, h.Exists("new.txt"))
	s.Key("y")
	s.WaitDone(1)
	s.WaitFor("››› say yes")
	require.True(t, h.Exists("new.txt"))
}
