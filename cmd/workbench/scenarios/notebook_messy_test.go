package scenarios

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/need"
)

// A messy cell's template has slots. <n> is a name of some kind that exists, and <n=> any name of that
// kind, which then exists. The kinds are numbers, lists, dicts, functions, objects, generators, tables,
// arrays and paths. <k> is a constant. A slot with a digit is the same wherever it stands in the cell.
var messyCells = []string{
	// Definitions and redefinitions.
	"<n=> = <k>", "<n=> = <n> * 3 + <k>", "<n=> = <n> + 2 * <n>", "<n> += <k>", "<l=> = [<k>, <n>]", "<d=> = {'a': <k>, 'b': [<k>]}",
	"<n=> = sum(<l>) + <k>", "<l=> = [v + <n> for v in <l>]", "<n=>, <n=> = <k>, <k>", "if <n> % 2:\n    <n> = <k>",
	"for i in range(3):\n    <n> += i + <k>", "<n=> = <d>['a'] + sum(<d>['b'])",
	// Changes in place, also through aliases and containers.
	"<l>.append(<k>)", "<l>[0] += <n>", "<l>.reverse()", "<d>['a'] += <k>", "<d>['b'].append(<n>)", "<l=> = <l>", "<l=> = <d>['b']",
	"<d=> = {'a': <k>, 'b': <l>}", "<l=> = list(<l>)",
	// Functions and classes over globals.
	"def <f=>(v):\n    return v + <n> * <k>", "<f=> = lambda v: v + sum(<l>)", "def <f=>(v):\n    <l>.append(v)\n    return v + <k>",
	"def <f=>(v):\n    global <n1>\n    <n1> += v\n    return <n1>", "def <f=>(v, base=<n>):\n    return v + base", "<n=> = <f>(<k>)", "<f>(<k>)",
	"class Box:\n    def __init__(self):\n        self.v = <k>\n    def total(self):\n        return self.v + <n>\n<o=> = Box()",
	"<o>.v += <k>", "<n=> = <o>.total()", "<g=> = (v + <n> for v in range(<k>, 10**6))", "<n=> = next(<g>)",
	"import random\nrandom.seed(<k>)\n<r=> = random.randrange", "<n=> = <r>(10**6)",
	// Files.
	"with open('<p=>', 'w') as out:\n    out.write(f'{<n>} ')", "with open('<p>', 'a') as out:\n    out.write('<k> ')",
	"with open('<p>') as source:\n    <l=> = [int(v) for v in source.read().split()]", "import shutil\nshutil.copy('<p>', 'copy.txt')\n<n=> = sum(map(int, open('copy.txt').read().split()))",
	"from pathlib import Path\n<n=> = sum(map(int, Path('<p>').read_text().split()))",
	// Failures, some after a part has been done.
	"<n> = missing + 1", "<l>.append(<k>)\n1 / 0\n<n> = 0", "<n> = <k>\nraise ValueError", "<n> = (", "<d>['absent']",
	// Looks.
	"print(<l>)", "len(<l>) + <n>", "<d>", "sorted(<l>)",
}

var messyTableCells = []string{
	"import pandas as pd\n<t=> = pd.DataFrame({'a': [<k>, None, <k>, <n>], 'b': [1, 2, 3, <k>]})", "<t>.dropna(inplace=True)", "<t>['b'] += <k>",
	"<t=> = <t>.assign(b=lambda t: t.b * <n>)", "<t>.describe()", "<n=> = int(<t>.b.sum())", "<t=> = <t>", "<t>.loc[0, 'b'] = <k>",
	"<t>.to_parquet('<q=>')", "import polars as pl\n<n=> = int(pl.read_parquet('<q>')['b'].sum())",
	"import numpy as np\n<a=> = np.arange(6) + <k>", "<a=> = <a>[:]", "<a>[1] += <k>", "<n=> = int(<a>.sum())",
}

var messySlot = regexp.MustCompile(`<(\w)(=|\d)?>`)

