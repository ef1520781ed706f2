package scenarios

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/need"
	"workbench/cmd/testkit/scripted"
	"workbench/transcript/vt"
)

// clipboard waits for a copy through the terminal, and returns the newest.
func clipboard(t *testing.T, s *drive.Screen) string {
	s.WaitFor("Copied")
	copies := regexp.MustCompile("\x1b]52;c;([^\a\x1b]*)").FindAllStringSubmatch(s.Raw(), -1)
	text, err := base64.StdEncoding.DecodeString(copies[len(copies)-1][1])
	require.NoError(t, err)
	return string(text)
}

func TestMarkdownIsDrawnAndTheSameAfterResume(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Model.Script(scripted.Reply{Text: "## Title\n\n**bold** [docs](https://example.com/a)\n\n- one\n  - two\n- [x] three\n\n" +
		"> quoted\n\n| a | b |\n|---|--:|\n| x | 120 |\n\n```python\ndef f(): pass\n```\n"})
	s := h.Start("-p")
	s.Submit("hello")
	streamed, _, _ := strings.Cut(s.WaitDone(1), "─────────")
	s.WaitFor("● Title", "• one", "  ◦ two", "☑ three", "▎ quoted", "x  120", "def f(): pass")
	require.Equal(t, vt.Bold, s.StyleOf("bold").Attrs)
	require.Contains(t, s.Raw(), "\x1b]8;;https://example.com/a")
	s.Until("highlighting", func(string) bool { return s.StyleOf("def f").Fg != s.StyleOf("): pass").Fg })
	s.Key("ctrl-D")
	s.Exit()
	h.Start("-c", "-p").WaitFor(streamed)
}

func TestLongOutputShowsItsTailAndThenFolds(t *testing.T) {
	s := withPython(t).Start()
	run(s, 0, "!seq 1001 1500")
	require.NotContains(t, s.WaitFor("│ 1500", "483 earlier lines"), "│ 1483")
	run(s, 1, "raise ValueError('\\n'.join(f'e{i}' for i in range(20)))", "1")
	require.NotContains(t, s.WaitFor("1 │ ▸ 500 lines · 1001", "e19", "e1\n"), "1500\n  │")

	s.Key("alt-0")
	s.WaitGone("e19")
	s.Key("ctrl-O")
	s.WaitFor("e19")
	_, y := s.Find("▸ 500 lines")
	s.Click(2, y)
	s.WaitFor("│ 1001", "│ 1030", "more below")
	s.Click(2, y+3)
	s.WaitFor("▸ 500 lines", "e19")
}

func TestCallsAndThinkingFoldWhenTheyFinish(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write("notes.txt", "alpha\nbeta\n")
	hold := make(chan struct{})
	h.Model.Script(
		scripted.Reply{Thinking: "first thought\n\nsecond thought", Hold: hold, Calls: []scripted.Call{{Name: "read_file", Args: `{"path":"notes.txt"}`}}},
		scripted.Reply{Text: "Done."})
	s := h.Start("-p")
	s.Submit("read it")
	require.Regexp(t, `read it +[⠀-⣿] \d+s · #1`, s.WaitFor("second thought"))
	close(hold)
	require.NotRegexp(t, "second thought|beta", s.WaitFor("Done.", "▸ thinking", "◆ read_file notes.txt"))
	s.Key("alt-0")
	s.WaitFor("beta", "path: notes.txt")
}

