// Package toolbox puts together the tools that the model is offered.
package toolbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"workbench/app/config"
	"workbench/app/internal/models"
	"workbench/app/internal/secrets"
	"workbench/app/internal/shells"
	"workbench/app/internal/tools/checks"
	"workbench/app/internal/tools/command"
	"workbench/app/internal/tools/files"
	"workbench/app/internal/tools/web"
	"workbench/app/internal/undo"
	"workbench/app/slash"
	"workbench/modes"
	"workbench/modes/code"
	"workbench/modes/prompt/tools"
	"workbench/transcript"
)

// Options is what a Toolbox needs.
type Options struct {
	// Session ends with the session.
	Session context.Context
	Host    slash.Host
	Config  *config.Config
	Shell   *shells.Set
	Kernel  *code.Mode
	Undo    *undo.History
	Secrets *secrets.Keeper
	// Others are the tools of other features, and those that the caller adds. They replace built-in
	// ones of the same name. With a context that is done, it waits for no server.
	Others func(context.Context) []tools.Tool
	// ShellPlace says where a tool that replaces the shell runs its commands, if not on this machine.
	ShellPlace string

	// Workspace is the folder that the model may work in, or empty.
	Workspace func() string
	// Run runs an input for /test, and returns how it ended and its block, if it got one.
	Run func(ctx context.Context, mode modes.Name, text string) (transcript.Outcome, transcript.ID)
}

// Toolbox is the model's tools in one session. Any goroutine may use it.
type Toolbox struct {
	opts      Options
	modelJobs command.Jobs
}

// New returns a Toolbox.
func New(opts Options) *Toolbox {
	return &Toolbox{opts: opts, modelJobs: command.Jobs{Session: opts.Session}}
}

// Table is every tool that the model is offered. Of two with one name, the later is kept.
func (t *Toolbox) Table(ctx context.Context) []tools.Tool {
	var table []tools.Tool
	for _, tool := range slices.Concat(t.builtinTools(), t.opts.Others(ctx)) {
		if at := slices.IndexFunc(table, func(other tools.Tool) bool { return other.Name == tool.Name }); at >= 0 {
			table[at] = tool
		} else {
			table = append(table, tool)
		}
	}
	return table
}

// ClearJobs is for the start of another transcript, which knows none of the model's jobs.
func (t *Toolbox) ClearJobs(*transcript.Log) { t.modelJobs.Clear() }

// Commands returns /test and /jobs.
func (t *Toolbox) Commands() []slash.Command {
	return []slash.Command{
		{
			Name: "test", Group: "Agent", Usage: "[CMD]", Queue: modes.Prompt, Run: t.testAndFix,
			Help: "Run the project's tests, and have the model fix what fails",
		},
		{
			Name: "jobs", Group: "Agent", Usage: "[stop N]", Run: t.jobsCommand, Complete: slash.Offer("stop"),
			Help: "List the model's background commands, or stop one",
		},
	}
}

// builtinTools are the tools for files, the shell, code and the web that are switched on.
func (t *Toolbox) builtinTools() []tools.Tool {
	settings := t.opts.Config.Get()
	table := files.Files{
		Dir: t.opts.Host.Dir, Journal: t.opts.Undo.Journal(), MaxLines: settings.Agent.MaxOutputLines,
		Secrets: t.opts.Secrets.InFiles(),
		Checks: checks.Checks{
			Commands: settings.Checks, Workspace: t.opts.Workspace, Environ: t.opts.Shell.Environ, Timeout: settings.Agent.CommandTimeout,
		},
	}.Tools()
	shell := command.Shell{
		Dir: t.opts.Host.Dir, Environ: t.opts.Shell.Environ, Jobs: &t.modelJobs, Timeout: settings.Agent.CommandTimeout,
		Spawn: func(cmd *exec.Cmd, out transcript.Scope, isJob bool) (command.Process, error) {
			spawn := t.opts.Shell.Start
			if isJob {
				spawn = t.opts.Shell.StartForTyping
			}
			process, err := spawn(cmd, out)
			if err == nil {
				t.opts.Undo.Follow(out, process)
			}
			return process, err
		},
	}
	table = append(table, shell.Tools()...)
	if t.opts.Kernel.Missing() == nil {
		table = append(table, command.Code{
			Language: t.opts.Kernel.Language(), Run: t.runCode, Uncovered: t.opts.Undo.UncoveredVariables,
			Interpreter: t.opts.Kernel.Interpreter, Shell: shell,
		}.Tool())
	}
	if settings.Web.Enabled {
		engine := web.DuckDuckGo(settings.Web.SearchURL)
		if settings.Web.Search == "exa" {
			engine = web.Exa(settings.Web.SearchURL, t.exaKey)
		}
		table = append(table, web.Fetch(web.CheckPublic), web.Search(engine))
	}
	return table
}

// runCode runs the model's code in the user's kernel, without stdin.
func (t *Toolbox) runCode(ctx context.Context, code string, out transcript.Scope) error {
	return command.BehindCell(ctx, out, t.opts.Config.Get().Agent.CommandTimeout, func(ctx context.Context) error {
		return t.opts.Undo.RunCode(ctx, code, out)
	})
}

func (t *Toolbox) jobsCommand(_ context.Context, argument string) (string, error) {
	if argument != "" {
		var number int
		if _, err := fmt.Sscanf(argument, "stop %d", &number); err != nil {
			return "", errors.New("usage: /jobs [stop N]")
		}
		job, err := t.modelJobs.Find(number)
		if err != nil {
			return "", err
		}
		job.Stop()
	}
	var rows [][]string
	for _, job := range t.modelJobs.List() {
		rows = append(rows, []string{fmt.Sprint("job ", job.Number), job.State(), job.Command})
	}
	return cmp.Or(slash.Table(rows), "The model has started no background jobs."), nil
}

func (t *Toolbox) exaKey() (string, error) {
	stored, err := models.StoredCredential(models.SearchKey)
	if key := cmp.Or(stored.Key, strings.TrimSpace(t.opts.Shell.Exported("EXA_API_KEY"))); key != "" {
		return key, nil
	}
	return "", cmp.Or(err, errors.New("there is no key: the user must give one with /key exa, or export EXA_API_KEY"))
}

// NoteShellPlace tells the user and the model when a resumed session's commands go somewhere else.
func (t *Toolbox) NoteShellPlace() {
	const fact = "shell_place"
	log, now := t.opts.Host.Log(), t.opts.ShellPlace
	before := log.Fact(fact)
	if before == now {
		return
	}
	log.Set(fact, now)
	if before != "" {
		text := fmt.Sprintf("The shell tool no longer runs in %s, but in %s.", before, cmp.Or(now, "the user's own machine and directory"))
		log.Add(transcript.Block{Kind: transcript.Event, Text: text})
	}
}
