package scenarios

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/need"
	"workbench/cmd/testkit/scripted"
)

// The monkey has no quote or redirection to type, and few programs on its PATH. But editing and
// completion can spell anything, so it runs in the jail too.
var (
	faultMonkeyKeys = strings.Fields(`enter enter enter enter enter enter tab shift-tab backspace delete space esc esc shift-enter
		up down left right home end pgup pgdn shift-up shift-down ctrl-end alt-up shift-alt-up shift-alt-down shift-alt-1 alt-W
		ctrl-shift-left ctrl-shift-right ctrl-shift-up ctrl-shift-down F1 F3 F6 alt-c alt-p alt-s alt-1 alt-2 alt-r alt-. alt-b alt-d alt-z
		ctrl-A ctrl-C ctrl-C ctrl-G ctrl-K ctrl-L ctrl-O ctrl-R ctrl-S ctrl-T ctrl-T ctrl-U ctrl-U ctrl-W ctrl-Y ctrl-Z ctrl-\
		h H p e u E y s o g G j k J K n N i q a ? . ! ( ) 1 2 漢 é 👩‍💻`)
	faultMonkeyLines = []string{
		"x = [1] * 99; x", "1 // 0", "input()", "for i in range(300): print(i)\x13", "!seq 300", "!cat", "!sleep 1", "!clear", "!echo 漢字 é", "!exit",
		".go", ".go on", ".see @notes", "/hide 1", "/show 1", "/pin 2", "/compact", "/context", "/branches 1", "/rewind 2", "/undo", "/redo",
		"/new", "/resume", "/status", "/help", "/theme paper", "/kernel restart", "/private", "/search go", "/permissions", "/save all.md",
	}
	faultMonkeyPastes = []string{"", "a\tb\r\nc", "\x1b[2J\x00\xff\u202e", "e\u0301\u0301 漢👩‍💻", strings.Repeat("word ", 500), strings.Repeat("# line\n", 200)}
)

func faultPick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// faultMonkeyAct does one thing to a terminal.
func faultMonkeyAct(s *drive.Screen, random *rand.Rand, size *[2]int) {
	x, y := random.IntN(size[0]), random.IntN(size[1])
	switch kind := random.IntN(100); {
	case kind < 70:
		s.Key(faultPick(random, faultMonkeyKeys))
	case kind < 80:
		s.Key("ctrl-U")
		s.Submit(faultPick(random, faultMonkeyLines))
	case kind < 88:
		s.Click(x, y)
	case kind < 91:
		s.Drag(x, y, random.IntN(size[0]), random.IntN(size[1]))
	case kind < 94:
		s.Wheel(x, y, random.IntN(7)-3)
	case kind < 97:
		s.Paste(faultPick(random, faultMonkeyPastes))
	default:
		*size = faultPick(random, [][2]int{{80, 24}, {120, 40}, {40, 10}, {1 + random.IntN(12), 1 + random.IntN(6)}, {1 + random.IntN(160), 1 + random.IntN(50)}})
		s.Resize(size[0], size[1])
	}
}

func faultMonkeyHome(t *testing.T, random *rand.Rand) *drive.Home {
	h := drive.New(t)
	h.Write("notes", "one\n")
	h.Write("~/.bashrc", "enable -n kill exec\n")
	h.Env["PATH"], h.Env["EDITOR"] = h.Path("~/bin"), "true"
	require.NoError(t, os.Mkdir(h.Env["PATH"], 0o700))
	for _, program := range []string{"bash", "python3", "cat", "seq", "sleep"} {
		require.NoError(t, os.Symlink(need.Program(t, program), h.Path("~/bin/"+program)))
	}
	replies := []scripted.Reply{
		{Thinking: "Hm.", Text: "# Plan\n\n- one **漢字**\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n```python\nx = 1\n```\n\n```sh\nseq 3\n```"},
		agentDone, agentDone, {Text: "half", Cut: true}, {Status: 400, Error: "no"},
		agentEdit("notes", "one", "one, two"), gateShell("seq 50"), gateShell("cat"), agentCall("run_code", "code", "x = 2"), agentCall("read_file", "path", "notes"),
	}
	var mu sync.Mutex
	h.Model.Respond(func(scripted.Request) scripted.Reply {
		mu.Lock()
		defer mu.Unlock()
		return faultPick(random, replies)
	})
	return h
}

// faultSettle gives the program a moment to draw, so that work and keys interleave. Some keys draw nothing.
func faultSettle(s *drive.Screen) {
	before := s.Text()
	_, _ = s.Await(50*time.Millisecond, func(text string) bool { return text != before })
}

// faultShowStacks says where the program stands, if the test has failed.
func faultShowStacks(t *testing.T, h *drive.Home) {
	if !t.Failed() {
		return
	}
	environs, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, environ := range environs {
		if variables, _ := os.ReadFile(environ); !strings.Contains(string(variables), "HOME="+h.Env["HOME"]+"\x00") {
			continue
		}
		stat, _ := os.ReadFile(filepath.Join(filepath.Dir(environ), "stat"))
		t.Logf("%.60s", stat)
		var pid int
		if _, err := fmt.Sscanf(string(stat), "%d (workbench)", &pid); err == nil {
			_ = syscall.Kill(pid, syscall.SIGQUIT)
		}
	}
	assert.Eventually(t, func() bool { return strings.Contains(h.Read("~/stderr"), "status") }, 10*time.Second, 50*time.Millisecond)
	t.Log(h.Read("~/stderr"))
}

func TestFaultMonkey(t *testing.T) {
	if !faultJailed(t) {
		return
	}
	const actionsInARound, burst = 1000, 5
	for round := range faultCount(1, 100) {
		t.Run(fmt.Sprint(round), func(t *testing.T) {
			t.Parallel()
			random := faultRandom(t, round)
			h := faultMonkeyHome(t, faultRandom(t, -round))
			// Whenever the monkey quits, the program starts again. Any other end stops the loop.
			// Keys that come between two runs must not be signals.
			cmd := h.Command("/bin/sh", "-c", `/bin/stty -isig; while "$0" -c 2>>~/stderr; do :; done; echo "status $?" >>~/stderr`, drive.Binary(t))
			size := [2]int{80, 24}
			s := h.Spawn(cmd, size[0], size[1])
			t.Cleanup(func() { faultShowStacks(t, h) })
			s.WaitFor("─")
			for done := 1; done <= actionsInARound; done++ {
				if faultMonkeyAct(s, random, &size); done%burst == 0 {
					faultSettle(s)
					require.Empty(t, h.Read("~/stderr"), "after %d actions", done)
				}
			}
			s.Resize(100, 30)
			s.Until("the palette, which shows that nothing hangs", func(string) bool {
				s.Key("esc", "ctrl-C", `ctrl-\`, "F1")
				faultSettle(s)
				return strings.Contains(s.Text(), "Switch to code mode")
			})
			s.Close()
			h.EndHosts()
			faultNoSurvivor(h)
			require.Empty(t, h.Read("~/stderr"))
			faultPrompts(t, h)
		})
	}
}
