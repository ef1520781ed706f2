package scenarios

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/need"
)

func TestACellRunsOnInAKeptKernel(t *testing.T) {
	t.Parallel()
	need.Program(t, "python3")
	h := drive.New(t)
	h.Write("train.py", "import os, time\nprint('begun')\nwhile not os.path.exists('go'):\n    time.sleep(.02)\nprint('unheard')\nresult = 6 * 7\n")
	t.Cleanup(func() { h.Run("run", "-c", "1", "/kernel stop") })
	s := h.Start()
	s.Submit("exec(open('train.py').read())")
	s.WaitFor("begun")
	s.Submit("/kernel keep")
	s.WaitFor("will run on")
	s.Key("ctrl-D", "ctrl-D")
	require.Zero(t, s.Exit())

	h.Write("go", "")
	assert.Contains(t, h.Run("run", "-c", "result").Stdout, "42")
}
