package kernel

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/need"
	"workbench/kernel/sys"
)

func startSpec(t testing.TB, l Local, name string) *Client {
	spec, err := l.Spec(name)
	require.NoError(t, err)
	return owned(t)(l.StartSpec(t.Context(), spec))
}

// eachLocal runs a test on each way to start a Python kernel here.
func eachLocal(t *testing.T, test func(t *testing.T, l Local, start func(testing.TB, Local) *Client)) {
	t.Parallel()
	for name, start := range map[string]func(testing.TB, Local) *Client{
		"builtin": builtin, "ipykernel": ipykernel,
		"kernelspec": func(t testing.TB, l Local) *Client { return startSpec(t, l, "Python3") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, machine(t, fullPython), start)
		})
	}
}

func TestBootRunsNoneOfTheProject(t *testing.T) {
	eachLocal(t, func(t *testing.T, l Local, start func(testing.TB, Local) *Client) {
		marker := filepath.Join(t.TempDir(), "ran")
		for _, name := range []string{"sitecustomize", "ipykernel_launcher", "ipykernel", "IPython", "ipython_config", "json", "linecache", "pathlib"} {
			write(t, filepath.Join(l.Dir, name+".py"), fmt.Sprintf("open(%q, 'w')", marker))
		}
		write(t, filepath.Join(l.Dir, "mine.py"), "answer = 40")
		write(t, filepath.Join(l.Dir, "src/deep.py"), "more = 2")
		l.Env = l.Env.with("PYTHONPATH=:src")
		c := start(t, l)
		assert.NoFileExists(t, marker)

		require.NoError(t, c.Chdir(t.Context(), l.Dir))
		assert.Equal(t, "(42, ':src')", run(t, c, "import os, mine, deep\nmine.answer + deep.more, os.environ['PYTHONPATH']").text())
		assert.NoFileExists(t, filepath.Join(l.Env.Get("HOME"), ".ipython/profile_default/history.sqlite"))
	})
}

func TestCloseFlushesFilesAndLeavesNothing(t *testing.T) {
	eachLocal(t, func(t *testing.T, l Local, start func(testing.TB, Local) *Client) {
		c, path := start(t, l), filepath.Join(l.Dir, "unclosed")
		child, err := strconv.Atoi(run(t, c, fmt.Sprintf("import subprocess\nf = open(%q, 'w'); f.write('kept')\nsubprocess.Popen(['sleep', '600']).pid", path)).text())
		require.NoError(t, err)
		files := c.host.(*process).files
		if c.Name != Builtin {
			for path, want := range map[string]os.FileMode{files.sockets: 0o700, files.connection: 0o600} {
				info, err := os.Stat(path)
				require.NoError(t, err)
				assert.Equal(t, want, info.Mode().Perm())
			}
		}
		require.NoError(t, c.Close())
		written, _ := os.ReadFile(path)
		assert.Equal(t, "kept", string(written))
		assert.NoDirExists(t, files.sockets)
		assert.NoFileExists(t, files.connection)
		eventually(t, func() bool { return !alive(child) })
	})
}

// alive is false for a zombie too, which no process may be there to reap.
func alive(pid int) bool {
	state, _ := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output()
	return sys.Exists(pid) && !strings.HasPrefix(strings.TrimSpace(string(state)), "Z")
}

func TestKeptKernelTakesAnotherClient(t *testing.T) {
	eachLocal(t, func(t *testing.T, l Local, start func(testing.TB, Local) *Client) {
		first := start(t, l)
		run(t, first, "x = 42")
		require.NoError(t, first.Keep(t.Context()))
		s, _, ended := background(t, first, "import time; print('begun', flush=True); time.sleep(600)")
		s.await(t, "begun")
		require.NoError(t, first.Close())
		require.Error(t, (<-ended).err)

		second := owned(t)(l.Attach(t.Context(), first.ID[:4]))
		assert.True(t, second.Busy())
		require.NoError(t, second.Interrupt())
		assert.Equal(t, "42", run(t, second, "x").text())
		require.NoError(t, second.Close())

		third := owned(t)(l.Attach(t.Context(), second.Place))
		assert.Equal(t, "42", run(t, third, "x").text())
		require.NoError(t, third.Stop())
		eventually(t, func() bool { _, err := os.Stat(second.Place); return err != nil })
	})
}

