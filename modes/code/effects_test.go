package code

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/need"
	"workbench/kernel"
	"workbench/transcript"
)

// In these sessions " | " parts the cells. A cell that begins with + is needed by the last, and one
// that begins with ~ is stale at the end.
var plainSessions = map[string]string{
	"a change reaches down":         "x = 1 | ~y = x + 1 | ~z = y * 2 | w = 3 | +x = 2 | +x",
	"the same value again":          "+import os; x = 1 | +y = x + len(os.sep) | import os; x = 1 | +y",
	"steps on one variable":         "+v = [1, 2] | +m = sum(v) | +v = [i - m for i in v] | +v.append(0) | +v",
	"a fresh start":                 "v = [1] | ~v.append(2) | ~v = v * 2 | +v = [3] | +v",
	"stale before it was read":      "+x = 1 | +~y = x | x = 2 | +y",
	"a function reads when called":  "k = 1 | +def f(): return k | ~f() | +k = 2 | +f()",
	"a cell that is whole":          "k = 0 | +k = 1\ndef f(): return k\nf()",
	"a branch not taken":            "+x = 1 | if False: x = 2 | +x",
	"a deletion":                    "+x = 1 | +del x | +try: x\nexcept NameError: pass",
	"part of a failed cell":         "a = 1 | +b = [1] | +a = 2\n1/0\nb = 0 | b = b.nothing | b = ( | +a, b",
	"a wide container":              "+d = {i: [] for i in range(1000)} | +x = d[5] | +x.append(1) | +d",
	"a large list is only read":     "+v = list(range(10**6)) | len(v) | v[3] | +v[0]",
	"a lazy map":                    "+def f(v): return v + k | +~m = map(f, [1]) | k = 1 | +k = 2 | +next(m)",
	"a star import":                 "x = 1 | +from math import * | +floor(pi)",
	"names that are not spelt":      "+x = 1 | +exec('y = x') | z = 0 | +y",
	"a submodule":                   "+import xml.dom | +import xml | +xml.dom",
	"settings":                      "+import os | +os.environ['A'] = '1' | x = 1 | +os.getenv('A')",
	"settings by another name":      "+import os; from os import environ as e | +e['C'] = '1' | +e.update(D='2') | x = e.get('C') | +os.getenv('C')",
	"a function that sets":          "+import os | +def f(): os.environ['B'] = '1' | +f() | +os.getenv('B')",
	"the shared random generator":   "+import random | random.random() | +random.seed(1) | +random.random() | x = abs(1) | +random.random()",
	"earlier results":               "+5 | 6 | +7 | x = 1 | +_ + Out[1]",
	"a file that stays open":        "+f = open('a', 'w') | +f.write('1') | +f.close() | +open('a').read()",
	"a file written again":          "open('a', 'w').close() | ~n = open('a').read() | +with open('a', 'w') as f: f.write('2') | +open('a').read()",
	"a folder":                      "+import os | +os.mkdir('d') | +open('d/a', 'w').close() | open('b', 'w').close() | +os.listdir('d')",
	"a module of the project":       "+with open('made.py', 'w') as f: f.write('seen = []\\ndef add(): seen.append(1)') | +import made | +made.add() | +made.seen",
	"a large list by two names":     "+v = list(range(10**6)); w = v; d = {'v': v} | +w[0] = 7 | +d['v'][1] = 8 | +v[:2]",
	"a module's own count":          "+with open('counts.py', 'w') as f: f.write('n = 0\\ndef up():\\n global n; n += 1; return n\\ndef one(): return 1') | +from counts import up | +a = up() | +import counts; b = counts.up() | c = counts.one() | +up()",
	"a suffix is no result":         "5 | +'a' + '_1'",
	"another program":               "+import os | +os.system('echo 1 > a') | x = 1 | +open('a').read()",
	"a database":                    "+import sqlite3 | +db = sqlite3.connect('a.db') | +db.execute('create table t(a)') | +sqlite3.connect('a.db').execute('select * from t').fetchall()",
	"a cursor and its connection":   "+import sqlite3 | +db = sqlite3.connect(':memory:') | +c = db.cursor() | +c.execute('create table t(a)') | +db.execute('select * from t')",
	"what is deleted is freed":      "+import weakref\nclass A: pass | +a = A(); r = weakref.ref(a) | +del a\nassert r() is None",
	"what is replaced is also gone": "+import weakref\nclass A: pass | +a = A(); r = weakref.ref(a) | +a = None\nassert r() is None",
}

