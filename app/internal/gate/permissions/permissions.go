// Package permissions holds what the user lets the model do in a session: the mode, the rules and the
// switches. It sets up the gate that enforces them, and has the commands that change them.
package permissions

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"workbench/app/config"
	"workbench/app/internal/gate"
	"workbench/app/internal/gate/hooks"
	"workbench/app/internal/gate/places"
	"workbench/app/internal/undo"
	"workbench/app/slash"
	"workbench/kernel/sys/sandbox"
	"workbench/modes/prompt/tools"
	"workbench/transcript"
)

// Host is what permissions need of the session.
type Host interface {
	slash.Host
	ID() string
	// Set changes a setting for the session.
	Set(key, value string) error
}

// Options sets up Permissions.
type Options struct {
	Host   Host
	Config *config.Config
	// Dir is where the session starts.
	Dir         string
	Interactive bool
	// AddDirs join the workspace. A relative one starts at Dir.
	AddDirs []string
	// Unconfined takes the place of the mode, until the user chooses another.
	Unconfined bool
	// Added are the tools of a Go caller. Tools lists every tool.
	Added []tools.Tool
	Tools func(context.Context) []tools.Tool
	// Redact withholds secrets from the audit log.
	Redact func(string) string
	// The rest are handed to the gate.
	Environ      func() []string
	Hooks        func() hooks.Runner
	Watch        func(ctx context.Context, out transcript.Scope, call undo.Call, run func()) error
	Uncovered    func(context.Context, undo.Call) string
	Offer        func(ctx context.Context, command string)
	MasksIn      func(text string) []string
	SkillFolders func() []string
}

// Permissions are those of one session. Any goroutine may use them.
type Permissions struct {
	// Gate is what every tool call passes.
	Gate *gate.Gate

	opts      Options
	rules     *rulebook
	plan, dry atomic.Bool
	// unconfined holds while the setting is still firstMode.
	unconfined atomic.Bool
	firstMode  string
	// leftOuterMode is ask or yolo, once nextMode has left that mode.
	leftOuterMode atomic.Value
	// armedUntil is wall-clock time in Unix milliseconds, so that it also runs out while the machine sleeps.
	armedUntil  atomic.Int64
	auditFailed sync.Once
}

// New reads the rules, and warns of any that is broken.
func New(opts Options) (*Permissions, error) {
	p := &Permissions{opts: opts, rules: newRulebook(opts.Config, opts.Added), firstMode: opts.Config.Get().Permissions.Mode}
	p.unconfined.Store(opts.Unconfined)
	p.Gate = &gate.Gate{
		Places:       places.New(places.Options{Dir: opts.Dir, Settings: config.Dir(), SettingsFile: opts.Config.Path(), Data: config.DataDir()}),
		Asker:        opts.Host,
		Policy:       p.policy,
		Environ:      opts.Environ,
		Hooks:        opts.Hooks,
		Audit:        p.audit,
		Watch:        opts.Watch,
		Uncovered:    opts.Uncovered,
		Always:       p.rules.always,
		Offer:        opts.Offer,
		MasksIn:      opts.MasksIn,
		SkillFolders: opts.SkillFolders,
	}
	for _, dir := range opts.AddDirs {
		if err := p.Gate.Places.Add(tools.Resolve(opts.Dir, dir)); err != nil {
			return nil, fmt.Errorf("cannot add %s to the workspace: %w", dir, err)
		}
	}
	if err := p.policy().Check(); err != nil {
		opts.Host.Warn(err)
	}
	return p, nil
}

func (p *Permissions) policy() gate.Policy {
	status := p.Status()
	policy := p.rules.policy()
	policy.Mode = status.Mode
	policy.Plan = status.Plan
	policy.Dry = status.Dry
	policy.Armed = status.ArmedFor > 0
	return policy
}

// Workspace is the folder that the model may work in, or empty.
func (p *Permissions) Workspace() string { return p.Gate.Places.Workspace }

// Folders are the workspace, if there is one, and the folders that were added to it.
func (p *Permissions) Folders() []string { return p.Gate.Places.Folders() }

// Status is the mode and the switches at one moment.
type Status struct {
	Mode      string
	Plan, Dry bool
	// ArmedFor is what is left of /arm. While it is above zero, the label counts down.
	ArmedFor time.Duration
}

// Status is cheap.
func (p *Permissions) Status() Status {
	mode := p.opts.Config.Get().Permissions.Mode
	if mode != p.firstMode {
		p.unconfined.Store(false)
	}
	if p.unconfined.Load() {
		mode = gate.Unconfined
	}
	return Status{
		Mode:     mode,
		Plan:     p.plan.Load(),
		Dry:      p.dry.Load(),
		ArmedFor: max(0, time.Until(time.UnixMilli(p.armedUntil.Load()))),
	}
}

// Unconfined reports whether the gate, the sandbox and the step limit are lifted.
func (s Status) Unconfined() bool { return s.Mode == gate.Unconfined }

// Label is what the status bar says: nothing by default.
func (s Status) Label() string {
	words := s.switches()
	if s.Mode != gate.Default {
		words = append([]string{s.Mode}, words...)
	}
	return strings.Join(words, " ")
}

func (s Status) switches() []string {
	var on []string
	if s.Plan {
		on = append(on, "plan")
	}
	if s.Dry {
		on = append(on, "dry")
	}
	if s.ArmedFor > 0 {
		on = append(on, fmt.Sprintf("armed %ds", (s.ArmedFor+time.Second-1)/time.Second))
	}
	return on
}

// HookMode is the mode by the name that hooks know.
func (s Status) HookMode() string {
	switch {
	case s.Plan:
		return "plan"
	case s.Mode == gate.AcceptEdits:
		return "acceptEdits"
	case s.Mode == gate.Yolo || s.Unconfined():
		return "bypassPermissions"
	}
	return "default"
}

// Note is what the model should know of added folders, and of plan and dry mode. It may be empty.
func (p *Permissions) Note() string {
	added := slices.DeleteFunc(p.Folders(), func(dir string) bool { return dir == p.Workspace() })
	if len(added) == 0 {
		return p.modeNote()
	}
	return strings.TrimSpace(fmt.Sprintf("You may also work in: %s\n%s", strings.Join(added, ", "), p.modeNote()))
}

func (p *Permissions) modeNote() string {
	switch {
	case p.dry.Load():
		return "Dry mode is on: your tool calls are shown to the user, and none runs."
	case p.plan.Load():
		return "Plan mode is on: only reads and read-only commands run. Investigate, then call present_plan. If the user approves the plan, plan mode is over."
	}
	return ""
}

// StatusRows are the rows of /status on permissions and the sandbox.
func (p *Permissions) StatusRows() [][]string {
	workspace := strings.Join(p.Folders(), ", ")
	if workspace == "" {
		workspace = "none, since this is the home folder or above it"
	}
	status := p.Status()
	permissions := strings.Join(append([]string{status.Mode}, status.switches()...), ", ")
	confinement := sandbox.Status()
	if status.Unconfined() {
		confinement = "off, by --permissions unconfined"
	}
	return [][]string{{"Permissions", permissions}, {"Workspace", workspace}, {"Sandbox", confinement}}
}
