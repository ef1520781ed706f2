package app

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"workbench/app/config"
	"workbench/app/internal/gate"
	"workbench/app/internal/gate/audit"
	"workbench/app/internal/gate/places"
	"workbench/kernel/sys/sandbox"
	"workbench/modes"
	"workbench/transcript"
)

type gateState struct {
	gate      *gate.Gate
	rules     *rulebook
	plan, dry atomic.Bool
	// armedUntil is wall-clock time in Unix milliseconds, so that it also runs out while the machine sleeps.
	armedUntil  atomic.Int64
	auditFailed sync.Once
	hookState
}

func (s *Session) wireGate() error {
	s.rules = newRulebook(s.config, s.opts.Tools)
	s.gate = &gate.Gate{
		Places:  places.New(places.Options{Dir: s.opts.Dir, Settings: config.Dir(), SettingsFile: s.config.Path(), Data: config.DataDir()}),
		Asker:   s,
		Policy:  s.policy,
		Environ: s.environ,
		Hooks:   s.hookRunner,
		Audit:   s.audit,
		Watch:   s.Undo.Watch,
		Always:  s.rules.always,
		Offer:   s.offerCommand,
	}
	if err := s.policy().Check(); err != nil {
		s.Warn(fmt.Errorf("%w; until that is mended, every call of the model asks", err))
	}
	s.switched = append(s.switched, s.startHooks)
	return nil
}

func (s *Session) policy() gate.Policy {
	policy := s.rules.policy()
	policy.Plan, policy.Dry, policy.Armed = s.plan.Load(), s.dry.Load(), s.armedFor() > 0
	return policy
}

func (s *Session) armedFor() time.Duration { return time.Until(time.UnixMilli(s.armedUntil.Load())) }

func (s *Session) offerCommand(command string) {
	if !s.opts.Interactive {
		s.Tell("The model never runs sudo. You can run this yourself:\n%s", command)
	}
	s.intend(Compose{Input{Mode: modes.Shell, Text: command, Literal: true}})
}

// gateGuidance is what the model should know of plan and dry mode, or empty.
func (s *Session) gateGuidance() string {
	switch {
	case s.dry.Load():
		return "Dry mode is on: your tool calls are shown to the user, and none runs."
	case s.plan.Load():
		return "Plan mode is on: only reads and read-only commands run. Investigate, then present a plan and change nothing."
	}
	return ""
}

func (s *Session) auditLog() audit.Log {
	return audit.Log{Path: filepath.Join(config.DataDir(), "audit.jsonl"), Redact: s.Redact}
}

func (s *Session) audit(entry audit.Entry) {
	if entry.Session = s.ID(); entry.Dir == "" {
		entry.Dir = s.Dir()
	}
	if err := s.auditLog().Append(entry); err != nil {
		s.auditFailed.Do(func() { s.Warn(fmt.Errorf("the audit log cannot be written: %w", err)) })
	}
}

// auditInput records a finished input, if it is one that the audit log keeps.
func (s *Session) auditInput(input *transcript.Block) {
	if input.Kind != transcript.Shell || input.Withheld {
		return
	}
	entry := audit.Entry{
		Actor: "user", Tool: "shell", Text: input.Text, Block: int(input.ID), Dir: input.Meta.Dir,
		Outcome: "done", Exit: input.Exit, Seconds: input.Duration.Round(time.Millisecond).Seconds(),
	}
	if input.State != transcript.Done {
		entry.Outcome = string(input.State)
	}
	s.audit(entry)
}

// workspace is the folder that the model may work in, or empty.
func (s *Session) workspace() string { return s.gate.Places.Workspace }

// gateStatus is the rows of /status on permissions and the sandbox.
func (s *Session) gateStatus() [][]string {
	workspace := s.workspace()
	if workspace == "" {
		workspace = "none, since this is the home folder or above it"
	}
	permissions := strings.Join(append([]string{s.Settings().Permissions.Mode}, s.gateSwitches()...), ", ")
	return [][]string{{"Permissions", permissions}, {"Workspace", workspace}, {"Sandbox", sandbox.Status()}}
}

func (s *Session) gateSwitches() []string {
	var on []string
	if s.plan.Load() {
		on = append(on, "plan")
	}
	if s.dry.Load() {
		on = append(on, "dry")
	}
	if left := s.armedFor(); left > 0 {
		on = append(on, fmt.Sprintf("armed %ds", (left+time.Second-1)/time.Second))
	}
	return on
}

// GateLabel is what the status bar says of permissions: nothing by default. It is cheap.
// ticking is set while the label counts down.
func (s *Session) GateLabel() (label string, ticking bool) {
	words := s.gateSwitches()
	if mode := s.Settings().Permissions.Mode; mode != gate.Default {
		words = append([]string{mode}, words...)
	}
	label = strings.Join(words, " ")
	return label, strings.Contains(label, "armed")
}