// messySession returns its cells, and the number of the one that prints the result.
func messySession(seed uint64, templates []string) (cells []string, result int) {
	random := rand.New(rand.NewPCG(seed, 21))
	defined := map[string][]string{}
	fill := func(template string) (cell string, possible bool) {
		made, fixed := map[string][]string{}, map[string]string{}
		possible = true
		cell = messySlot.ReplaceAllStringFunc(template, func(slot string) string {
			kind := slot[1:2]
			switch {
			case kind == "k":
				return strconv.Itoa(1 + random.IntN(999))
			case slot[2] == '=':
				made[kind] = append(made[kind], kind+strconv.Itoa(random.IntN(3))+map[string]string{"p": ".txt", "q": ".parquet"}[kind])
				return made[kind][len(made[kind])-1]
			case len(defined[kind]) == 0:
				possible = false
				return ""
			case fixed[slot] == "" || slot[2] == '>':
				fixed[slot] = defined[kind][random.IntN(len(defined[kind]))]
			}
			return fixed[slot]
		})
		for kind, names := range made {
			if possible {
				defined[kind] = append(defined[kind], names...)
			}
		}
		return cell, possible
	}
	add := func(count int, templates ...string) {
		for count += len(cells); len(cells) < count; {
			if cell, possible := fill(templates[random.IntN(len(templates))]); possible {
				cells = append(cells, cell)
			}
		}
	}
	add(1, "<n=> = <k>")
	add(1, "<l=> = [<k>]")
	add(25+random.IntN(25), templates...)
	add(1, "print('result', <n>, <l>)", "print('result', <f>(1), <n>)", "print('result', <d>, <n>)", "print('result', <t>.b.tolist(), <n>)")
	result = len(cells)
	add(5, templates...)
	return cells, result
}

// notebookCells returns the sources of a saved notebook, and each cell's pictures.
func notebookCells(t *testing.T, h *drive.Home, name string) (sources []string, pictures []string) {
	var saved struct {
		Cells []struct {
			Source  any
			Outputs []struct{ Data map[string]any }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(h.Read(name)), &saved))
	joined := func(text any) (whole string) {
		lines, isList := text.([]any)
		if !isList {
			lines = []any{text}
		}
		return fmt.Sprint(lines...)
	}
	for _, cell := range saved.Cells {
		sources = append(sources, joined(cell.Source))
		for _, output := range cell.Outputs {
			if picture := output.Data["image/png"]; picture != nil {
				pictures = append(pictures, strings.TrimSpace(joined(picture)))
			}
		}
	}
	return sources, pictures
}

func TestAnExportForAResultGivesItAgainWithFewCells(t *testing.T) {
	t.Parallel()
	sessions := 8
	if faultLong() {
		sessions = 200
	}
	oracle, err := filepath.Abs("testdata/fewest_cells.py")
	require.NoError(t, err)
	var mu sync.Mutex
	var ran, kept, needed int
	var ratios []float64
	t.Cleanup(func() {
		if len(ratios) < sessions {
			return // some failed, were skipped or were not asked for
		}
		slices.Sort(ratios)
		within := len(slices.DeleteFunc(slices.Clone(ratios), func(ratio float64) bool { return ratio > 1.3 }))
		t.Logf("%d sessions: %d cells ran, %d were kept and %d needed; %d sessions within 1.3x, the worst %.2fx", sessions, ran, kept, needed, within, ratios[sessions-1])
		require.LessOrEqual(t, float64(kept), 1.3*float64(needed))
	})
	for seed := range uint64(sessions) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			python, templates := "python39/bin", messyCells
			if seed%10 == 7 {
				python, templates = "python/bin", slices.Concat(messyCells, messyTableCells, messyTableCells)
			}
			bin := need.Installed(t, python)
			run := func(inputs ...string) (*drive.Home, string) {
				h := drive.New(t)
				h.Env["PATH"] = bin + ":" + h.Env["PATH"]
				out := h.Run(append([]string{"--kernel", "builtin", "run"}, inputs...)...)
				result := regexp.MustCompile(`(?m)^result .*`).FindString(out.Stdout)
				require.NotEmpty(t, result, "%s\n%s", strings.Join(inputs, "\n--\n"), out.All())
				return h, result
			}
			cells, number := messySession(seed, templates)
			h, want := run(append(cells, fmt.Sprint("/save out.ipynb --for ", number))...)
			exported, _ := notebookCells(t, h, "out.ipynb")
			_, got := run(exported...)
			require.Equal(t, want, got, "%s\n\nexported:\n%s", strings.Join(cells, "\n--\n"), strings.Join(exported, "\n--\n"))

			counted := h.Finish(h.Command(filepath.Join(bin, "python3"), oracle, "out.ipynb"))
			fewest, err := strconv.Atoi(strings.TrimSpace(counted.Stdout))
			require.NoError(t, err, counted.All())
			mu.Lock()
			defer mu.Unlock()
			ran += len(cells)
			kept += len(exported)
			needed += fewest
			ratios = append(ratios, float64(len(exported))/float64(fewest))
			t.Logf("kept %d and needed %d: %q", len(exported), fewest, exported)
		})
	}
}
