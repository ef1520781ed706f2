package shell

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"workbench/kernel/sys/tether"
	"workbench/modes"
	"workbench/transcript"
)

// instance is one run of the user's shell, from its start to its exit.
type instance struct {
	opts    *Options
	dialect dialect
	term    *terminal
	control control
	keeper  *tether.Guard
	// console has the keyboard, and known is the state at the last prompt. Neither waits for mu.
	console atomic.Pointer[Console]
	known   atomic.Pointer[state]
	// asking admits one request at a time, and answers carries the completions.
	asking  chan struct{}
	answers chan record

	mu sync.Mutex
	// Output goes to the running command, else to the interlude, else to the background.
	running    *Console
	interlude  *interlude
	background background
	// command is the one in progress. The shell's start counts as number 0.
	command *command
	started *command
	numbers int
	size    Size // of the terminal, which follows wanted unless the shell is idle
	wanted  Size
	watch   *time.Timer
	absent  absentUser
	// chatter is what the prompt hooks printed last time.
	chatter []string
	scripts string // the folder of the integration script
	loaded  bool   // the shell has been given it
}

// command is a request to run something. It is over once the terminal says that the shell is idle,
// and the pipe has brought the new state.
type command struct {
	number  int
	text    string
	flags   string
	out     transcript.Scope
	asked   time.Time
	console *Console // nil before its output starts
	// before and after are what was printed while the shell took the command, and in its prompt hooks.
	before, after string
	idle          bool
	state         *state
	// interrupted asks for ctrl-C as soon as it starts.
	interrupted bool
	done        chan struct{}
	exit        int
	shellEnded  bool
	err         error
}

func startInstance(opts *Options, program, dir string, environ []string, size Size) (_ *instance, err error) {
	i := &instance{
		opts: opts, size: size, wanted: size, background: background{host: opts.Host, private: opts.Private},
		asking: make(chan struct{}, 1), answers: make(chan record, 1),
	}
	defer func() {
		if err != nil {
			i.removeScripts()
		}
	}()
	i.dialect, _ = dialectOf(program)
	cmd, err := i.prepare(program, environ)
	if err != nil {
		return nil, err
	}
	var theirs control
	if i.control, theirs, err = openControl(); err != nil {
		return nil, err
	}
	defer theirs.close()
	cmd.Dir, cmd.ExtraFiles = dir, append(make([]*os.File, controlFD-3), theirs.requests, theirs.records)
	if i.term, err = startTerminal(cmd, size); err != nil {
		i.control.close()
		return nil, err
	}

	if i.keeper, err = startKeeper(cmd.Process.Pid, i.term.master, i.control.requests, i.control.records); err != nil {
		go i.term.pump(func([]byte) {}, func(int) {})
		i.term.hangUp(i.control.close)
		return nil, err
	}

	nonce := rand.Text()
	_, _ = fmt.Fprintf(i.control.requests, "%s\x00", nonce) // a shell that has already ended is noticed below
	i.started = &command{done: make(chan struct{})}
	i.locked(func() {
		i.command = i.started
		i.beginInterlude(true)
	})
	var reader sync.WaitGroup
	reader.Go(func() { readRecords(i.control.records, nonce, i.received) })
	split := splitter{prefix: []byte(markerPrefix(nonce)), text: i.output, marker: i.marked}
	go i.term.pump(func(data []byte) { i.locked(func() { split.write(data) }) }, func(exit int) {
		i.keeper.End(letGo)
		i.control.close()
		reader.Wait()
		i.locked(func() { i.ended(exit) })
	})
	return i, nil
}

// prepare writes the integration script. The second place for it is in memory, since a full disk is
// when a shell is needed most.
func (i *instance) prepare(program string, environ []string) (cmd *exec.Cmd, first error) {
	for _, folder := range []string{os.TempDir(), "/dev/shm"} {
		var err error
		if i.scripts, err = os.MkdirTemp(folder, "workbench-shell-"); err == nil {
			cmd, err = i.dialect.command(program, i.scripts, environ)
		}
		if err == nil {
			return cmd, nil
		}
		i.removeScripts()
		first = cmp.Or(first, err)
	}
	return nil, first
}

