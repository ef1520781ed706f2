package scenarios

import (
	"fmt"
	"image"
	"image/jpeg"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/need"
	"workbench/cmd/testkit/scripted"
)

func TestAnEditsDiffStaysInViewUntilTheNextInput(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Model.Script(
		scripted.Reply{Calls: []scripted.Call{
			{Name: "write_file", Args: `{"path":"short.txt","content":"say \"one\"\ntwo\n"}`},
			{Name: "write_file", Args: `{"path":"long.txt","content":"` + strings.Repeat(`filler\n`, 100) + `"}`},
		}},
		scripted.Reply{Text: "Written."})
	s := h.Start("-p", "--permissions", "accept_edits")
	run(s, 0, "write them")
	require.NotContains(t, s.WaitFor(`│ +say "one"`, "long.txt +100 -0"), "filler")
	run(s, 1, "thanks")
	s.WaitGone("+two")

	_, y := s.Find("short.txt +2 -0")
	s.Click(2, y)
	require.Regexp(t, `path: short.txt *\n +content: *\n +say "one" *\n +two`, s.WaitFor("content:"))
}

func TestATallReportOpensAtItsStartAndKeepsItsColumns(t *testing.T) {
	t.Parallel()
	s := drive.New(t).StartSized(80, 24, "-p")
	s.Submit("/help")
	s.WaitFor("Start an input with", "more below")
	s.Key("esc")
	require.Regexp(t, `/theme \[NAME\] +Show`, s.WaitGone("more below"))
	require.NotRegexp(t, `\n. {3}[a-z]`, s.Text(), "a row wraps under its last column")
	s.Resize(40, 10)
	s.Until("the column under its row", func(text string) bool { return strings.Contains(text, "\n        Show or change the theme") })
}

func TestAWideDataFrameKeepsItsHeadingsAndItsRows(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Env["PATH"] = need.Installed(t, "python/bin") + ":" + h.Env["PATH"]
	s := h.StartSized(80, 24)
	run(s, 0, `import pandas; pandas.DataFrame({f"column_{c}": ["a few more words"] * 10 for c in range(8)})`)
	require.Equal(t, 1, strings.Count(s.WaitFor("column_3", "9  a few more words", "… 4 more columns"), "column_3"))
	require.NotContains(t, s.Text(), "earlier line")
	run(s, 1, "1")
	s.WaitFor("lines · column_0 column_1")
}

func TestKeysTypedBeforeTheFirstFrameAreKept(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	s := h.Spawn(h.Command("/bin/sh", "-c", `until [ -e go ]; do sleep 0.05; done; exec "$0" -p`, drive.Binary(t)), 80, 24)
	s.Type("early\rlater")
	s.WaitFor("later")
	h.Write("go", "")
	s.WaitDone(1)
	s.WaitFor("››› early", "››› later")
}

func TestQuittingHandsBackTheWaitingInputs(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Model.Script(scripted.Reply{Text: "Thinking it over.", Hold: make(chan struct{})})
	s := h.Start("-p")
	s.Submit("first")
	s.WaitFor("Thinking")
	s.Submit("second thoughts")
	s.WaitFor("waiting")
	s.Key("ctrl-D")
	s.WaitFor("1 waiting input will not run")
	s.Key("ctrl-D")
	require.Zero(t, s.Exit())
	s.WaitFor("Not run: ››› second thoughts")
}

func TestTheComposerHelpsWithIndentsAndCommands(t *testing.T) {
	s := withPython(t).Start()
	s.Type("/hi")
	s.WaitFor("tab completes a command")
	s.Type("x")
	s.WaitFor("no such command")
	s.Key("ctrl-U")
	s.Type("def f(x):\rif x:\rreturn (1,\r2)\r")
	s.Key("backspace")
	s.Type("if x is None:\rreturn 3\rreturn 4\rf(0)\r")
	s.WaitFor("│ 4")
}

func TestFoldingAllThatIsBelowFollowsTheEndAgain(t *testing.T) {
	s := withPython(t).Start()
	run(s, 0, "!seq 1001 1100")
	s.Key("ctrl-O")
	s.WaitFor("more below")
	s.Key("ctrl-O")
	s.WaitFor("▸ 100 lines")
	s.WaitGone("more below")
}

func TestABackgroundJobsOutputIsNamed(t *testing.T) {
	h := withPython(t)
	s := h.Start()
	run(s, 0, "!(until [ -e go ]; do sleep 0.05; done; echo $((6*7))) &")
	h.Write("go", "")
	s.WaitFor("│ background", "│ 42")
}

func TestAJPEGIsDrawn(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	var photo strings.Builder
	require.NoError(t, jpeg.Encode(&photo, image.NewGray(image.Rect(0, 0, 80, 48)), nil))
	h.Write("photo.jpg", photo.String())
	s := h.Start("-p")
	run(s, 0, "see @photo.jpg")
	s.WaitFor("▀▀▀▀▀▀▀▀▀▀", "jpeg 80×48")
}

func TestCtrlBackslashInTheEditorEndsOnlyTheEditor(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Env["VISUAL"] = h.Write("~/edit", "#!/bin/sh\nulimit -c 0; echo editing; exec cat\n")
	s := h.Start("-p")
	s.Type("draft")
	s.Key("F2")
	s.WaitFor("editing")
	s.Type("\x1c")
	s.WaitFor("The edit is abandoned", "››› draft")
}

func TestAPickerSurvivesAnyWidthAndALateClick(t *testing.T) {
	t.Parallel()
	s := drive.New(t).StartSized(5, 20, "-p")
	s.Key("F1")
	s.WaitFor("  ›")
	s.Resize(80, 24)
	_, y := s.Find("Switch to shell mode")
	s.Type("zzz\r" + fmt.Sprintf("\x1b[<0;9;%dM\x1b[<0;9;%[1]dm", y+1))
	s.Until("an answer", func(text string) bool {
		return strings.Contains(text, "$$$") || strings.Contains(text, "Nothing matches")
	})
}
