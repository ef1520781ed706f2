package scenarios

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/need"
)

func TestACellIsEditedAndWhatWentStaleRunsAgain(t *testing.T) {
	h := withPython(t)
	s := h.Start()
	run(s, 0, "rate = 2", "price = rate * 10", "other = 7", "print('total', price + 1)")
	s.WaitFor("total 21")
	s.Key("ctrl-T", "g")
	s.WaitFor("1 of 4")
	s.Key("r")
	s.WaitFor("Edit #1 and run it again")
	s.Type("0")
	s.Key("enter")
	shown := s.WaitFor("rerun of #1 · #5", "superseded · #1", "stale · #2", "stale · #4", "rate = 20", "total 21")
	require.NotContains(t, shown, "stale · #3")
	s.Key("q")
	s.WaitGone("browser ·")
	s.Submit("/rerun stale")
	s.WaitFor("Run 2 cells again?")
	s.Key("y")
	s.WaitFor("total 201", "rerun of #4 · #7")
	s.WaitGone("stale · #")
}

func TestTheModelIsToldOfStaleCellsAndOfNothingPrivate(t *testing.T) {
	h := withPython(t)
	h.Model.Script(agentDone, agentDone, agentDone)
	told := h.Run("run", "x = 1", "y = x + 1", "/private covert = x + 2", ".one", "/private x = 5", ".two", "/rerun stale", ".three")
	require.Zero(t, told.Exit, told.All())
	request := h.LastRequest()
	require.Regexp(t, `(?s)one.*stale cells[^\]]*: code-\d+\].*two.*stale cells[^\]]*: none\].*three`, request)
	require.Equal(t, 2, strings.Count(request, "stale cells"), "the first prompt stays as it was sent")
	require.NotContains(t, request, "covert")
}

func TestWhatCellsDependOnSurvivesAResume(t *testing.T) {
	h := withPython(t)
	h.Run("run", "a = 1", "b = a + 1", "unrelated = 0", "print('b is', b)", "a = 10")
	resumed := h.Run("-c", "run", "/save b.py --for 4", "/rerun", "/rerun stale", "/rerun stale", "/rerun 3 7")
	require.Zero(t, resumed.Exit, resumed.All())
	require.Equal(t, 2, strings.Count(resumed.Stdout, "b is 11"), resumed.All())
	require.Contains(t, resumed.Stdout, "No cell is stale.")
	require.Equal(t, "b is 2\n", h.Finish(h.Command("sh", "-c", "python3 b.py")).All())
	require.NotContains(t, h.Read("b.py"), "unrelated")
}

func TestSaveTakesAPartOfTheSession(t *testing.T) {
	h := withPython(t)
	h.Write("given.txt", "5")
	h.Model.Script(agentCall("run_code", "code", "y = x * 2; print('model says', y)"), agentCall("run_code", "code", "[][0]"), agentDone)
	saved := h.Run("run", "-y", `"a note"`, "x = int(open('given.txt').read())\n1/0", ".double it", "print('y is', y)",
		"/save some of.md 1 3-4", "/save results.md --results", "/save for.py --for last", "/save no.md 9", "/save no.md --for", "/save no.md --for 1")
	require.NotContains(t, h.Read("some of.md"), "given.txt")
	require.Contains(t, h.Read("some of.md"), "double it")
	require.Regexp(t, `(?s)a note.*y = x \* 2.*model says 10.*y is 10`, h.Read("results.md"))
	require.NotRegexp(t, `double it|All done|Error`, h.Read("results.md"))
	require.Equal(t, "model says 10\ny is 10\n", h.Finish(h.Command("sh", "-c", "python3 for.py")).All())
	for _, want := range []string{"It builds on #2", "It reads given.txt", "no exchange 9", "--for takes the number", "ran no code"} {
		require.Contains(t, saved.All(), want)
	}
	require.False(t, h.Exists("no.md"))
}