func (i *instance) locked(change func()) {
	i.mu.Lock()
	defer i.mu.Unlock()
	change()
}

func (i *instance) removeScripts() {
	_ = os.RemoveAll(i.scripts) // it holds nothing of the user's
	i.scripts = ""
}

func (i *instance) hasExited() bool { return isClosed(i.term.exited) }

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// run hands a command to the idle shell, and returns it once it is over.
func (i *instance) run(ctx context.Context, text, flags string, out transcript.Scope) *command {
	c := &command{text: text, flags: flags, out: out, done: make(chan struct{})}
	i.asking <- struct{}{}
	defer func() { <-i.asking }()
	i.locked(func() {
		i.term.takeUnread()
		i.numbers++
		c.number, c.asked, i.command = i.numbers, time.Now(), c
		i.keepFlowing(c)
		if i.size != i.wanted {
			i.beginInterlude(false) // a line editor redraws when its size changes
			i.applySize()
		}
	})
	defer context.AfterFunc(ctx, func() {
		// A hang-up is on its way then, and just after ctrl-C bash would not pass it on to its jobs.
		if !errors.Is(context.Cause(ctx), modes.ErrSessionEnded) {
			i.interrupt()
		}
	})()
	i.request("run", c.number, flags, text)
	select {
	case <-c.done:
	case <-i.term.done:
		i.locked(func() { i.finish(c) })
	}
	return c
}

// request ignores failure: that means the shell has ended, which its terminal reports.
func (i *instance) request(verb string, number int, flags, text string) {
	_, _ = fmt.Fprintf(i.control.requests, "%s %d -%s %s\x00", verb, number, flags, text)
}

func (i *instance) interrupt() {
	i.mu.Lock()
	defer i.mu.Unlock()
	switch c := i.command; {
	case c == nil:
	case i.running != nil:
		_, _ = i.running.Write([]byte(ctrlC))
	case c == i.started || i.interlude != nil && time.Since(i.interlude.began) > grace:
		i.term.send(ctrlC) // the user's own files or hooks hang
	case i.interlude == nil && time.Since(c.asked) > grace:
		c.interrupted = true
		i.term.send(ctrlC) // the shell has not taken the command
	default:
		c.interrupted = true
	}
}

func (i *instance) resize(size Size) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.wanted = size; i.console.Load() != nil {
		i.applySize()
	}
}

func (i *instance) applySize() {
	i.size = i.wanted
	if c := i.console.Load(); c != nil {
		c.resize(i.size)
	} else {
		i.term.resize(i.size)
	}
}

func (i *instance) setConsole(c *Console) {
	i.console.Store(c)
	i.opts.Host.Notify()
}

