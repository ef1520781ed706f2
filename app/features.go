package app

import (
	"context"

	"workbench/app/internal/doctor"
	"workbench/app/internal/history"
	"workbench/app/internal/mcpservers"
	"workbench/app/internal/models"
	"workbench/app/internal/notebooks"
	"workbench/app/internal/settings"
	"workbench/app/internal/setup"
	"workbench/kernel"
	"workbench/modes"
	"workbench/transcript"
)

// features are the parts of a session that have their own state and slash commands.
type features struct {
	models    *models.Models
	setup     *setup.Setup
	settings  *settings.Settings
	mcp       *mcpservers.Servers
	history   *history.History
	notebooks *notebooks.Notebooks
}

// wireSettings connects the features that follow from the settings alone, and that the modes build on.
func wireSettings(s *Session) error {
	s.models = models.New(models.Options{Host: s, Config: s.config, Connect: s.opts.Connect, Interactive: s.opts.Interactive})
	s.setup = setup.New(s, s.config, s.models)
	s.settings = settings.New(settings.Options{
		Config: s.config, QualifyModel: s.models.Qualify, Command: s.command, EditFile: s.editOwnFile,
		Faults: s.faults, MentionUntrusted: s.trust.Mention,
		Changed: func() {
			s.mcp.FollowSettings()
			s.Notify()
		},
	})
	s.mcp = mcpservers.New(mcpservers.Options{
		Host: s, Config: s.config, Interactive: s.opts.Interactive, Workspace: s.workspace, Faults: s.faults,
		Reload: func() {
			s.settings.Reload()
			s.trust.Mention()
		},
		Prompt: func(ctx context.Context, text string, images []transcript.Block) error {
			return s.promptFor(ctx, Input{Text: text, Attachments: images})
		},
	})
	s.closers = append(s.closers, s.mcp.Close)
	if s.opts.Interactive {
		s.workers.Go(func() { s.mcp.Warm(s.ctx) })
	}
	if s.opts.Provider == "" {
		return nil
	}
	return s.models.UseProvider(s.opts.Provider, s.opts.Settings)
}

// wireHistory connects the features that move exchanges in and out, once the modes exist.
func wireHistory(s *Session) {
	s.history = history.New(history.Options{
		Host: s, Config: s.config, Store: s.store, Dir: s.opts.Dir, Interactive: s.opts.Interactive,
		SwitchTo: s.switchTo, Deleted: s.permissions.AuditLog().Forget,
		Redactor: s.Secrets.Redactor, RedactGroups: s.Secrets.RedactGroups,
		AddsPrivately: s.addsPrivately, Exchanges: exchangesIn, VisibleText: s.visibleText,
		AskOnce: func(ctx context.Context, system, text string) (string, error) {
			return s.askOnce(ctx, "", system, text)
		},
	})
	s.notebooks = notebooks.New(notebooks.Options{
		Host: s, Kernel: notebookKernel{s}, Interactive: s.opts.Interactive,
		RedactGroups: s.Secrets.RedactGroups, AddsPrivately: s.addsPrivately,
	})
}

// notebookKernel is the session's kernel, as /load and /save see it.
type notebookKernel struct{ *Session }

func (k notebookKernel) Specs() []kernel.Spec            { return k.machine().Specs() }
func (k notebookKernel) Start(ctx context.Context) error { return k.startKernel(ctx) }

func (k notebookKernel) MayRerun(ctx context.Context, cells []*transcript.Block, language string) bool {
	return k.mayRerun(ctx, cells, language)
}

func (k notebookKernel) Rerun(ctx context.Context, cells []*transcript.Block) (string, error) {
	return k.rerun(ctx, cells)
}

// Set changes one setting for this session. The value is written as on the command line.
func (s *Session) Set(key, value string) error { return s.settings.Set(key, value) }

// Save is /set and then /config save: it checks a setting, and writes it to the user's file.
func (s *Session) Save(ctx context.Context, key, value string) error {
	return s.settings.Save(ctx, key, value)
}

// ModelLabel names the model for the status bar. It is cheap.
func (s *Session) ModelLabel() string { return s.models.Label() }

// Setup is /setup: the user chooses a model, which is tried and saved. It returns what to tell them.
func (s *Session) Setup(ctx context.Context) (string, error) { return s.setup.Run(ctx) }

// PickSession is `workbench -r`: it resumes this directory's only session, or lets the user choose.
func (s *Session) PickSession(ctx context.Context) error { return s.history.Pick(ctx) }

// ListSessions is the table of a directory's sessions, newest first. The filters are all, for every
// directory; an age such as 7d; and work or meta.
func ListSessions(dir string, filters []string) (string, error) { return history.List(dir, filters) }

type (
	// Finding is the result of one of Diagnose's checks. Unless it is Healthy, it has a Fix.
	Finding = doctor.Finding
	// Health is how a check came out.
	Health = doctor.Health
)

// A Limited part works, but not as well as it could.
const (
	Healthy = doctor.Healthy
	Limited = doctor.Limited
	Broken  = doctor.Broken
)

// Diagnose is `workbench doctor`: it tries each part of a new session, and adds nothing to the transcript.
func (s *Session) Diagnose(ctx context.Context) []Finding {
	return doctor.New(doctor.Options{
		Config: s.config, Log: s.Log, Models: s.models, Servers: s.mcp, Redact: s.Secrets.Redact,
		Kernel: s.code, KernelLabel: s.KernelLabel, Shell: s.modes[modes.Shell],
	}).Diagnose(ctx)
}
