package agent

import (
	"encoding/json"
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

func TestEachCheckFailsBeforeItsSolutionAndPassesAfter(t *testing.T) {
	need.Program(t, "python3")
	need.Program(t, "perl")
	tasks, err := loadTasks()
	require.NoError(t, err)
	require.Len(t, tasks, 20)
	for _, task := range tasks {
		t.Run(task.Name, func(t *testing.T) {
			dir := t.TempDir()
			require.NoError(t, task.writeFiles(dir))
			require.False(t, task.isSolved(dir, task.Prompt))
			solve := exec.Command("sh", "-c", task.Solution)
			if task.Cell {
				solve = exec.Command(need.Installed(t, "python/bin/python"), "-c", salesCell+"\nprint("+task.Solution+")")
			}
			solve.Dir = dir
			printed, err := solve.CombinedOutput()
			require.NoError(t, err, "%s", printed)
			assert.True(t, task.isSolved(dir, string(printed)), "%s", printed)
		})
	}
}

func TestTheTableCountsWhatTheModelDid(t *testing.T) {
	h := drive.New(t)
	h.Env["PATH"] = filepath.Dir(need.Installed(t, "python/bin/python")) + ":" + h.Env["PATH"]
	calling := func(name string, arguments map[string]string) scripted.Reply {
		encoded, _ := json.Marshal(arguments)
		return scripted.Reply{Calls: []scripted.Call{{Name: name, Args: string(encoded)}}, Input: 100, Output: 10}
	}
	done := scripted.Reply{Text: "Done.", Input: 100, Output: 10}
	h.Model.Script(done,
		calling("read_file", map[string]string{"path": "missing"}),
		calling("write_file", map[string]string{"path": "double.py", "content": "def double(x): return x + x\n"}), done,
		calling("run_code", map[string]string{"code": "int(df.units.sum())"}))
	h.Model.Respond(func(r scripted.Request) scripted.Reply {
		return scripted.Reply{Text: gjson.Get(r.Body, "messages.@reverse.0.content").String(), Input: 100, Output: 10}
	})
	var table strings.Builder
	bench := Bench{Workbench: func() string { return drive.Binary(t) }, Environ: h.Command("true").Env, Out: &table}
	require.NoError(t, bench.Run([]string{"-m", "local/scripted", "off by one|new file|sum of a column"}))
	assert.Contains(t, table.String(), `
| off by one | 0 | 1 | 0 | 0 | 100 | 10 |
| new file | 1 | 3 | 2 | 1 | 300 | 30 |
| sum of a column | 1 | 2 | 1 | 0 | 200 | 20 |
| all 3 | 2 | 6 | 3 | 1 | 600 | 60 |
`)
	assert.ErrorContains(t, bench.Run([]string{"-m", "nowhere/none"}), "the model gave no reply")
}
