package app

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"workbench/app/config"
	"workbench/app/internal/guidance"
	"workbench/app/slash"
	"workbench/modes"
	"workbench/modes/prompt/tools"
	"workbench/transcript"
)

type guidanceState struct {
	foundSkills atomic.Pointer[skillSet] // nil until first needed
	// reported holds the faults in the user's files that have been shown.
	reported sync.Map
	mcpState
}

func (s *Session) wireGuidance() error {
	s.reportOnce(s.config.Problems()...)
	s.mentionUntrusted()
	s.wireMCP()
	if s.opts.Interactive {
		s.workers.Go(func() { s.reportOnce(s.skills().problems...) })
	}
	return nil
}

// reportOnce shows each fault that has not been shown yet.
func (s *Session) reportOnce(problems ...error) {
	for _, problem := range problems {
		if problem == nil {
			continue
		}
		if _, shown := s.reported.LoadOrStore(problem.Error(), true); !shown {
			s.Warn(problem)
		}
	}
}

func (s *Session) guidanceCommands() []Command {
	return append([]Command{
		{
			Name: "init", Group: "Guidance", Usage: "[WISHES]", Help: "Have the model draft this project's AGENTS.md",
			Queue: modes.Prompt, Run: s.draftInstructions,
		},
		s.roleCommand(), s.memoryCommand(), s.skillsCommand(), s.mcpCommand(), s.trustCommand(),
	}, s.settingCommands()...)
}

// discoveredCommands are the skills and MCP prompts. Once they are loaded it is cheap.
func (s *Session) discoveredCommands() []Command {
	return append(s.skillCommands(), s.mcpPromptCommands()...)
}

// systemPrompt adds instructions, role, skills and memory to the built-in prompt, or to system.md.
func (s *Session) systemPrompt(builtin string) string {
	custom, customErr := guidance.ReadForPrompt(filepath.Join(config.Dir(), "system.md"))
	memory, memoryErr := guidance.ReadForPrompt(string(userMemory()))
	dir := s.Dir()
	repository := config.FindProject(dir).Repository
	own, ownProblems := guidance.Instructions("/", []string{config.Dir()})
	project, problems := guidance.Instructions(repository, guidance.InstructionFolders(repository, dir))
	s.reportOnce(slices.Concat([]error{customErr, memoryErr}, ownProblems, problems, s.skills().problems)...)
	return guidance.Prompt{
		Base: cmp.Or(custom, builtin), Role: s.config.Role(), Instructions: append(own, project...),
		Skills: s.skills().forModel, Memory: memory,
	}.String()
}

// extensionTools are the tools for skills, MCP servers and the command table. It waits briefly for
// servers that are connecting, unless ctx is done.
func (s *Session) extensionTools(ctx context.Context) []tools.Tool {
	table := []tools.Tool{s.controlTool()}
	if len(s.skills().forModel) > 0 {
		table = append(table, s.skillTool())
	}
	return append(table, s.mcpTools(ctx)...)
}

func (s *Session) draftInstructions(ctx context.Context, wishes string) (string, error) {
	path := filepath.Join(config.FindProject(s.Dir()).Repository, "AGENTS.md")
	return "", s.promptFor(ctx, Input{Text: strings.TrimSpace(guidance.InitRequest(path, wishes))})
}

// promptFor runs a prompt that a command made, and in which no reference may expand.
func (s *Session) promptFor(ctx context.Context, in Input) error {
	in.Pasted = []transcript.Span{{End: len(in.Text)}}
	return s.runPrompt(ctx, in)
}

func (s *Session) runPrompt(ctx context.Context, in Input) error {
	if in.Mode = modes.Prompt; !s.runNested(ctx, modes.Prompt, in).OK() {
		return slash.ErrReported
	}
	return nil
}
