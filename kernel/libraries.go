package kernel

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"workbench/kernel/sys"
)

// browserLibraries are programs that print the JavaScript which comes with a Python package.
var browserLibraries = map[string]string{
	"plotly": `import importlib.util, pathlib
folder = pathlib.Path(importlib.util.find_spec("plotly").origin).parent
sys.stdout.buffer.write((folder / "package_data/plotly.min.js").read_bytes())`,
	"vega": `import vl_convert
sys.stdout.buffer.write(vl_convert.javascript_bundle().encode())`,
}

// BrowserLibrary returns plotly's or Vega's JavaScript from the Python of a kernel on this machine.
// It asks a process of its own, so a busy kernel is neither waited for nor held up.
func (l Local) BrowserLibrary(ctx context.Context, of Info, name string) (string, error) {
	if of.Gateway != "" || !strings.HasPrefix(filepath.Base(of.Place), python) {
		return "", errors.New("the kernel is not a Python that was started here")
	}
	l.Dir = "/" // where no file of the project's can stand in for a module
	source, err := sys.Output(l.command(ctx, l.Env, of.Place, "-c", "import sys\n"+browserLibraries[name]))
	return string(source), err
}
