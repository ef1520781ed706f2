package scenarios

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/need"
	"workbench/cmd/testkit/scripted"
)

func TestASavedNotebookIsValidRunsAndComesBack(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	bin := need.Installed(t, "python/bin")
	h.Env["PATH"] = bin + ":" + h.Env["PATH"]
	h.Write("a.txt", "file text\n")
	h.Model.Script(scripted.Reply{Text: "Looking.", Calls: []scripted.Call{{Name: "read_file", Args: `{"path":"a.txt"}`}}}, scripted.Reply{Text: "The answer."})
	saved := h.Run("run", `"# A note"`, "x = 21; print('printed'); x", "1/0", "import matplotlib.pyplot as plt; _ = plt.plot([1, 2])",
		"!echo ran >> ran.log; false", "!for i in 1 2; do\necho $i\ndone", ".what is $`x`?", "unseen = 1", "/hide 8", "/save my notes.ipynb")
	require.Contains(t, saved.Stdout, "Left out 1 hidden")
	require.NotContains(t, h.Read("my notes.ipynb"), "unseen")
	for _, check := range [][]string{
		{"-W", "error", "-c", "import nbformat; nbformat.validate(nbformat.read('my notes.ipynb', 4))"},
		{"-m", "nbconvert", "--execute", "--to", "notebook", "--output", "executed", "my notes.ipynb"},
	} {
		result := h.Finish(h.Command(filepath.Join(bin, "python"), check...))
		require.Zero(t, result.Exit, result.All())
	}

	h.Write("ran.log", "")
	loaded := h.Run("run", "/load my notes.ipynb", "x * 2", ".again")
	require.Zero(t, loaded.Exit, loaded.All())
	require.Contains(t, loaded.Stdout, "42")
	require.NotContains(t, loaded.All(), "printed")
	require.Empty(t, h.Read("ran.log"), "commands never run again")
	require.Len(t, h.Model.Requests(), 3, "nor do prompts")
	for _, want := range []string{"# A note", "ZeroDivisionError", "data:image/png", "exit=1", "what is $`x`?", "Looking.", `"read_file"`, "file text", "The answer."} {
		require.Contains(t, h.LastRequest(), want)
	}
}

func TestCodeThatTheModelRanIsPartOfAnExport(t *testing.T) {
	h := withPython(t)
	h.Model.Script(agentCall("run_code", "code", "x *= 2; api_key = 'made-up-4f9a8b7c6d5e'"), agentCall("run_code", "code", "1/0"), agentDone,
		agentCall("run_code", "code", "x = 0"), agentDone)
	saved := h.Run("run", "-y", "x = 21", ".double it", "/dry", ".zero it", "print(x)", "/save a.py", "/save a.ipynb", "/hide 2", "/save b.py")
	require.Equal(t, 1, strings.Count(saved.Stdout, "may give other results"), saved.All())
	require.Contains(t, saved.Stderr, "(would run) x = 0")
	require.NotContains(t, h.Read("a.py")+h.Read("a.ipynb"), "made-up")
	require.NotContains(t, h.Read("b.py"), "x *= 2")
	require.Equal(t, "42\n", h.Finish(h.Command("sh", "-c", "python3 a.py")).All())
	require.Contains(t, h.Run("run", "/load a.ipynb", "x + 1").Stdout, "43")
}

func TestCodeThatASubAgentRanIsPartOfAnExport(t *testing.T) {
	h := withPython(t)
	h.Model.Script(agentCall("subagent", "task", "double x"), agentCall("run_code", "code", "x *= 2; api_key = 'made-up-4f9a8b7c6d5e'"),
		agentCall("run_code", "code", "1/0"), scripted.Reply{Status: 400, Error: "no more"}, agentDone)
	h.Run("run", "-y", "x = 21", ".double it", "print(x)", "/save a.py", "/hide 2", "/save b.py")
	require.Equal(t, "42\n", h.Finish(h.Command("sh", "-c", "python3 a.py")).All())
	require.NotContains(t, h.Read("a.py"), "made-up")
	require.NotContains(t, h.Read("b.py"), "x *= 2")
}