func TestStopEndsAnAttachedKernelThatHangsOnItsWayOut(t *testing.T) {
	t.Parallel()
	l := machine(t, fullPython)
	first := ipykernel(t, l)
	run(t, first, "import time\nout = get_ipython().kernel.iopub_thread\nout.close = lambda close=out.close, sleep=time.sleep: (close(), sleep(600))")
	require.NoError(t, first.Keep(t.Context()))
	require.NoError(t, first.Close())
	require.NoError(t, owned(t)(l.Attach(t.Context(), first.ID)).Stop())
	eventually(t, func() bool { return !alive(first.host.(*process).child.ID()) })
}

func TestBuiltinKeepsChildrensOutputInOrder(t *testing.T) {
	t.Parallel()
	c := builtin(t, machine(t, barePython))
	assert.Equal(t, "a\nb\nc\nd\n", run(t, c, "import os, sys\nprint('a'); os.system('echo b'); print('c'); sys.stdout.buffer.write(b'd\\n');").text())
	assert.Equal(t, "forked\n", run(t, c, "import multiprocessing\np = multiprocessing.get_context('fork').Process(target=print, args=['forked']); p.start(); p.join()").text())
	assert.Equal(t, "''", run(t, c, "sys.stdin.read()").text(), "the protocol is out of the cell's reach")
	assert.Equal(t, "?\n", run(t, c, `print('\ud800')`).text())

	run(t, c, "open(sys.stdout.fileno(), 'w').close()")
	assert.Equal(t, "open again\n", run(t, c, "os.system('echo open again');").text())

	last := new(shown)
	_, err := c.Execute(t.Context(), Cell{Code: "import ctypes; print('last'); ctypes.string_at(0)", Show: last.show})
	assert.ErrorContains(t, err, "Segmentation fault")
	assert.Equal(t, "last\n", last.text())
}

func TestDeathIsSeenWhileAForkHoldsTheLink(t *testing.T) {
	t.Parallel()
	c := builtin(t, machine(t, barePython))
	daemon, err := strconv.Atoi(run(t, c, "import os, time\npid = os.fork() or (os.setsid(), time.sleep(600))\nwhile os.getsid(pid) != pid: pass\npid").of(Result)[0].Data.Text("text/plain"))
	require.NoError(t, err)
	defer func() { _ = sys.Signal(daemon, sys.Kill) }()
	_, err = c.Execute(t.Context(), Cell{Code: "os._exit(3)"})
	assert.ErrorContains(t, err, "exit status 3")
}

func TestBuiltinSurvivesInterruptsInAFlood(t *testing.T) {
	t.Parallel()
	c := builtin(t, machine(t, barePython))
	for range 20 {
		s, interrupt, ended := background(t, c, "while True: print('y' * 500)")
		s.await(t, "y")
		interrupt()
		end := <-ended
		require.NoError(t, end.err)
		assert.Equal(t, "KeyboardInterrupt", end.Class)
	}
}

func TestBareCompletion(t *testing.T) {
	t.Parallel()
	l := machine(t, barePython)
	write(t, filepath.Join(l.Dir, "data/sales.csv"), "")
	c := builtin(t, l)
	require.NoError(t, c.Chdir(t.Context(), l.Dir))
	run(t, c, "import os; row = {'total': 1}")
	for typed, want := range map[string]string{
		"os.path.joi": "os.path.join", "row['to": "row['total", "open('data/s": "open('data/sales.csv", "import fract": "import fractions",
	} {
		found, err := c.Complete(t.Context(), typed, len(typed))
		require.NoError(t, err)
		require.Len(t, found.Matches, 1, typed)
		assert.Equal(t, want, typed[:found.Start]+found.Matches[0].Text)
	}
}

func TestAnotherLanguage(t *testing.T) {
	t.Parallel()
	l := machine(t, barePython)
	if _, err := l.Spec("ir"); err != nil {
		need.Missing(t, "the R kernel")
	}
	write(t, filepath.Join(l.Dir, ".Rprofile"), fmt.Sprintf("file.create(%q)", filepath.Join(l.Dir, "ran")))
	c := startSpec(t, l, "ir")
	assert.Equal(t, "r", c.Language)
	require.NoError(t, c.Chdir(t.Context(), l.Dir))
	assert.Equal(t, `[1] ".Rprofile"`, run(t, c, "x <- 1:3; list.files(all.files=TRUE, no..=TRUE)").text())
	text, err := c.Describe(t.Context(), "x * 2")
	require.NoError(t, err)
	assert.Equal(t, "[1] 2 4 6", text)
	_, err = c.Describe(t.Context(), "nothing")
	assert.ErrorContains(t, err, "not found")

	s, interrupt, ended := background(t, c, "cat('begun'); Sys.sleep(600)")
	s.await(t, "begun")
	interrupt()
	assert.True(t, (<-ended).Interrupted)
	assert.Equal(t, "[1] 6", run(t, c, "sum(x)").text())
}

