// Package guide gives a session's model its guidance: instructions, role, skills and memory. It has the
// commands that manage them. Package guidance reads the files.
package guide

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"workbench/app/config"
	"workbench/app/internal/guidance"
	"workbench/app/slash"
	"workbench/modes"
	"workbench/transcript"
)

// Host is what a guide needs of the session.
type Host interface {
	slash.Host
	// ID names the session.
	ID() string
	// Set changes a setting for the session.
	Set(key, value string) error
}

// Options sets up a Guide.
type Options struct {
	Host   Host
	Config *config.Config
	Faults *slash.Faults
	// Prompt runs a prompt that a command made, in which no reference expands.
	Prompt func(ctx context.Context, text string) error
	// PromptWith runs the argument of the command under ctx as a prompt, after a lead and with an attachment.
	PromptWith func(ctx context.Context, lead string, attachment transcript.Block) error
	// AgentModel finds the model that an agent asks for. It is empty for the session's own.
	AgentModel func(wish string, mayLeaveProvider bool) (string, error)
	// Guarded reports whether a rule keeps a file from the model.
	Guarded func(path string) bool
	// Edit opens a file in the user's editor. It returns what to print.
	Edit func(path string) (string, error)
}

// Guide is the guidance of one session. Any goroutine may use it.
type Guide struct {
	opts  Options
	found atomic.Pointer[library] // nil until first needed
}

// New reads no file yet.
func New(opts Options) *Guide { return &Guide{opts: opts} }

// Commands are /init, /role, /memory and /skills.
func (g *Guide) Commands() []slash.Command {
	return []slash.Command{
		{
			Name: "init", Group: "Guidance", Usage: "[WISHES]", Help: "Have the model draft this project's AGENTS.md",
			Queue: modes.Prompt, Run: g.draftInstructions,
		},
		g.roleCommand(), g.memoryCommand(), g.skillsCommand(),
	}
}

// SystemPrompt adds instructions, role, skills and memory to the built-in prompt, or to system.md.
func (g *Guide) SystemPrompt(builtin string) string {
	custom, customErr := guidance.ReadForPrompt(filepath.Join(config.Dir(), "system.md"))
	memory, memoryErr := guidance.ReadForPrompt(string(UserMemory()))
	instructions, skills := g.instructions(), g.library()
	g.opts.Faults.Report(slices.Concat([]error{customErr, memoryErr}, instructions.Problems, skills.problems)...)
	return guidance.Prompt{
		Base: cmp.Or(custom, builtin), Role: g.opts.Config.Role(), Instructions: instructions.Found,
		Skills: skills.forModel, Memory: memory,
	}.String()
}

// instructions are the user's own, and then those of each folder down to the shell's.
func (g *Guide) instructions() (in guidance.Instructions) {
	if home := g.opts.Config.Claude().Home; home != "" {
		in.ReadClaudeFolder(guidance.Anywhere, home)
	}
	in.ReadFolder(guidance.Anywhere, config.Dir())
	in.Guarded = g.opts.Guarded
	dir := g.opts.Host.Dir()
	repository := config.FindProject(dir).Repository
	for _, folder := range guidance.InstructionFolders(repository, dir) {
		if config.HasProjectClaude(folder) {
			in.ReadClaudeFolder(repository, filepath.Join(folder, ".claude"))
		}
		in.ReadFolder(repository, folder)
	}
	return in
}

func (g *Guide) draftInstructions(ctx context.Context, wishes string) (string, error) {
	path := filepath.Join(config.FindProject(g.opts.Host.Dir()).Repository, "AGENTS.md")
	return "", g.opts.Prompt(ctx, strings.TrimSpace(guidance.InitRequest(path, wishes)))
}
