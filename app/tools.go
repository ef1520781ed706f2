package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"workbench/app/internal/models"
	"workbench/app/internal/tools/command"
	"workbench/app/internal/tools/files"
	"workbench/app/internal/tools/patch"
	"workbench/app/internal/tools/web"
	"workbench/app/slash"
	"workbench/modes"
	"workbench/modes/prompt/tools"
	"workbench/transcript"
	"workbench/transcript/redact"
)

type toolState struct {
	modelJobs command.Jobs
}

func (s *Session) wireTools() error {
	s.switched = append(s.switched, func(*transcript.Log) { s.modelJobs.Clear() })
	return nil
}

func (s *Session) toolCommands() []Command {
	return []Command{
		{
			Name: "test", Group: "Agent", Usage: "[CMD]", Queue: modes.Prompt, Run: s.testAndFix,
			Help: "Run the project's tests, and have the model fix what fails",
		},
		{
			Name: "jobs", Group: "Agent", Usage: "[stop N]", Run: s.jobsCommand, Complete: slash.Offer("stop"),
			Help: "List the model's background commands, or stop one",
		},
	}
}

// builtinTools are the tools for files, the shell, code and the web that are switched on.
func (s *Session) builtinTools() []tools.Tool {
	settings := s.Settings()
	table := files.Files{
		Dir: s.Dir, Journal: s.Undo.Journal(), MaxLines: settings.Agent.MaxOutputLines,
		Secrets: patch.Secrets{Find: s.Secrets.Spans, Placeholder: redact.Mark},
	}.Tools()
	table = append(table, command.Shell{
		Dir: s.Dir, Environ: s.environ, Jobs: &s.modelJobs, Timeout: settings.Agent.CommandTimeout,
		Spawn: func(cmd *exec.Cmd, out transcript.Scope) (command.Process, error) { return s.spawn(cmd, out) },
	}.Tools()...)
	if s.KernelMissing() == nil {
		table = append(table, command.Code(s.Language(), s.runCode))
	}
	if settings.Web.Enabled {
		engine := web.DuckDuckGo(settings.Web.SearchURL)
		if settings.Web.Search == "exa" {
			engine = web.Exa(settings.Web.SearchURL, s.exaKey)
		}
		table = append(table, web.Fetch(web.CheckPublic), web.Search(engine))
	}
	return table
}

func (s *Session) jobsCommand(_ context.Context, argument string) (string, error) {
	if argument != "" {
		var number int
		if _, err := fmt.Sscanf(argument, "stop %d", &number); err != nil {
			return "", errors.New("usage: /jobs [stop N]")
		}
		job, err := s.modelJobs.Find(number)
		if err != nil {
			return "", err
		}
		job.Stop()
	}
	var rows [][]string
	for _, job := range s.modelJobs.List() {
		rows = append(rows, []string{fmt.Sprint("job ", job.Number), job.State(), job.Command})
	}
	return cmp.Or(slash.Table(rows), "The model has started no background jobs."), nil
}

func (s *Session) exaKey() (string, error) {
	stored, err := models.StoredCredential(models.SearchKey)
	if key := cmp.Or(stored.Key, strings.TrimSpace(s.exported("EXA_API_KEY"))); key != "" {
		return key, nil
	}
	return "", cmp.Or(err, errors.New("there is no key: the user must give one with /key exa, or export EXA_API_KEY"))
}

// exported is the value of one of the shell's exported variables.
func (s *Session) exported(name string) string {
	for _, variable := range slices.Backward(s.environ()) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}

// noteShellPlace tells the user and the model when a resumed session's commands go somewhere else.
func (s *Session) noteShellPlace() {
	const fact = "shell_place"
	log, now := s.Log(), s.opts.ShellPlace
	before := log.Fact(fact)
	if before == now {
		return
	}
	if log.Set(fact, now); before != "" {
		text := fmt.Sprintf("The shell tool no longer runs in %s, but in %s.", before, cmp.Or(now, "the user's own machine and directory"))
		log.Add(transcript.Block{Kind: transcript.Event, Text: text})
	}
}
