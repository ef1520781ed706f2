package scenarios

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/transcript"
	"workbench/transcript/store"
)

func TestFaultTheWorkingDirectoryIsDeleted(t *testing.T) {
	for name, first := range map[string][]string{"before any process": {".hello"}, "under them": {"1", "!true"}} {
		t.Run(name, func(t *testing.T) {
			h := withPython(t)
			s := h.Start("-y")
			run(s, 0, first...)
			require.NoError(t, os.Remove(h.Project))
			h.Model.Script(gateShell("echo ran"), agentDone)
			run(s, len(first), ".try")
			assert.Contains(t, agentResults(h)[0], h.Project+" is gone")
			run(s, len(first)+1, "!touch misplaced")
			s.WaitFor(map[int]string{1: "so the shell has started in", 2: "No such file"}[len(first)])
			assert.False(t, h.Exists("~/misplaced"))
			s.Key("ctrl-U", "alt-c") // a new shell gives the command back, in shell mode
			run(s, len(first)+2, "!cd ~")
			h.Model.Script(gateShell("pwd"), agentDone)
			run(s, len(first)+3, "print('cell', 6 * 7)", ".again")
			s.WaitFor("cell 42")
			assert.Contains(t, agentResults(h)[1], h.Dir)
			assert.Equal(t, len(first)+5, faultSaved(h).Exchanges())
		})
	}
	h := drive.New(t)
	result := h.Finish(h.Command("sh", "-c", `rmdir "$PWD" && exec "$0" run 1`, drive.Binary(t)))
	assert.Equal(t, 1, result.Exit)
	assert.Contains(t, result.Stderr, "the working directory is gone")
}

func TestFaultTheSessionFileIsDeletedOrReplaced(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(path string) error{
		"deleted": func(path string) error { return os.RemoveAll(filepath.Dir(path)) },
		"replaced, as by a program that syncs": func(path string) error {
			data, err := os.ReadFile(path)
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(path+".new", data, 0o600))
			return os.Rename(path+".new", path)
		},
	} {
		h := drive.New(t)
		s := h.Start("-p")
		run(s, 0, "before")
		path := h.Sessions()[0]
		require.NoError(t, change(path))
		run(s, 1, "after")
		s.Key("ctrl-D")
		require.Zero(t, s.Exit())
		assert.Contains(t, faultPrompts(t, h), "beforeafter", name)
	}
}

// faultPrompts are the prompts of each session, joined.
func faultPrompts(t *testing.T, h *drive.Home) (prompts []string) {
	for _, path := range h.Sessions() {
		session, err := store.Read(path)
		require.NoError(t, err)
		require.Zero(t, session.Damaged)
		prompts = append(prompts, faultText(session.Log.Snapshot().Blocks, transcript.Prompt))
	}
	return prompts
}

func TestFaultASessionOfANewerFormat(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	require.Zero(t, h.Run("run", ".hello").Exit)
	name := "~" + strings.TrimPrefix(h.Sessions()[0], h.Dir)
	newer := strings.Replace(h.Read(name), `"version":1`, `"version":2`, 1)
	h.Write(name, newer)
	id := strings.TrimSuffix(filepath.Base(name), ".jsonl")
	for _, args := range [][]string{{"run", "-c", ".more"}, {"run", "/resume " + id}, {"run", "/extract " + id}} {
		result := h.Run(args...)
		assert.Equal(t, 1, result.Exit, args)
		assert.Contains(t, result.Stderr, "upgrade workbench", args)
	}
	assert.Zero(t, h.Run("sessions").Exit)
	assert.Zero(t, h.Run("run", "/search hello", ".a new one").Exit)
	assert.Equal(t, newer, h.Read(name))
}

func TestFaultTwoInstancesInOneDirectory(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	first := h.Start("-p", "--set=detach.enabled=false")
	run(first, 0, "both")
	second := h.Start("-p", "-c")
	second.WaitFor("this is a fork")
	want := []string{"both", "both"}
	rounds := faultCount(5, 100)
	for round := range rounds {
		for i, s := range []*drive.Screen{first, second} {
			text := fmt.Sprintf("says %d.%d", i, round)
			s.Submit("/memory add " + text + ";")
			s.Submit(text)
			want[i] += text
		}
		first.WaitDone(round + 2)
		second.WaitDone(round + 2)
	}
	first.Kill()
	second.Kill()
	assert.ElementsMatch(t, want, faultPrompts(t, h))
	assert.Equal(t, 2*rounds, strings.Count(h.Run("run", "/memory").Stdout, "says "))
}

func TestFaultASessionOfFormat1Resumes(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	fixture, err := os.ReadFile("../../../transcript/store/testdata/version1.jsonl")
	require.NoError(t, err)
	h.Write("~/.local/share/workbench/sessions/rain/version1.jsonl", string(fixture))
	s := h.StartSized(100, 80, "-p", "-r", "version1")
	s.WaitFor("Rain in Oslo", "for my eyes", "Use rain_mm.", "compiling")
	run(s, 6, "go on")
	for _, sent := range []string{"data:image/png", "Ada listed her files.", "It is named rain_mm.", "Use rain_mm."} {
		assert.True(t, strings.Contains(h.LastRequest(), sent), sent)
	}
	assert.NotRegexp(t, "Oslo|for my eyes|units are mm|another way|Looking", h.LastRequest())
}