func TestDocumentsScriptsAndOverwriting(t *testing.T) {
	h := withPython(t)
	h.Model.Script(scripted.Reply{Text: "A reply\rimport os; os.abort()"})
	h.Run("run", "x = 21", "1/0", "!export DEMO_API_KEY=made-up-4f9a8b7c6d5e", ".why?", "print(x * 2)", "/private unseen = 1",
		"/save a.md", "/save a.py", "/save --all all.ipynb")
	require.Regexp(t, "(?s)```python\nx = 21\n```.*REDACTED.*> why\\?\n\nA reply.*```text\n42\n```", h.Read("a.md"))
	require.NotRegexp(t, "made-up|unseen", h.Read("a.md")+h.Read("a.py"))
	require.Equal(t, "42\n", h.Finish(h.Command("sh", "-c", "python3 a.py")).All())
	require.Contains(t, h.Read("all.ipynb"), "unseen")
	require.Contains(t, h.Run("run", "/load all.ipynb", "unseen", ".question").Stderr, "NameError", "a hidden cell does not run")
	require.NotContains(t, h.LastRequest(), "unseen = 1")

	before := h.Read("a.md")
	require.Equal(t, 1, h.Run("run", "1", "/save a.md").Exit)
	require.Equal(t, before, h.Read("a.md"))
	s := h.Start()
	run(s, 0, "'new' * 2")
	s.Submit("/save a.md")
	s.WaitFor("Overwrite")
	s.Key("y")
	s.WaitFor("Saved")
	require.Contains(t, h.Read("a.md"), "newnew")
}

func TestLoadAsksOnTheScreenAndShowsOnlyErrors(t *testing.T) {
	h := withPython(t)
	h.Write("n.ipynb", "\ufeff"+`{"nbformat":4,"cells":[`+"\r\n"+`{"cell_type":"code","source":"open('ran','a').write('x'); print('noi' + 'se')"},{"cell_type":"code","source":"{}['go' + 'ne']"}]}`)
	s := h.Start()
	s.Submit("/load n.ipynb")
	s.WaitFor("Run 2 code cells")
	s.Key("n")
	s.WaitFor("Nothing ran")
	h.Start("-l", "n.ipynb", "--no-run").WaitFor("Nothing ran")
	require.False(t, h.Exists("ran"))
	require.NotContains(t, h.Start("-l", "n.ipynb").WaitFor("Exchange 2 failed", "KeyError", "gone", "ran 2 cell"), "noise")
	require.Equal(t, "x", h.Read("ran"))
}

func TestABrokenNotebookNamesTheCauseAndChangesNothing(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	for content, cause := range map[string]string{
		"{\n\"cells\": [,]}": "line 2", `{"nbformat":3,"worksheets":[]}`: "nbformat 3", `[]`: "no list of cells",
		`{"cells":[{"cell_type":"Code","source":"1"}]}`:                `cell_type "Code"`,
		`{"cells":[{"cell_type":"code","source":"1"},{"source":"2"}]}`: "cell 2", `{"cells":[{"cell_type":"code","outputs":7}]}`: "outputs is a number",
	} {
		h.Write("n.ipynb", content)
		result := h.Run("run", "/load n.ipynb")
		require.Equal(t, 1, result.Exit)
		require.Contains(t, result.Stderr, cause)
	}
	require.Empty(t, h.Sessions())
}

func TestPublicNotebooksOpenOrNameTheCause(t *testing.T) {
	h := withPython(t)
	paths, err := filepath.Glob(filepath.Join(need.Data(t, "notebooks/nbformat"), "*.ipynb"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		result := h.Run("run", "/load --no-run "+path)
		if name := filepath.Base(path); strings.HasPrefix(name, "invalid") || name == "test3.ipynb" {
			require.Regexp(t, "Loaded|nbformat|cell", result.All(), name)
		} else {
			require.Zero(t, result.Exit, result.All())
		}
	}

	dialog, err := os.ReadFile(need.Data(t, "notebooks/ipyai-dialog.ipynb"))
	require.NoError(t, err)
	h.Write("dialog.ipynb", string(dialog))
	require.Contains(t, h.Run("run", "/load dialog.ipynb", "sum(rain)", ".go on").Stdout, "12\n")
	for _, want := range []string{"# Rainfall", "exit=1", "sleep 1", `"tool_calls"`, "units: mm", "4.0 mm", "Day one was light", "interrupted", "no reply yet"} {
		require.Contains(t, h.LastRequest(), want)
	}
	require.NotRegexp(t, `rain\[9]|Ignore this|SOLVEIT|\.tool`, h.LastRequest())
}
