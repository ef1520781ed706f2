package app

import (
	"context"

	"workbench/app/internal/gate"
	"workbench/app/internal/gate/audit"
	"workbench/app/internal/gate/hooks"
	"workbench/app/internal/gate/permissions"
	"workbench/modes"
	"workbench/transcript"
)

type gateState struct {
	permissions *permissions.Permissions
	gate        *gate.Gate
	hooks       *hooks.Set
}

func (s *Session) wireGate() error {
	s.hooks = hooks.NewSet(hooks.Options{
		Host: s, Project: s.config.Project(), Environ: s.environ, Watch: s.Undo.Watch,
		Background: func(work func(context.Context)) { s.workers.Go(func() { work(s.ctx) }) },
		Common: func() map[string]any {
			return map[string]any{
				"session_id": s.ID(), "transcript_path": s.currentFile().Path(), "cwd": s.Dir(), "permission_mode": s.Permissions().HookMode(),
			}
		},
	})
	s.permissions = permissions.New(permissions.Options{
		Host: s, Config: s.config, Dir: s.opts.Dir, Interactive: s.opts.Interactive, Added: s.opts.Tools, Tools: s.toolTable,
		Environ: s.environ, Hooks: s.hooks.Runner, Redact: s.Secrets.Redact, Watch: s.Undo.Watch,
		Offer: func(command string) {
			if !s.opts.Interactive {
				s.Tell("The model never runs sudo. You can run this yourself:\n%s", command)
			}
			s.intend(Compose{Input{Mode: modes.Shell, Text: command, Literal: true}})
		},
	})
	s.gate = s.permissions.Gate
	s.switched = append(s.switched, s.hooks.Start)
	return nil
}

// PermissionStatus is the permission mode and the switches for plan, dry and armed.
type PermissionStatus = permissions.Status

// Permissions returns what the model may do now. It is cheap.
func (s *Session) Permissions() PermissionStatus { return s.permissions.Status() }

// ManageTools is `workbench tools`.
func (s *Session) ManageTools(ctx context.Context, words []string) (string, error) {
	return s.permissions.ManageTools(ctx, words)
}

func (s *Session) gateCommands() []Command {
	return append(s.permissions.Commands(), s.hooks.Command())
}

// workspace is the folder that the model may work in, or empty.
func (s *Session) workspace() string { return s.permissions.Workspace() }

func (s *Session) GateLabel() (label string, ticking bool) {
	status := s.Permissions()
	return status.Label(), status.ArmedFor > 0
}

func (s *Session) gateGuidance() string               { return s.permissions.Note() }
func (s *Session) gateStatus() [][]string             { return s.permissions.StatusRows() }
func (s *Session) auditLog() audit.Log                { return s.permissions.AuditLog() }
func (s *Session) auditInput(input *transcript.Block) { s.permissions.AuditInput(input) }
func (s *Session) beforePrompt(ctx context.Context, prompt string) (string, error) {
	return s.hooks.BeforePrompt(ctx, prompt)
}
func (s *Session) beforeStop(ctx context.Context, out transcript.Scope, again bool) string {
	return s.hooks.BeforeStop(ctx, out, again)
}
