package command

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"workbench/kernel/sys"
	"workbench/modes/prompt/tools"
)

// isolatedMain runs its argument as a cell would: it shows the last value, and a traceback of the code alone.
const isolatedMain = `
import ast, linecache, sys, traceback
source, name, names = sys.argv.pop(), "<isolated>", {"__name__": "__main__"}
linecache.cache[name] = (len(source), None, (source + "\n").splitlines(True), name)
try:
    body = compile(source, name, "exec", ast.PyCF_ONLY_AST).body
    last = [body.pop()] if body and isinstance(body[-1], ast.Expr) else []
    exec(compile(ast.Module(body, []), name, "exec"), names)
    exec(compile(ast.Interactive(last), name, "single"), names)
except Exception as error:
    traceback.print_exception(type(error), error, error.__traceback__.tb_next)
    sys.exit(1)
`

// systemFiles are what an interpreter and its libraries need of the system.
var systemFiles = []string{
	"/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/usr/share/zoneinfo", "/etc/ld.so.cache", "/etc/localtime",
	"/dev/urandom", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu", "/sys/fs/cgroup",
}

func (c Code) planIsolated(source string) (*tools.Action, error) {
	if len(source) > maxCommand {
		return nil, fmt.Errorf("the code has %d KB and the limit is %d KB", len(source)>>10, maxCommand>>10)
	}
	return &tools.Action{
		Effects: tools.Effects{Sealed: true},
		Title:   "(isolated) " + headline(source), Preview: source, Language: "python", Editable: "code",
		Run: func(ctx context.Context, grant tools.Grant) error {
			program, files, err := c.findInterpreter(ctx, grant)
			if err != nil {
				return err
			}
			cmd := exec.Command(program, "-B", "-c", isolatedMain, source)
			cmd.Dir, cmd.Env = c.Shell.Dir(), isolatedEnvironment(c.Shell.Environ())
			grant.Seal(cmd, files)
			return c.Shell.runInFront(ctx, grant, cmd, c.Shell.Timeout)
		},
	}, nil
}

// findInterpreter returns the Python behind any version manager's shim, and the files that it needs.
func (c Code) findInterpreter(ctx context.Context, grant tools.Grant) (program string, files []string, err error) {
	found, err := c.Interpreter(ctx)
	if err != nil {
		return "", nil, err
	}
	probe := exec.CommandContext(ctx, found.Path, "-I", "-S", "-c", "import sys; print(sys.executable, sys.base_prefix, sep='\\n', end='')")
	probe.Dir, probe.Env = c.Shell.Dir(), c.Shell.Environ()
	grant.Isolate(probe)
	answer, err := sys.Output(probe)
	if err != nil {
		return "", nil, fmt.Errorf("cannot start %s: %w", found.Path, err)
	}
	program, base, _ := strings.Cut(string(answer), "\n")
	files = slices.Clone(systemFiles)
	for _, prefix := range []string{filepath.Dir(filepath.Dir(program)), base} {
		// The answer may come from a file of the project's, so it opens nothing but a Python.
		if libraries, _ := filepath.Glob(filepath.Join(prefix, "lib/py*3*")); len(libraries) > 0 {
			for _, name := range []string{"bin", "lib", "lib64", "share/zoneinfo", "pyvenv.cfg"} {
				files = append(files, filepath.Join(prefix, name))
			}
		}
	}
	userPackages, _ := filepath.Glob(tools.Resolve("/", "~/.local/lib") + "/python3*") // the pattern is well formed
	files = append(files, userPackages...)
	for i, file := range files {
		files[i] = tools.Resolve("/", file)
	}
	return program, files, nil
}

// isolatedEnvironment has none of the user's variables that could hold a key.
func isolatedEnvironment(user []string) []string {
	kept := slices.DeleteFunc(slices.Clone(user), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !slices.Contains([]string{"HOME", "PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "LD_LIBRARY_PATH"}, name)
	})
	return append(kept, "MPLBACKEND=Agg", "NO_COLOR=1")
}
