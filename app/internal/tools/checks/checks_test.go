package checks

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"workbench/app/internal/undo/checkpoint"
	"workbench/cmd/testkit/need"
	"workbench/modes/prompt/tools"
)

func faultsOf(t *testing.T, commands map[string]string, refusal error, name, before, after string) string {
	dir := t.TempDir()
	c := Checks{
		Commands: commands, Timeout: time.Minute, Workspace: func() string { return dir },
		Environ: func() []string { return []string{"PATH=" + os.Getenv("PATH")} },
	}
	grant := tools.Grant{Isolate: func(*exec.Cmd) {}, PermitIsolated: func(context.Context, string) error { return refusal }}
	edit := checkpoint.Edit{Path: filepath.Join(dir, name), Before: checkpoint.File{Data: []byte(before)}, After: checkpoint.File{Data: []byte(after)}}
	assert.NoError(t, os.WriteFile(edit.Path, edit.Before.Data, 0o600))
	newFaults := c.Before(t.Context(), grant, []checkpoint.Edit{edit})
	assert.NoError(t, os.WriteFile(edit.Path, edit.After.Data, 0o600))
	return newFaults()
}

func TestOnlyANewSyntaxErrorIsNamed(t *testing.T) {
	need.Program(t, "python3")
	for name, text := range map[string]struct{ good, bad string }{
		"a.go":          {"package a\n", "package a\nfunc {\n"},
		"a.py":          {"\uFEFFx = 'é'\r\n", "x = 1\n  y = 2\n"},
		"a.json":        {"\uFEFF{}", "{\n\"a\": 1,}"},
		"tsconfig.json": {"{ // why\n\"a\": 1, }", "{\n\"a\" 1}"},
		"a.yaml":        {"a: !Ref b\n---\nc: 1\n", "a: 1\n b: 2\n"},
		"a.toml":        {"a = 1\n", "a = 1\na = 2\n"},
		"run":           {"#!/bin/bash\na=(1 2)\n", "#!/bin/bash\nif true; then\n"},
	} {
		assert.Empty(t, faultsOf(t, nil, nil, name, "", text.good), name)
		assert.Regexp(t, "syntax error in "+name+": .*line 2", faultsOf(t, nil, nil, name, text.good, text.bad))
		assert.Empty(t, faultsOf(t, nil, nil, name, text.bad, text.bad+"\n"), name)
	}
	assert.Empty(t, faultsOf(t, nil, nil, "chart.yaml", "", "{{- if .Values.on }}\na: 1\n{{- end }}\n"))
}

func TestAFindingThatOnlyMovedIsNotNew(t *testing.T) {
	lint := map[string]string{"*.txt": `! grep -n bad "{file}"`, "*.md": "echo other; false"}
	assert.Equal(t, "New findings of `! grep -n bad \"./-a b.txt\"`:\n1:bad too", faultsOf(t, lint, nil, "-a b.txt", "bad\n", "bad too\nbad\n"))
	assert.Empty(t, faultsOf(t, lint, nil, "a.txt", "bad\n", "good\nbad\n"))
	assert.Equal(t, "3:1  error  two  rule", newFindings("/a.js\n  9:1  error  one  rule\n", "/a.js\n  3:1  error  two  rule\n  10:1  error  one  rule\n"))
}

func TestACheckThatDidNotRunSaysSo(t *testing.T) {
	lint := map[string]string{"*": "no-such-linter {file}"}
	assert.Regexp(t, "did not run: .*not found", faultsOf(t, lint, nil, "a", "", "b"))
	assert.Contains(t, faultsOf(t, map[string]string{"*.{a": "true"}, nil, "a", "", "b"), "is not valid")
	assert.Regexp(t, "did not run: refused$", faultsOf(t, lint, errors.New("refused"), "a", "", "b"))
}
