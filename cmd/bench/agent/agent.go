// Package agent gives a real model small tasks, checks its work, and prints a markdown table.
package agent

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"workbench/kernel/sys"
)

// Bench is where the tasks run.
type Bench struct {
	// Workbench returns the path of the built program.
	Workbench func() string
	// Environ is the program's environment, through which it finds its settings and keys.
	Environ []string
	Out     io.Writer
}

// Run takes the command line after "agent".
func (b Bench) Run(args []string) error {
	flags := flag.NewFlagSet("bench agent -m MODEL [PATTERN]", flag.ContinueOnError)
	model := flags.String("m", "", "the model, as PROVIDER/MODEL")
	steps := flags.Int("steps", 15, "the most requests for one task")
	program := flags.String("program", "", "the program to run, in place of a new build of workbench")
	usePi := flags.Bool("pi", false, "the program is pi, which gets the tasks that need no kernel")
	keep := flags.String("keep", "", "a folder for the events of each task")
	var settings []string
	flags.Func("set", "a setting of workbench, as KEY=VALUE", func(setting string) error {
		settings = append(settings, setting)
		return nil
	})
	if err := flags.Parse(args); err != nil {
		return err
	}
	pattern, err := regexp.Compile(flags.Arg(0))
	switch {
	case err != nil:
		return err
	case *model == "" || *steps < 1:
		return errors.New("usage: bench agent -m PROVIDER/MODEL [-steps N] [PATTERN]")
	case *usePi && *program == "":
		return errors.New("-pi needs -program, with the path of pi")
	}
	r := round{Bench: b, program: *program, keep: *keep, player: workbench(*model, *steps, settings)}
	if *usePi {
		r.player = pi(*model, *steps)
	}
	if r.program == "" {
		r.program = b.Workbench()
	}
	return r.playAll(pattern)
}

// round is one program's go at the tasks.
type round struct {
	Bench
	player
	program, keep string
}

func (r round) playAll(pattern *regexp.Regexp) error {
	tasks, err := loadTasks()
	if err != nil {
		return err
	}
	var table tally
	played := 0
	r.print("| Task | Solved | Steps | Calls | Failed calls | Tokens in | Tokens out |\n|---|--:|--:|--:|--:|--:|--:|\n")
	for _, t := range tasks {
		if !pattern.MatchString(t.Name) || r.arguments(t) == nil {
			continue
		}
		result, err := r.play(t)
		if err != nil {
			return fmt.Errorf("%s: %w", t.Name, err)
		}
		r.printRow(t.Name, result)
		table.add(result)
		played++
	}
	r.printRow(fmt.Sprint("all ", played), table)
	return nil
}

func (r round) print(text string) { _, _ = io.WriteString(r.Out, text) }

func (r round) printRow(name string, t tally) {
	r.print(fmt.Sprintf("| %s | %d | %d | %d | %d | %d | %d |\n", name, t.solved, t.steps, t.calls, t.failed, t.input, t.output))
}

// play gives every task the same path, which is in the system prompt, so that the server's cache holds.
func (r round) play(t task) (result tally, err error) {
	dir := filepath.Join(os.TempDir(), fmt.Sprint("workbench-task-", os.Getpid()))
	if err := os.Mkdir(dir, 0o700); err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if err := t.writeFiles(dir); err != nil {
		return result, err
	}
	result, events, err := r.watch(t, dir)
	if err != nil {
		return result, err
	}
	if t.isSolved(dir, result.reply) {
		result.solved = 1
	}
	if r.keep == "" {
		return result, nil
	}
	if err := os.MkdirAll(r.keep, 0o755); err != nil {
		return result, err
	}
	return result, os.WriteFile(filepath.Join(r.keep, strings.ReplaceAll(t.Name, " ", "-")+".jsonl"), []byte(events), 0o644)
}

// watch runs the program and counts its events. It fails only if the model was never reached.
func (r round) watch(t task, dir string) (result tally, events string, err error) {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	result.lastStep = map[int64]int64{}
	var all, complaints strings.Builder
	reader, writer := io.Pipe()
	cmd := exec.CommandContext(ctx, r.program, r.arguments(t)...)
	cmd.Dir, cmd.Env = dir, r.Environ
	cmd.Stdout, cmd.Stderr = writer, &complaints
	go func() { _ = writer.CloseWithError(sys.Run(cmd, sys.Attached)) }()
	for lines := bufio.NewReader(reader); err == nil; {
		var line string
		line, err = lines.ReadString('\n')
		all.WriteString(line)
		if ctx.Err() == nil {
			r.count(&result, gjson.Parse(line))
		}
		if r.stopAfter > 0 && result.steps >= r.stopAfter {
			stop()
		}
	}
	if result.steps == 0 {
		return result, "", fmt.Errorf("the model gave no reply (%w)\n%s%s", err, complaints.String(), all.String())
	}
	return result, all.String(), nil
}
