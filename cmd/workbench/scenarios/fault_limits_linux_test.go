package scenarios

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/png"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/scripted"
)

// faultCapped runs a command line, in which wb is the program, with 512 MB of memory for each process.
func faultCapped(h *drive.Home, line string) *exec.Cmd {
	if !faultRace() {
		line = "ulimit -d 524288; " + line
	}
	return h.Command("bash", "-c", `wb() { exec "$0" "$@"; }; `+line, drive.Binary(h.T))
}

// faultHuge makes a file of 64 GB that takes no room.
func faultHuge(name string) func(*drive.Home) {
	return func(h *drive.Home) { require.NoError(h.T, os.Truncate(h.Write(name, ""), 64<<30)) }
}

// faultVastImage is a small PNG that claims 50,000 pixels a side.
func faultVastImage(h *drive.Home) {
	var encoded bytes.Buffer
	require.NoError(h.T, png.Encode(&encoded, image.NewRGBA(image.Rect(0, 0, 1, 1))))
	data := encoded.Bytes()
	binary.BigEndian.PutUint32(data[16:], 50_000)
	binary.BigEndian.PutUint32(data[20:], 50_000)
	binary.BigEndian.PutUint32(data[29:], crc32.ChecksumIEEE(data[12:29]))
	h.Write("vast.png", string(data))
}

func TestFaultPastEachLimit(t *testing.T) {
	t.Parallel()
	const settings = "~/.config/workbench/config.toml"
	nested := func(open, end string, depth int) string {
		return strings.Repeat(open, depth) + strings.Repeat(end, depth)
	}
	file := func(name, content string) func(*drive.Home) { return func(h *drive.Home) { h.Write(name, content) } }
	pipe := func(name string) func(*drive.Home) {
		return func(h *drive.Home) { require.NoError(h.T, syscall.Mkfifo(h.Path(name), 0o600)) }
	}
	for name, c := range map[string]struct {
		prepare func(*drive.Home)
		line    string
		reply   scripted.Reply
		says    string
	}{
		"piped input":             {line: "yes | wb ask why", says: "16 MB"},
		"attachment":              {prepare: faultHuge("huge"), line: "wb run '.see @huge'", says: "the limit is 32 MB"},
		"attached device":         {line: "wb run '.see @/dev/zero'", says: "not a regular file"},
		"attached image":          {prepare: faultVastImage, line: "wb run '.see @vast.png'", says: "pixels"},
		"image that a cell shows": {prepare: faultVastImage, line: `wb run "display(type('I', (), {'_repr_png_': lambda _: open('vast.png', 'rb').read()})())" .see`, says: "50000×50000"},
		"image that a tool reads": {prepare: faultVastImage, reply: agentCall("read_file", "path", "vast.png"), says: "pixels"},
		"file to edit":            {prepare: faultHuge("huge"), reply: agentEdit("huge", "a", "b"), says: "the limit is 16 MB"},
		"file to read":            {prepare: faultHuge("huge"), reply: agentCall("read_file", "path", "huge"), says: "16 MB"},
		"pipe to read":            {prepare: pipe("pipe"), reply: agentCall("read_file", "path", "pipe"), says: "neither a plain file nor a folder"},
		"ignore file":             {prepare: faultHuge(".gitignore"), reply: agentCall("list_dir"), says: ".gitignore"},
		"git pointer":             {prepare: faultHuge(".git"), line: "wb run .hello", says: scripted.DefaultText},
		"notebook":                {prepare: faultHuge("huge.ipynb"), line: "wb run '/load huge.ipynb'", says: "limit of 256 MB"},
		"nested notebook":         {prepare: file("deep.ipynb", `{"cells":`+nested("[", "]", 1e6)+"}"), line: "wb run '/load deep.ipynb'", says: "depth"},
		"settings":                {prepare: faultHuge(settings), line: "wb run /status", says: "limit of 1 MB"},
		"nested settings":         {prepare: file(settings, "a = "+nested("[", "]", 4e5)), line: "wb run /status", says: "nested"},
		"instructions":            {prepare: faultHuge("AGENTS.md"), line: "wb run .hello", says: "limit"},
		"nested hooks":            {prepare: file("~/.config/workbench/hooks.yaml", "a: "+nested("[", "]", 4e5)), line: "wb run /hooks", says: "depth"},
		"model's command":         {reply: gateShell(strings.Repeat("ls;", 50_000)), says: "the limit is 120 KB"},
		"nested command":          {reply: gateShell("ls " + nested("$(", ")", 30_000)), line: "wb run .go", says: "nest"},
		"nested arguments":        {reply: scripted.Reply{Calls: []scripted.Call{{Name: "shell", Args: nested("[", "]", 1e5)}}}, says: "arguments"},
		"reply":                   {reply: scripted.Reply{Text: strings.Repeat(strings.Repeat("x", 1<<16)+" ", 300)}, says: "the limit is 16 MB"},
		"command's output":        {line: "(wb run '!yes | head -c 3000000' '/save all.md') >/dev/null; grep cut all.md", says: "cut"},
		"cell's output":           {line: `(wb run "for _ in range(5): print('x' * 1000000)" '/save all.md') >/dev/null; grep cut all.md`, says: "cut"},
		"hook's output":           {prepare: file(gateOwnHooks, gateHooks("UserPromptSubmit", "", "yes")), says: "1 MB"},
		"server's message":        {prepare: func(h *drive.Home) { h.Configure("chat", "mcp.wait = '1m'\n"+extendServer("zero", "cat /dev/zero")) }, line: "wb run .go /mcp", says: "32 MB"},
	} {
		t.Run(name, func(t *testing.T) {
			h := withPython(t)
			if c.prepare != nil {
				c.prepare(h)
			}
			if c.reply.Text != "" || c.reply.Calls != nil {
				h.Model.Script(c.reply)
			}
			cmd := faultCapped(h, cmp.Or(c.line, "wb run -y .go"))
			result := h.Finish(cmd)
			said := result.All()
			if len(h.Model.Requests()) > 0 {
				said += h.LastRequest()
			}
			assert.Contains(t, []int{0, 1}, result.Exit)
			assert.True(t, strings.Contains(said, c.says), "%.1500s", said)
			usage := cmd.ProcessState.SysUsage().(*syscall.Rusage)
			t.Logf("%s: %v of CPU, %d MB", name, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime(), usage.Maxrss>>10)
		})
	}
}

func TestFaultPastTheScreensLimits(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	s := h.Spawn(faultCapped(h, "wb -p --set providers.local.context_window=9000000"), 100, 30)
	s.WaitFor("─")
	s.Type("kept")
	s.Paste(strings.Repeat("x", faultCount(17, 600)<<20))
	s.WaitFor("over the limit of 16 MB", "kept")
	for i, opening := range []string{">", "- ", "[", "*a _", "[a](", "`a``", "<a "} {
		end := fmt.Sprint("the end of ", i)
		h.Model.Script(scripted.Reply{Text: strings.Repeat(opening, faultCount(10_000, 100_000)) + "\n\n" + end})
		s.Submit("go")
		s.WaitFor(end)
	}
}