func TestAnExportDoesNotRepeatWhatWasUndone(t *testing.T) {
	h := withPython(t)
	h.Model.Script(agentCall("run_code", "code", "import math; rows.pop()"), agentDone)
	h.Run("run", "-y", "rows = [1, 2, 3]", ".drop one", "/undo", "print(rows)", "/save all.py", "print(math.prod(rows))", "/save for.py --for last")
	require.Equal(t, "[1, 2, 3]\n", h.Finish(h.Command("sh", "-c", "python3 all.py")).All())
	require.Equal(t, "6\n", h.Finish(h.Command("sh", "-c", "python3 for.py")).All())
}

func TestAnExportMakesTheFilesThatCommandsMadeAndFollowsTheFolder(t *testing.T) {
	h := withPython(t)
	h.Write("data/keep", "")
	const key = "ghp_Zx9Qw8Er7Ty6Ui5Op4As3Df2Gh1Jk0LzXcVb"
	saved := h.Run("run", "!cd data", `!echo "5" > raw.txt # `+key, "!sort raw.txt > n.txt", "!wc n.txt", "!echo 6 >> n.txt", "!echo 0 > other.txt",
		"print(open('n.txt').read().split())", "!cd ..", "/save a.py --for 7")
	require.Zero(t, saved.Exit, saved.All())
	require.NotRegexp(t, "wc|other|"+key, h.Read("a.py"))
	for _, script := range []string{"python3 a.py", "rm data/*.txt; python3 a.py"} {
		require.Equal(t, "['5', '6']\n", h.Finish(h.Command("sh", "-c", script)).All(), h.Read("a.py"))
	}
	changed := h.Run("run", "/private !echo covert > p.txt", "len(open('p.txt').read())", "!echo more >> p.txt", "/save b.py --for 2")
	require.Contains(t, changed.Stdout, "after changes to p.txt")
	require.NotRegexp(t, "covert|more", h.Read("b.py"))
}

func TestAnExportLeavesOutAPrivateCellThatItNeeds(t *testing.T) {
	h := withPython(t)
	saved := h.Run("run", "/private x = 1234", "print(x > 0)", "/save a.py --for 2")
	require.Contains(t, saved.Stdout, "It needs #1")
	require.NotContains(t, h.Read("a.py"), "1234")
}

func TestAMessySessionBecomesANotebookThatDrawsTheSamePlot(t *testing.T) {
	t.Parallel()
	for _, kernel := range []string{"builtin", "python3"} {
		t.Run(kernel, func(t *testing.T) {
			t.Parallel()
			h := drive.New(t)
			bin := need.Installed(t, "python/bin")
			h.Env["PATH"] = bin + ":" + h.Env["PATH"]
			h.Model.Script(agentCall("run_code", "code", "import pandas as pd; df.dropna(inplace=True)"), agentDone)
			needed := []string{
				"import pandas as pd, matplotlib.pyplot as plt",
				"pd.DataFrame({'day': range(6), 'sales': [3, None, 4, None, 9, 7]}).to_csv('sales.csv', index=False)",
				"df = pd.read_csv('sales.csv')",
				"def smooth(s):\n    return s.fillna(0).rolling(window).mean()",
				"window = 2",
				"df['trend'] = smooth(df.sales)",
				"fig, ax = plt.subplots()\nax.plot(df.day, df.trend)\nplt.close()",
				"ax.set_title('Trend');",
				"fig",
			}
			explored := h.Run("--kernel", kernel, "run", "-y",
				needed[0], needed[1], needed[2], "df.describe()", "window = 5", needed[3], "smooth(df.slaes)", "df.plot(x='day');", needed[4],
				".drop the gaps", "len(df)", "/undo", needed[5], "top = df.nlargest(2, 'sales')", needed[6], needed[7], needed[8], "/save plot.ipynb --for last")
			cells, shown := notebookCells(t, h, "plot.ipynb")
			require.Equal(t, needed, cells, explored.All())
			require.Len(t, shown, 1)

			h.Write("sales.csv", "")
			executed := h.Finish(h.Command(filepath.Join(bin, "jupyter"), "nbconvert", "--execute", "--to", "notebook", "--output", "again", "plot.ipynb"))
			require.Zero(t, executed.Exit, executed.All())
			_, drawn := notebookCells(t, h, "again.ipynb")
			require.Equal(t, shown, drawn)
		})
	}
}