func (i *instance) received(r record) {
	s, isState := r.state()
	if !isState {
		select {
		case i.answers <- r:
		default:
		}
		return
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	if c := i.command; c != nil && c.number == r.number {
		c.state = &s
		i.finishIfOver(c)
		i.askForIdleMarker(c)
	}
}

// The methods below run with mu held.

// keepFlowing undoes a ctrl-S that lands before a command's start or after its end, when no ctrl-Q can follow.
func (i *instance) keepFlowing(c *command) {
	time.AfterFunc(grace/4, func() {
		i.locked(func() {
			if c != nil && i.command == c && i.running == nil {
				withFD(i.term.slave, resumeOutput)
				i.keepFlowing(c)
			}
		})
	})
}

// askForIdleMarker has a shell that is known to be idle say so again, if its marker is slow to come.
// Ctrl-C makes a terminal discard the output on its way, markers included.
func (i *instance) askForIdleMarker(c *command) {
	if i.command != c {
		return
	}
	time.AfterFunc(grace/2, func() {
		i.locked(func() {
			if i.command == c {
				i.request("mark", 0, "", "")
				i.askForIdleMarker(c)
			}
		})
	})
}

func (i *instance) output(text []byte) {
	switch {
	case i.running != nil:
		_, _ = i.running.stream.Write(text)
	case i.interlude != nil:
		i.interlude.write(text)
		i.loadIfMissed(text)
	default:
		i.background.write(text, i.size, false)
	}
}

func (i *instance) marked(marker string) {
	kind, number, _ := strings.Cut(marker, " ")
	c := i.command
	i.loaded = true
	if kind == markStart && (c == nil || c.console != nil) {
		return
	}
	i.endOutput()
	switch kind {
	case markStart:
		i.start(c)
	case markEnd:
		i.beginInterlude(true)
		i.keepFlowing(c)
	case markMute:
		i.beginInterlude(false)
	case markType:
		i.beginInterlude(false)
		i.term.send(i.dialect.trigger())
	case markStray:
		i.beginInterlude(false)
		i.term.send("\x15\r") // an empty line, for a new prompt
		i.repeatRequest(c)
	case markIdle:
		// Unread keys must not reach the shell's own line editor.
		unread := i.term.takeUnread()
		if c != nil && strconv.Itoa(c.number) != number {
			i.repeatRequest(c)
		} else if c != nil && !c.idle {
			hadJobs := i.background.hasJobs()
			i.background.adopt(i.term, c.out)
			i.sortHookOutput(c, hadJobs)
			if console := i.console.Load(); console != nil {
				console.keepUnread(unread)
			}
			i.setConsole(nil)
			c.idle = true
			i.finishIfOver(c)
		}
	}
}

// repeatRequest is for a command that has not started: a late ctrl-C may have made the shell drop it while
// reading. The script takes no number twice, and the pipe may be full.
func (i *instance) repeatRequest(c *command) {
	if c != nil && c.console == nil {
		go i.request("run", c.number, c.flags, c.text)
	}
}

func (i *instance) start(c *command) {
	i.rescueJobOutput(c)
	i.background.close()
	// The terminal cannot tell one job's output from another's.
	mixed := i.background.withheld() && !isWithheld(c.out)
	if mixed {
		c.out.Add(transcript.Block{Kind: transcript.Notice, Text: "A private command's job shares the terminal, so the model does not get this output."})
	}
	jobs := exchanges(c.out.Log, slices.Collect(maps.Values(i.background.owners)))
	c.console = newConsole(i.term, c.out, transcript.Block{Hidden: mixed, Meta: transcript.Meta{Sources: jobs}}, i.size, i.opts.Host.Notify)
	i.running, i.absent = c.console, absentUser{}
	i.setConsole(c.console)
	if i.size != i.wanted {
		i.applySize()
	}
	if c.interrupted {
		_, _ = c.console.Write([]byte(ctrlC))
	}
	if i.opts.Unattended {
		i.watchAgain()
	}
}

// endOutput finishes whatever had the output, but for the background.
func (i *instance) endOutput() {
	if i.watch != nil {
		i.watch.Stop()
	}
	if i.running != nil {
		i.running.end()
	}
	if l := i.interlude; l != nil {
		switch c, printed := i.command, l.end(); {
		case c == nil:
		case l.hooks:
			c.after += printed
		default:
			c.before += printed
		}
	}
	i.running, i.interlude = nil, nil
}

func (i *instance) finishIfOver(c *command) {
	if !c.idle || c.state == nil {
		return
	}
	if c.console != nil {
		c.exit = c.state.exit
	} else if c.interrupted {
		c.exit = exitBy(syscall.SIGINT)
	}
	i.reportHooks(c, i.known.Swap(c.state))
	i.removeScripts()
	i.finish(c)
}

func (i *instance) finish(c *command) {
	if i.command == c {
		i.command, c.shellEnded = nil, !c.idle
		close(c.done)
	}
}

func (i *instance) ended(exit int) {
	i.endOutput()
	i.background.close()
	i.removeScripts()
	i.setConsole(nil)
	c := i.command
	if c == nil {
		return
	}
	if c.exit = exit; c == i.started {
		c.err = fmt.Errorf("the shell ended while it read its startup files: %w", cmp.Or(c.err, fmt.Errorf("exit status %d", exit)))
		i.tell(c, c.after)
	}
	i.finish(c)
}
