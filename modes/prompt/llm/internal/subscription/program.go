// Package subscription reaches models through the vendors' own programs, codex and claude, which hold
// the user's sign-in. Each request is one run of the program, which is given the whole history and is
// ended as soon as the model has answered. So it never runs a tool, and keeps no history of its own.
package subscription

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/tidwall/gjson"

	"workbench/kernel/sys"
	"workbench/modes/prompt/llm"
	"workbench/modes/prompt/llm/internal/wire"
	"workbench/transcript"
)

// exitGrace lets a program finish writing its own files.
const exitGrace = 500 * time.Millisecond

// ownFolder, in an argument, stands for the folder that a program runs in.
const ownFolder = "{folder}"

var errEndedEarly = errors.New("it ended early")

type object = map[string]any

// program is one run of a vendor's program, which speaks in lines of JSON.
type program struct {
	llm.Endpoint
	arguments []string
	// set and unset change the environment.
	set, unset []string
	// keys are variables that would be billed in place of the subscription. address is the one that
	// names their server, which must not get the user's sign-in instead.
	keys    []string
	address string
	// files are put in the empty folder that it runs in.
	files map[string]string

	// written closes when all that has been sent is written.
	written chan struct{}
	writers sync.WaitGroup
	stdin   io.Writer
}

// send does not wait, because the program may itself be waiting for its output to be read.
func (p *program) send(message object) {
	before, done := p.written, make(chan struct{})
	p.written = done
	p.writers.Go(func() {
		defer close(done)
		if before != nil {
			<-before
		}
		_ = json.NewEncoder(p.stdin).Encode(message) // a program that has gone is noticed by its output
	})
}

// run starts the program, sends it the opening messages, and passes each line to handle until the
// reply is over.
func (p *program) run(ctx context.Context, reply *wire.Reply, handle func(gjson.Result) error, opening ...object) error {
	defer reply.Flush()
	return p.with(ctx, func(stdout io.Reader) error {
		for _, message := range opening {
			p.send(message)
		}
		err := reply.Lines(stdout, func(line string) error { return handle(gjson.Parse(line)) })
		if err == nil && !reply.Over {
			return errEndedEarly
		}
		return err
	})
}

// with runs the program for as long as use takes.
func (p *program) with(ctx context.Context, use func(stdout io.Reader) error) error {
	dir, err := os.MkdirTemp("", "workbench-")
	if err != nil {
		return p.failure(err, "")
	}
	defer os.RemoveAll(dir)
	for name, text := range p.files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	stderr, stderrErr := os.Create(filepath.Join(dir, "stderr"))
	if err = errors.Join(err, stderrErr); err != nil {
		return p.failure(err, "")
	}
	defer stderr.Close()
	cmd := exec.Command(p.Program)
	for _, argument := range p.arguments {
		cmd.Args = append(cmd.Args, strings.ReplaceAll(argument, ownFolder, dir))
	}
	cmd.Dir = dir
	cmd.Stderr = stderr
	cmd.Env = p.environment()
	cmd.Path, _ = filepath.Abs(cmd.Path)
	err = p.converse(ctx, cmd, use)
	var classed *llm.Error
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err == nil || errors.As(err, &classed):
		return err
	case !errors.Is(err, errEndedEarly):
		return p.failure(err, "")
	}
	said, _ := os.ReadFile(stderr.Name()) // the error is enough without it
	return p.failure(err, string(said[max(len(said)-400, 0):]))
}

func (p *program) converse(ctx context.Context, cmd *exec.Cmd, use func(io.Reader) error) error {
	stdout, sink, err := os.Pipe()
	if err != nil {
		return err
	}
	defer stdout.Close()
	defer sink.Close()
	cmd.Stdout = sink
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	process, err := sys.Start(cmd, sys.Tethered)
	if err != nil {
		return err
	}
	_ = sink.Close() // or the output would not end with the program
	defer p.writers.Wait()
	defer context.AfterFunc(ctx, func() { _ = stdout.Close() })()
	p.stdin = stdin
	err = use(stdout)
	// The signal comes before its input closes, which it would take for a failed tool and go on.
	exit := process.Stop(exitGrace)
	if errors.Is(err, errEndedEarly) {
		return errors.Join(err, exit.Err)
	}
	return err
}

func (p *program) environment() []string {
	unset := slices.Concat(p.unset, p.keys)
	if slices.ContainsFunc(p.keys, func(name string) bool { return os.Getenv(name) != "" }) {
		unset = append(unset, p.address)
	}
	return append(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(unset, name)
	}), p.set...)
}

func (p *program) failure(err error, said string) error {
	cause := strings.Join(strings.Fields(ansi.Strip(strings.ReplaceAll(err.Error()+"\n"+strings.TrimSpace(said), "\n", ": "))), " ")
	return &llm.Error{Message: fmt.Sprintf("%s could not use the program %s: %s. Check that it runs, and update it.",
		p.Name, p.Program, transcript.Inert(strings.TrimRight(cause, ":. ")))}
}
