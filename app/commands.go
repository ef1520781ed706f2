package app

import (
	"context"
	"fmt"
	"slices"

	"workbench/app/slash"
	"workbench/modes"
)

// Command is one entry of the slash command table.
type Command = slash.Command

// Commands returns the command table, with the skills and MCP prompts known now.
func (s *Session) Commands() []Command {
	table := slices.Concat(
		s.modeCommands(), s.transcriptCommands(), s.turnCommands(), s.history.Commands(), s.notebooks.Commands(),
		s.models.Commands(), s.setup.Commands(), s.gateCommands(), s.Undo.Commands(), s.toolCommands(), s.kernelCommands(), s.guidanceCommands(),
	)
	if s.opts.Commands != nil {
		table = append(table, s.opts.Commands(s)...)
	}
	slices.SortStableFunc(table, func(a, b Command) int {
		return slices.Index(slash.Groups, a.Group) - slices.Index(slash.Groups, b.Group)
	})
	// Last, so that no skill or server can take a built-in name.
	return append(table, s.discoveredCommands()...)
}

func (s *Session) command(name string) *Command {
	for _, c := range s.Commands() {
		if c.Name == name || slices.Contains(c.Aliases, name) {
			return &c
		}
	}
	return s.mcp.PromptCommand(name)
}

func (s *Session) modeCommands() []Command {
	var table []Command
	for _, mode := range modes.All {
		table = append(table, Command{
			Name: string(mode), Group: "Modes", Help: fmt.Sprintf("Switch to %s mode", mode),
			Run: func(context.Context, string) (string, error) {
				s.intendFrom(commandQueue, SwitchMode{mode})
				return "", nil
			},
		})
	}
	return append(table,
		Command{Name: "help", Group: "Modes", Help: "List the commands", Run: s.help},
		Command{
			Name: "exit", Aliases: []string{"quit"}, Group: "Modes", Help: "Quit",
			Run: func(context.Context, string) (string, error) { s.intendFrom(commandQueue, Quit{}); return "", nil },
		},
	)
}

func (s *Session) help(context.Context, string) (string, error) {
	var rows [][]string
	group := ""
	for _, c := range s.Commands() {
		if c.Group != group {
			group = c.Group
			rows = append(rows, []string{""}, []string{group})
		}
		rows = append(rows, []string{"  " + c.Synopsis(), c.Help})
	}
	return "Start an input with ; for code, . for a prompt or ! for the shell. F1 lists every key.\n" + slash.Table(rows), nil
}
