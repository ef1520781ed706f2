package app

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"workbench/app/internal/tools/mcp"
	"workbench/app/slash"
	"workbench/modes"
	"workbench/transcript"
)

func promptName(server, prompt string) string {
	return strings.Join(strings.Fields(server+":"+prompt), "-")
}

func (s *Session) mcpPromptCommands() []Command {
	var table []Command
	for _, status := range s.mcpPool.Statuses() {
		for _, prompt := range status.Prompts {
			table = append(table, s.promptCommand(status.Name, promptName(status.Name, prompt.Name), prompt.Usage(), transcript.Brief(prompt.Description)))
		}
	}
	return table
}

// mcpPromptCommand takes /SERVER:PROMPT as a command even before that server has said which prompts it has.
func (s *Session) mcpPromptCommand(name string) *Command {
	for _, server := range s.mcpServerNames() {
		if strings.HasPrefix(name, promptName(server, "")) {
			command := s.promptCommand(server, name, "[ARGUMENTS]", "A prompt of the MCP server "+server)
			return &command
		}
	}
	return nil
}

func (s *Session) promptCommand(server, name, usage, help string) Command {
	run := func(ctx context.Context, argument string) (string, error) {
		s.startMCP()
		status, err := s.mcpPool.Status(ctx, server)
		if err != nil {
			return "", err
		}
		at := slices.IndexFunc(status.Prompts, func(prompt mcp.Item) bool { return promptName(server, prompt.Name) == name })
		if at < 0 {
			return "", fmt.Errorf("there is no such prompt; /mcp prompts %s lists them", server)
		}
		blocks, err := s.mcpPool.Prompt(ctx, server, status.Prompts[at], slash.SplitWords(argument))
		if err != nil {
			return "", err
		}
		return "", s.promptFor(ctx, Input{Text: mcp.Text(blocks), Attachments: mcp.Images(blocks)})
	}
	return Command{Name: name, Group: "MCP prompts", Usage: usage, Help: help, Queue: modes.Prompt, Run: run}
}