func TestKernelspecOverTCPWithInterruptMessages(t *testing.T) {
	t.Parallel()
	l := machine(t, fullPython)
	l.TCP = true
	write(t, filepath.Join(l.Env.dataDir(), "kernels/mine/kernel.json"), "\ufeff"+`{"argv": ["python", "-m", "ipykernel_launcher", "-f", "{connection_file}"],`+"\r\n"+
		`"language": "python", "interrupt_mode": "message", "env": {"GREETING": "in ${LANG}"}}`)
	c := startSpec(t, l, "mine")
	s, interrupt, ended := background(t, c, "import os, time; print(os.environ['GREETING'], flush=True); time.sleep(600)")
	s.await(t, "in C.UTF-8")
	interrupt()
	assert.Equal(t, "KeyboardInterrupt", (<-ended).Class)
}

func TestBrokenKernelspecsNameTheCause(t *testing.T) {
	t.Parallel()
	l := Local{Dir: t.TempDir(), Env: Environment{"HOME=" + t.TempDir(), "PATH=/usr/bin:/bin"}}
	for name, test := range map[string]struct{ file, want string }{
		"deleted": {`{"argv": ["/gone/bin/python"]}`, "there is no program /gone/bin/python"},
		"torn":    {`{"argv": [`, "torn/kernel.json: unexpected end"},
		"empty":   {`{}`, "has no argv"},
		"dies":    {`{"argv": ["sh", "-c", "echo no module >&2; exit 3"]}`, "(exit status 3)\nno module"},
	} {
		write(t, filepath.Join(l.Env.dataDir(), "kernels", name, "kernel.json"), test.file)
		spec, err := l.Spec(name)
		if err == nil {
			_, err = l.StartSpec(t.Context(), spec)
		}
		assert.ErrorContains(t, err, test.want)
	}
	_, err := l.Spec("julia")
	assert.ErrorContains(t, err, `no kernel named "julia"; there are: builtin, deleted, dies, empty`)
}

func TestInterpretersInOrderAndWhichGitTracks(t *testing.T) {
	t.Parallel()
	git, top, active, system := need.Program(t, "git"), t.TempDir(), t.TempDir(), t.TempDir()
	for _, path := range []string{top + "/.venv/bin/python", top + "/.venv/lib/start.pth", top + "/sub/python3", active + "/bin/python", system + "/python3"} {
		write(t, path, "")
	}
	l := Local{Dir: top + "/sub", Env: Environment{"HOME=" + t.TempDir(), "VIRTUAL_ENV=" + active, "PATH=.:" + system}}
	inGit := func(args ...string) {
		cmd := exec.Command(git, args...)
		cmd.Dir, cmd.Env = top, l.Env
		require.NoError(t, cmd.Run())
	}
	inGit("init")
	found := l.Interpreters()
	require.Equal(t, []Interpreter{
		{active + "/bin/python", filepath.Base(active), active}, {top + "/.venv/bin/python", ".venv", top + "/.venv"}, {system + "/python3", "python3", ""},
	}, found)
	assert.False(t, l.tracked(t.Context(), found[1]))
	inGit("add", ".venv/lib/start.pth")
	assert.True(t, l.tracked(t.Context(), found[1]), "any file of an environment can run code")
	assert.False(t, l.tracked(t.Context(), found[2]))
}

func BenchmarkCell(b *testing.B) {
	for name, start := range map[string]func(testing.TB, Local) *Client{"builtin": builtin, "ipykernel": ipykernel} {
		c := start(b, machine(b, fullPython))
		for size, code := range map[string]string{"trivial": "1+1", "200000 lines": "for i in range(200_000): print(i)"} {
			b.Run(name+"/"+size, func(b *testing.B) {
				for b.Loop() {
					run(b, c, code)
				}
			})
		}
	}
}