func TestTheViewStaysOnItsTextWhileOutputStreams(t *testing.T) {
	h := withPython(t)
	s := h.Start()
	run(s, 0, "!seq 3")
	s.Submit("!seq 1000 1200; until [ -e go ]; do sleep 0.05; done; seq 2000 2500; touch over")
	s.WaitFor("│ 1200")
	s.Key("pgup")
	top := func(text string) string { return text[:strings.Index(text, "\n")] }
	before := top(s.WaitFor("more below"))
	h.Write("go", "")
	s.Until("the end", func(text string) bool {
		return h.Exists("over") && !strings.ContainsAny(text, "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	})
	require.Equal(t, before, top(s.Text()))
	s.Wheel(20, 5, 1)
	s.Until("three rows on", func(text string) bool { return top(text) != before })
	s.Key("ctrl-end")
	s.WaitFor("│ 2500")
}

func TestTheViewStaysOnItsTextWhenABlockAboveItFolds(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Model.Script(agentCall("shell", "command", "seq 7001 7010; until [ -e go ]; do sleep 0.05; done"), agentDone)
	s := h.Start("-p", "-y")
	s.Submit("wait for it")
	s.WaitFor("│ 7010")
	s.Submit("!seq 1000 1200")
	s.WaitDone(2)
	s.Key("ctrl-O")
	s.WaitFor("│ 1000")
	s.Wheel(20, 5, 10)
	rows := func(text string) []string { return strings.Split(text, "\n")[:20] }
	before := rows(s.Until("the last notch", func(text string) bool { return strings.Contains(rows(text)[0], "│ 1014") }))
	h.Write("go", "")
	h.Model.Await(2)
	require.Equal(t, before, rows(s.Until("the turn's end", func(text string) bool { return !strings.ContainsAny(text, "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏") })))
	s.Key("ctrl-home")
	require.NotContains(t, s.WaitFor("wait for it"), "│ 7010")
}

func TestResizingWrapsAnewAndKeepsEachLineOnce(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	hold := make(chan struct{})
	h.Model.Script(scripted.Reply{Text: "alpha " + strings.Repeat("word ", 25) + "omega", Hold: hold})
	s := h.Start("-p")
	s.Submit("go")
	s.WaitFor("omega")
	s.Resize(30, 8)
	s.WaitFor("    word word word word word\n")
	s.Resize(150, 50)
	close(hold)
	text := s.WaitFor("alpha "+strings.Repeat("word ", 25)+"omega", "    #1")
	require.Equal(t, 25, strings.Count(text, "word"))
	s.Submit("!stty size")
	s.WaitFor("46 146")
}

func TestTextStaysText(t *testing.T) {
	h := withPython(t)
	const evil = "\x1b]52;c;ZXZpbA==\a\x1b]0;owned\a\x1b[2J"
	h.Model.Script(scripted.Reply{Text: "reply " + evil, Calls: []scripted.Call{{Name: "write_file", Args: `{"path":"a\u001b]0;owned\u0007","content":"\u001b]0;owned\u0007"}`}}})
	h.Write("evil", evil+"after\n")
	s := h.Start()
	run(s, 0, `print("df[red] list[int] x[::b]")`, "!cat evil")
	s.Submit(".go")
	s.WaitFor("│ df[red] list[int] x[::b]", "after", "reply ␛]52", "y yes")
	require.NotRegexp(t, "\x1b](52;|0;owned)", s.Raw())
}

func TestDraggingCopiesTheSource(t *testing.T) {
	t.Parallel()
	s := drive.New(t).StartSized(50, 20, "-p")
	command := ": " + strings.Repeat("0123456789 ", 17) + "the-end."
	run(s, 0, "!"+command)
	x, y := s.Find(": 0123")
	endX, endY := s.Find("end.")
	s.Drag(x, y, endX+3, endY)
	require.Equal(t, command, clipboard(t, s))
}

func TestCopyingReachesTmuxsBuffer(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	tmux := []string{"-u", "-S", h.Path("~/tmux"), "-f", "/dev/null"}
	program := need.Program(t, "tmux")
	s := h.Spawn(h.Command(program, append(tmux, "new", drive.Binary(t), "-p")...), 100, 30)
	t.Cleanup(func() { h.Finish(h.Command(program, append(tmux, "kill-server")...)) })
	s.WaitFor("›››")
	run(s, 0, "!echo $((6 * 7))")
	s.Key("ctrl-T", "y")
	s.WaitFor("tmux's buffer")
	require.Equal(t, "42", h.Finish(h.Command(program, append(tmux, "show-buffer")...)).Stdout)
}

func redSquare(t *testing.T) string {
	picture := image.NewRGBA(image.Rect(0, 0, 64, 64))
	draw.Draw(picture, picture.Rect, image.NewUniform(color.RGBA{R: 255, A: 255}), image.Point{}, draw.Src)
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, picture))
	return file.String()
}

func TestImagesShowAsHalfBlocksAndOpenOutside(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write("red.png", redSquare(t))
	for _, opener := range []string{"xdg-open", "open"} {
		h.Write("~/bin/"+opener, fmt.Sprintf("#!/bin/sh\ncp \"$1\" %[1]s.part && mv %[1]s.part %[1]s\n", h.Path("opened")))
	}
	h.Env["PATH"] = h.Path("~/bin") + ":" + h.Env["PATH"]
	s := h.Start("-p")
	run(s, 0, "what is @red.png")
	require.Equal(t, vt.RGB(255, 0, 0), s.StyleOf("▀▀▀▀▀▀▀▀").Fg)
	s.Key("ctrl-T", "g", "o")
	s.Until("the opener", func(string) bool { return h.Exists("opened") })
	require.Equal(t, redSquare(t), h.Read("opened"))
}

func TestImagesUseKittyPlaceholders(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write("red.png", redSquare(t))
	h.Env["TERM"] = "xterm-kitty"
	s := h.Start("-p")
	run(s, 0, "what is @red.png")
	// The first cell: its row and column as marks, and the picture's number as its colour.
	require.Equal(t, vt.Indexed(16), s.StyleOf("\U0010EEEE\u0305\u0305").Fg)
	control := regexp.MustCompile("\x1b_G([^;]*);iVBOR").FindStringSubmatch(s.Raw())
	require.Subset(t, strings.Split(control[1], ","), []string{"a=T", "U=1", "f=100", "i=16", "c=8", "r=4"})
}

func TestThemes(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write("~/.config/workbench/themes/mine.toml", "[chrome]\nprompt = \"#010203\"\n")
	s := h.Start("-p")
	awaitMark := func(want vt.Color) {
		s.Until(fmt.Sprintf("the colour %x", want), func(string) bool { return s.StyleOf("›››").Fg == want })
	}
	awaitMark(vt.RGB(0xc3, 0xa1, 0xf5))
	require.Contains(t, s.Raw(), "\x1b]11;?")
	s.Type("\x1b]11;rgb:ffff/ffff/ffff\x1b\\")
	awaitMark(vt.RGB(0x7a, 0x3f, 0xc0))
	s.Submit("/theme mine")
	awaitMark(vt.RGB(1, 2, 3))
	s.Submit("/theme nope")
	s.WaitFor(`no theme "nope"`, "ember")

	delete(h.Env, "COLORTERM")
	s = h.Start("-p")
	index, indexed := s.StyleOf("›››").Fg.Index()
	require.True(t, indexed && index >= 16)
	h.Env["TERM"] = "xterm"
	s = h.Start("-p")
	awaitMark(vt.Indexed(5))
	h.Env["NO_COLOR"] = "1"
	s = h.Start("-p")
	s.Submit("!printf '\\033[31mred\\n'")
	require.Zero(t, s.StyleOf("│ red").Fg)
	require.NotRegexp(t, `\x1b\[((3[0-7]|9[0-7])m|38[;:][25][;:]\d+[;:m])`, s.Raw())
	require.Equal(t, vt.Reverse, s.StyleOf("prompt  shell").Attrs)
}
