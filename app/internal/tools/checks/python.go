package checks

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"workbench/kernel/sys"
)

// compileInput prints the first syntax error of its input. Nothing of the input runs.
const compileInput = `
import sys
try:
    compile(sys.stdin.buffer.read().decode("utf-8", "replace"), "<edit>", "exec", dont_inherit=True)
except SyntaxError as fault:
    print("line %s, column %s: %s" % (fault.lineno, fault.offset, fault.msg))
`

// parsePython asks the user's own Python, since each version has its own syntax. Without one it finds nothing.
func (r run) parsePython(text string) error {
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(r.ctx, patience)
	defer cancel()
	for _, python := range r.pythons() {
		cmd := exec.CommandContext(ctx, python, "-I", "-S", "-X", "utf8", "-c", compileInput)
		cmd.Dir = "/"
		cmd.Env = r.Environ()
		cmd.Stdin = strings.NewReader(text)
		cmd.WaitDelay = time.Second
		r.grant.Isolate(cmd)
		output, err := sys.Output(cmd)
		switch {
		case err != nil:
		case len(output) == 0:
			return nil
		default:
			return errors.New(strings.TrimSpace(string(output)))
		}
	}
	return nil
}

// pythons lists those on the user's PATH, but none that is a file of the workspace, which the model could have edited.
func (r run) pythons() (found []string) {
	if r.Environ == nil || r.grant.Isolate == nil {
		return nil
	}
	for _, variable := range r.Environ() {
		folders, isPath := strings.CutPrefix(variable, "PATH=")
		if !isPath {
			continue
		}
		for _, folder := range filepath.SplitList(folders) {
			python, err := filepath.EvalSymlinks(filepath.Join(folder, "python3"))
			if _, isEditable := r.inWorkspace(python); err == nil && filepath.IsAbs(folder) && !isEditable {
				found = append(found, python)
			}
		}
	}
	return found
}
