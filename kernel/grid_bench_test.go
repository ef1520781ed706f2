package kernel

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"workbench/kernel/tabular"
)

// wideFrame has 60 columns of floats, integers and text. They share three arrays, to spare the machine's memory.
const wideFrame = `
import numpy as np, pandas as pd
random = np.random.default_rng(1)
words = pd.Series([f"word{n}" for n in range(1000)])
kinds = [pd.Series(random.normal(size=%[1]d)), pd.Series(random.integers(0, 10**6, %[1]d)), words[random.integers(0, 1000, %[1]d)].reset_index(drop=True)]
df = pd.DataFrame({f"c{n}": kinds[n %% 3] for n in range(60)}, copy=False)
`

// screenful is what the grid asks for on a terminal of 160 by 40.
func screenful(row int, columns []string) *tabular.Range {
	return &tabular.Range{Row: row, Rows: 67, Columns: columns, Characters: 200}
}

// compare runs each piece of work in turn, and reports its median time.
func compare(b *testing.B, works map[string]func()) {
	times := map[string][]time.Duration{}
	for b.Loop() {
		for name, work := range works {
			start := time.Now()
			work()
			times[name] = append(times[name], time.Since(start))
		}
	}
	for name, taken := range times {
		slices.Sort(taken)
		b.ReportMetric(taken[len(taken)/2].Seconds()*1000, name+"-ms")
	}
	b.ReportMetric(0, "ns/op")
}

func firstPage(b *testing.B, c *Client, source string) {
	_, err := c.Table(b.Context(), tabular.Request{View: uuid.NewString(), Source: tabular.Source{Text: source}, Page: screenful(0, nil)})
	require.NoError(b, err)
}

func BenchmarkTablePages(b *testing.B) {
	for _, rows := range []int{1_000_000, 10_000_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			c := builtin(b, machine(b, fullPython))
			run(b, c, fmt.Sprintf(wideFrame, rows))
			plain, sorted := openTable(b, c, "df"), openTable(b, c, "df").arrange("c0: up")
			var keys []string
			for _, column := range plain.shape.Columns[:24] {
				keys = append(keys, column.Key)
			}
			later := func(r *tabular.Request) { r.Page = screenful(rows*9/10, keys) }
			sorted.ask(later)
			compare(b, map[string]func(){
				"repr":   func() { run(b, c, "repr(df);") },
				"first":  func() { firstPage(b, c, "df") },
				"later":  func() { plain.ask(later) },
				"sorted": func() { sorted.ask(later) },
			})
		})
	}
}

func BenchmarkTableSort(b *testing.B) {
	for name, library := range map[string]struct{ convert, sort string }{
		"pandas":  {"df = df.copy()", "df.sort_values(%q)"},
		"polars":  {"import polars; df = polars.from_pandas(df)", "df.sort(%q)"},
		"pyarrow": {"import pyarrow; df = pyarrow.table(df)", "df.sort_by(%q)"},
	} {
		b.Run(name, func(b *testing.B) {
			c := builtin(b, machine(b, fullPython))
			run(b, c, fmt.Sprintf(wideFrame, 1_000_000)+library.convert)
			works := map[string]func(){}
			for kind, column := range map[string]string{"float": "c0", "text": "c2"} {
				works["own-"+kind] = func() { run(b, c, "len("+fmt.Sprintf(library.sort, column)+")") }
				works["grid-"+kind] = func() {
					openTable(b, c, "df").arrange(column + ": up").ask(func(r *tabular.Request) { r.Page = screenful(0, nil) })
				}
			}
			compare(b, works)
		})
	}
}

// BenchmarkTableFromCSV counts the kernel's start too. It times VisiData's load if vd is on PATH.
func BenchmarkTableFromCSV(b *testing.B) {
	l := machine(b, fullPython)
	path := filepath.Join(l.Dir, "wide.csv")
	run(b, builtin(b, l), fmt.Sprintf(wideFrame, 1_000_000)+fmt.Sprintf("import polars; polars.from_pandas(df).write_csv(%q, float_precision=3)", path))
	works := map[string]func(){
		"first": func() { firstPage(b, builtin(b, l), path) },
		"counted": func() {
			require.Equal(b, 1_000_000, openTable(b, builtin(b, l), path).ask(func(r *tabular.Request) { r.Count = true }).Rows)
		},
	}
	if visidata, err := exec.LookPath("vd"); err == nil {
		works["visidata"] = func() {
			load := exec.Command(visidata, "--batch", path)
			load.Env = l.Env
			require.NoError(b, load.Run())
		}
	}
	compare(b, works)
}
