package app

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"workbench/app/internal/guidance/guide"
	"workbench/app/internal/trust"
	"workbench/app/slash"
	"workbench/modes"
	"workbench/modes/prompt/tools"
	"workbench/transcript"
)

type guidanceState struct {
	guide  *guide.Guide
	trust  *trust.Trust
	faults *slash.Faults
}

func (s *Session) wireGuidance() error {
	s.faults = slash.NewFaults(s.Warn)
	s.trust = trust.New(s, s.config.Project(), func() {
		s.settings.Reload()
		s.hooks.Reload()
	})
	s.guide = guide.New(guide.Options{
		Host: s, Config: s.config, Faults: s.faults,
		Prompt: func(ctx context.Context, text string) error { return s.promptFor(ctx, Input{Text: text}) },
		PromptWith: func(ctx context.Context, attachment transcript.Block) error {
			in := typedArgument(ctx)
			in.Attachments = append(in.Attachments, attachment)
			return s.runPrompt(ctx, in)
		},
		Edit: func(path string) (string, error) { return s.editOwnFile(path, func() {}) },
	})
	s.faults.Report(s.config.Problems()...)
	s.trust.Mention()
	if s.opts.Interactive {
		s.workers.Go(s.guide.CheckSkills)
	}
	return nil
}

func (s *Session) systemPrompt(builtin string) string { return s.guide.SystemPrompt(builtin) }

func (s *Session) guidanceCommands() []Command {
	return slices.Concat(s.guide.Commands(), []Command{s.mcp.Command(), s.trust.Command()}, s.settings.Commands())
}

// discoveredCommands are the skills and MCP prompts. Once they are loaded it is cheap.
func (s *Session) discoveredCommands() []Command {
	return append(s.guide.SkillCommands(), s.mcp.PromptCommands()...)
}

// extensionTools are the tools for skills, MCP servers and the command table. It waits briefly for
// servers that are connecting, unless ctx is done.
func (s *Session) extensionTools(ctx context.Context) []tools.Tool {
	return slices.Concat([]tools.Tool{s.controlTool()}, s.guide.Tools(), s.mcp.Tools(ctx))
}

// promptFor runs a prompt that a command made, and in which no reference may expand.
func (s *Session) promptFor(ctx context.Context, in Input) error {
	in.Pasted = []transcript.Span{{End: len(in.Text)}}
	return s.runPrompt(ctx, in)
}

func (s *Session) runPrompt(ctx context.Context, in Input) error {
	in.Mode = modes.Prompt
	if !s.runNested(ctx, modes.Prompt, in).OK() {
		return slash.ErrReported
	}
	return nil
}

// editOwnFile opens one of workbench's files in the user's editor, and then calls edited.
func (s *Session) editOwnFile(path string, edited func()) (string, error) {
	if !s.opts.Interactive {
		return fmt.Sprintf("There is no screen to open an editor on. The file is %s.", path), nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	// The editor would make a new file readable by all.
	file, err := os.OpenFile(path, os.O_CREATE, 0o600)
	if err != nil {
		return "", err
	}
	s.intend(EditFile{Path: path, Done: func(err error) {
		edited()
		if err != nil {
			s.Warn(err)
		}
	}})
	return "", file.Close()
}
