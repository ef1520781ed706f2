package scenarios

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/need"
	"workbench/cmd/testkit/scripted"
)

func TestWheelInstallsTheProgramAndThePackage(t *testing.T) {
	h := withPython(t)
	uv, python := need.Installed(t, "uv/bin/uv"), need.Installed(t, "python39/bin/python3")
	builder := exec.Command("go", "run", "./cmd/wheel", "-out", h.Path("~/dist"), drive.Binary(t))
	builder.Dir = "../../.."
	printed, err := builder.Output()
	require.NoError(t, err)
	wheel := strings.TrimSpace(string(printed))
	succeed := func(program string, args ...string) string {
		result := h.Finish(h.Command(program, args...))
		require.Zero(t, result.Exit, result.All())
		return result.Stdout
	}

	succeed(uv, "tool", "install", "--offline", "--python", python, wheel)
	assert.Equal(t, "42\n", succeed(h.Path("~/.local/bin/workbench"), "run", "6 * 7"))

	s := h.Start()
	run(s, 0, "mine = 7")
	double := scripted.Reply{Calls: []scripted.Call{{Name: "run_code", Args: `{"code": "n *= 2; n"}`}}}
	h.Model.Script(double, scripted.Reply{Text: "Refused."}, double, scripted.Reply{Text: "Doubled."})
	job, err := filepath.Abs("testdata/wheel_job.py")
	require.NoError(t, err)
	assert.Contains(t, succeed(h.Path("~/.local/share/uv/tools/workbench/bin/python"), job, h.Hosts()[0].Session), "no live session")
	s.WaitFor("theirs = mine + 1")
}

func TestServeJSONAnswersBadMessagesAndGoesOn(t *testing.T) {
	h := withPython(t)
	peer := lendStart(t, h.Command(drive.Binary(t), "serve", "json"))
	assert.Equal(t, "ready", peer.read().Get("method").Str)
	for line, want := range map[string]string{
		`{"id": `: "[null,-32700]",
		`7`:       "[null,-32600]",
		`{"jsonrpc": "2.0", "id": 1, "method": "walk"}`:                                                    "[1,-32601]",
		`{"jsonrpc": "2.0", "id": 1, "method": "run", "params": {"input": 5}}`:                             "[1,-32602]",
		`{"jsonrpc": "2.0", "id": 1, "method": "run", "params": {"input": "` + strings.Repeat("x", 33<<20): "[1,-32600]",
	} {
		assert.Equal(t, want, peer.send(line).read().Get("[id,error.code]").Raw)
	}
	peer.send(`{"jsonrpc": "2.0", "id": "a", "method": "run", "params": {"input": "/name fine"}}`)
	var last gjson.Result
	for !last.Get("id").Exists() {
		last = peer.read()
	}
	assert.Equal(t, `["a",true]`, last.Get("[id,result.ok]").Raw)
}
