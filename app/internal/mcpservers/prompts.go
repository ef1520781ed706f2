package mcpservers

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

// PromptCommands are the prompts that the servers have listed so far.
func (s *Servers) PromptCommands() []slash.Command {
	var table []slash.Command
	for _, status := range s.pool.Statuses() {
		for _, prompt := range status.Prompts {
			table = append(table, s.promptCommand(status.Name, promptName(status.Name, prompt.Name), prompt.Usage(), transcript.Brief(prompt.Description)))
		}
	}
	return table
}

// PromptCommand takes /SERVER:PROMPT as a command even before that server has said which prompts it has.
func (s *Servers) PromptCommand(name string) *slash.Command {
	for _, server := range s.names() {
		if strings.HasPrefix(name, promptName(server, "")) {
			command := s.promptCommand(server, name, "[ARGUMENTS]", "A prompt of the MCP server "+server)
			return &command
		}
	}
	return nil
}

func (s *Servers) promptCommand(server, name, usage, help string) slash.Command {
	run := func(ctx context.Context, argument string) (string, error) {
		s.start()
		status, err := s.pool.Status(ctx, server)
		if err != nil {
			return "", err
		}
		at := slices.IndexFunc(status.Prompts, func(prompt mcp.Item) bool { return promptName(server, prompt.Name) == name })
		if at < 0 {
			return "", fmt.Errorf("there is no such prompt; /mcp prompts %s lists them", server)
		}
		blocks, err := s.pool.Prompt(ctx, server, status.Prompts[at], slash.SplitWords(argument))
		if err != nil {
			return "", err
		}
		return "", s.opts.Prompt(ctx, mcp.Text(blocks), mcp.Images(blocks))
	}
	return slash.Command{Name: name, Group: "MCP prompts", Usage: usage, Help: help, Queue: modes.Prompt, Run: run}
}