var librarySessions = map[string]string{
	"magics":                  "+x = 1 | +%time y = x + 1 | z = 0 | +%%capture\nw = y | +w",
	"a large frame":           "+import pandas as pd, numpy as np | +df = pd.DataFrame({'a': np.zeros(10**6)}) | ~n = df.sample(3).a.sum() | +df.loc[0, 'a'] = 1 | df.plot.__doc__ | +df",
	"two figures":             "+import matplotlib.pyplot as plt | +v = [1] | +f, a = plt.subplots() | g, b = plt.subplots() | +a.plot(v) | b.plot(v) | +f",
	"numpy's seed":            "+import numpy as np | +np.random.seed(1) | +np.random.rand() | np.zeros(1) | +np.random.rand()",
	"the result before last":  "+5 | +6 | x = 1 | +__",
	"an array grows in place": "+import numpy as np | +a = np.arange(3) | +a.resize(5) | +assert len(a) == 5",
	"a frame over an array":   "+import numpy as np, pandas as pd | +a = np.zeros((2, 2)); t = pd.DataFrame(a, copy=False) | +t.iloc[0, 0] = 5 | +assert a[0, 0] == 5",
	"a frame's own copy":      "+import pandas as pd | +v = []\nclass F(pd.DataFrame): copy = v.append | +t = F({'a': [1]}) | +u = t | +assert u is t and not v",
	"a row of a large array":  "+import numpy as np | +m = np.zeros((1000, 1000)); r = m[0] | +r[:] = 1 | +m.sum()",
	"a table named in SQL":    "+import duckdb, pandas as pd | +def q(s): return duckdb.sql(s).fetchall() | t = pd.DataFrame({'a': [1]}) | ~q('from t') | +t = pd.DataFrame({'a': [2]}) | a = 1 | +q('select a from t')",
	"DuckDB's own tables":     "+import duckdb | +duckdb.sql('create table own as select 1') | duckdb.sql('select 2') | +duckdb.sql('from own')",
	"names in expressions":    "+import pandas as pd | +t = pd.DataFrame({'a': [1]}) | +k = 0 | +q = 'a > @k' | +u = t.query(q) | +pd.eval('u.a + 1')",
	"a lazy frame":            "+import polars as pl | +pl.DataFrame({'a': [1]}).write_csv('z.csv') | +~lf = pl.scan_csv('z.csv') | +open('z.csv', 'w').write('a\\n2') | +lf.collect()",
	"files by a pattern":      "+import polars as pl | +for i in 'ab': pl.DataFrame({'a': [1]}).write_parquet(f'p{i}.pq') | +pl.read_parquet('p*.pq')",
	"files by made-up names":  "+import polars as pl | +def w(n): pl.DataFrame({'a': [1]}).write_parquet(n + '.pq') | +w('u') | +pl.read_parquet('u' + '.pq')",
	"native files":            "+import polars as pl | +name = 'a.parquet' | +pl.DataFrame({'a': [1]}).write_parquet(name) | x = 1 | +pl.read_parquet('a.parquet')",
}

func TestWhatCellsDependOn(t *testing.T) {
	for python, sessions := range map[string]map[string]string{"python39": plainSessions, "python": librarySessions} {
		t.Run(python, func(t *testing.T) {
			bin := filepath.Dir(need.Installed(t, python+"/bin/python3"))
			machine := kernel.Local{Dir: t.TempDir(), Env: kernel.Environment{"HOME=" + t.TempDir(), "PATH=" + bin}}
			m := New(Options{Host: silentHost{transcript.NewLog()}, Machine: func() kernel.Local { return machine }})
			defer func() { require.NoError(t, m.Close()) }()
			for name, session := range sessions {
				t.Run(name, func(t *testing.T) {
					dir := filepath.Join(machine.Dir, name)
					require.NoError(t, os.Mkdir(dir, 0o700))
					checkSession(t, m, dir, strings.Split(session, " | "))
				})
			}
		})
	}
}

func checkSession(t *testing.T, m *Mode, dir string, cells []string) {
	const clearNames = "[globals().pop(n) for n in list(globals()) if len(n) < 3 and n.isalpha() and n != 'In']; None"
	require.NoError(t, m.Exec(t.Context(), dir, clearNames, transcript.Scope{Log: transcript.NewLog()}))
	log := transcript.NewLog()
	var ids []transcript.ID
	var err error
	for _, cell := range cells {
		source := strings.TrimLeft(cell, "+~")
		id := log.Add(transcript.Block{Kind: transcript.Code, Text: source})
		ids = append(ids, id)
		err = m.Exec(t.Context(), dir, source, transcript.Scope{Log: log, Parent: id})
	}
	require.NoError(t, err)
	plan, known := m.Lineage().Needs(log, ids[len(ids)-1:])
	require.True(t, known)
	needed, stale := map[transcript.ID]string{}, map[transcript.Standing]string{transcript.Stale: "~"}
	for _, step := range plan.Steps {
		needed[step.Block] = "+"
	}
	var got []string
	for _, id := range ids {
		got = append(got, fmt.Sprint(needed[id], stale[log.Block(id).Meta.Standing()], log.Block(id).Text))
	}
	assert.Equal(t, strings.Join(cells, " | "), strings.Join(got, " | "))
}
