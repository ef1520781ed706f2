package scenarios

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/need"
	"workbench/cmd/testkit/scripted"
	"workbench/kernel/sys/sandbox"
)

func agentCode(code string) scripted.Reply { return agentCall("run_code", "code", code) }

func withPandas(t *testing.T) *drive.Home {
	h := drive.New(t)
	h.Env["PATH"] = need.Installed(t, "python/bin") + ":" + h.Env["PATH"]
	return h
}

func TestUndoBringsBackRowsThatTheModelDroppedInPlace(t *testing.T) {
	t.Parallel()
	h := withPandas(t)
	h.Model.Script(agentCode("df.dropna(inplace=True); model = 1; del tmp; db.execute('select 1')"), agentDone)
	s := h.Start()
	s.Submit("import pandas as pd, sqlite3; db = sqlite3.connect(':memory:'); tmp = 0; df = pd.DataFrame({'a': [1, None] * 1000}); 6 * 7")
	s.WaitFor("42")
	s.Submit(".clean it")
	s.WaitFor("Allow run_code?", "/undo cannot restore them", "db  it is a connection")
	s.Key("y")
	s.WaitFor("All done.", "− tmp · df 2,000×1 → 1,000×1 · + model")
	require.Contains(t, h.LastRequest(), "df 2,000×1 → 1,000×1")
	s.Submit("/undo")
	s.WaitFor("Undid the variable changes of exchange 2", "1,000×1 → 2,000×1", "may have changed")
	s.Submit("f'{len(df)} rows, {tmp}'")
	s.WaitFor("2000 rows, 0")
	s.Submit("/redo")
	s.WaitFor("Redid")
	s.Key("F3", "tab", "tab")
	s.WaitFor("enter diff", "│ + model", "cannot undo")
}

func TestUndoTakesFilesAndVariablesTogether(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write("f", "1")
	h.Model.Script(agentEdit("f", "1", "2"), agentDone, agentCode("a.append(2)"), agentDone, agentEdit("f", "2", "3"), agentCode("a.append(3); 1/0"), agentDone)
	inputs := []string{"-y", "run", "a = [1]", ".one", ".two", ".three"}
	for _, command := range []string{"/undo", "/undo", "/undo", "/redo", "/redo", "/redo", "/undo a", "/redo", "/rewind 3 files"} {
		inputs = append(inputs, command, "print('is', open('f').read(), len(a))")
	}
	result := h.Run(inputs...)
	require.Zero(t, result.Exit, result.All())
	var states []string
	for line := range strings.Lines(result.Stdout) {
		if state, found := strings.CutPrefix(strings.TrimSpace(line), "is "); found {
			states = append(states, state)
		}
	}
	require.Equal(t, []string{"2 2", "2 1", "1 1", "2 1", "2 2", "3 3", "3 2", "3 3", "2 1"}, states)
}

func TestUndoLeavesAVariableThatTheUserHasChanged(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Model.Script(agentCode("a.append(2); b = 2"), agentDone, agentCode("a.append(2); b = 2"), agentDone)
	refused := h.Run("-y", "run", "a, b = [1], 1", ".work", "a.append(3)", "/undo")
	require.Equal(t, 1, refused.Exit)
	require.Regexp(t, `variable a +left alone +it has been changed since`, refused.All())
	require.Contains(t, h.Run("-y", "run", "a, b = [1], 1", ".work", "a.append(3)", "/undo all", "a, b").Stdout, "([1, 2, 3], 1)")
}

func TestUndoPassesOverTheVariablesOfAKernelThatHasEnded(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write("f", "1")
	h.Model.Script(agentEdit("f", "1", "2"), agentDone, agentCode("a = 1"), agentDone, agentCode("b = 1"), agentDone)
	result := h.Run("-y", "run", ".one", ".two", "/kernel restart", "/undo", ".three")
	require.Regexp(t, `variable a +cannot be restored +its kernel has ended`, result.All())
	require.Equal(t, "1", h.Read("f"))
	require.Contains(t, h.Run("run", "-c", "/undo").All(), "went with their kernel")
}

func TestTheModelIsNotToldOfPrivateVariablesThatItChanged(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Model.Script(agentCode("rows.append(2)"), agentDone, agentDone)
	result := h.Run("-y", "run", "rows = [1]", "/private payroll = globals()['ro' + 'ws']", ".work", "/undo", ".and now?")
	require.Contains(t, result.All(), "rows 1 → 2 · payroll 1 → 2")
	require.Contains(t, h.LastRequest(), "rows 1 → 2")
	require.Contains(t, h.LastRequest(), "rows 2 → 1")
	require.NotContains(t, h.LastRequest(), "payroll")
}

func TestIsolatedCodeOnlyReadsTheWorkspace(t *testing.T) {
	t.Parallel()
	if !sandbox.Seals() {
		t.Skip(sandbox.Status())
	}
	h := withPandas(t)
	h.Write("data.csv", "a\n20\n22\n")
	h.Write(".env", "A=1")
	outside := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(outside, "notes"), nil, 0o600))
	server, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer server.Close()
	refused := []string{
		"open('new', 'w')", "open('data.csv', 'a')", "os.remove('data.csv')", "os.chmod('data.csv', 0)", "os.utime('data.csv')", "open('.env')",
		fmt.Sprintf("open('%s/notes')", outside), fmt.Sprintf("os.listdir('%s')", outside), "os.kill(os.getppid(), 0)",
		fmt.Sprintf("socket.create_connection(('127.0.0.1', %d))", server.Addr().(*net.TCPAddr).Port),
		"socket.socket(type=socket.SOCK_DGRAM)", "socket.socket(socket.AF_UNIX)",
	}
	attempts := "import os, socket\n"
	for _, attempt := range refused {
		attempts += fmt.Sprintf("try: %s; print('allowed:', %[1]q)\nexcept PermissionError: print('refused')\n", attempt)
	}
	isolated := func(code string) scripted.Reply { return agentCall("run_code", "code", code, "isolated", true) }
	h.Model.Script(isolated("import pandas; int(pandas.read_csv('data.csv').a.sum())"), isolated("mine"), isolated(attempts), agentDone)
	result := h.Run("run", "mine = 1", ".look")
	require.Zero(t, result.Exit, result.All())
	results := agentResults(h)
	assert.Regexp(t, `^42\b`, results[0])
	assert.Contains(t, results[1], "NameError")
	assert.Equal(t, len(refused), strings.Count(results[2], "refused"), results[2])
}
