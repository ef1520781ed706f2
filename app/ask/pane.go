package ask

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"workbench/modes/prompt/tools"
	"workbench/modes/shell/pane"
	"workbench/transcript"
)

const paneToolDescription = "Run a command in the user's tmux pane, and get its output and exit status. " +
	"The pane may be on another host: only this tool reaches it, and the others work on the user's own machine. " +
	"The directory and variables last. The user approves each command. Avoid pagers and full-screen programs, " +
	"and start a server with its output sent to a file and & at the end."

type paneArguments struct {
	Command string `json:"command"`
	Timeout int    `json:"timeout,omitempty" help:"Seconds before it is interrupted"`
}

// PaneTool is a shell tool that types into a tmux pane. In app.Options.Tools it replaces the built-in one.
func PaneTool(ctx context.Context, target pane.Pane, timeout func() time.Duration) tools.Tool {
	program, _ := target.Expand(ctx, "#{pane_current_command}") // a pane that has gone fails its first call
	description := fmt.Sprintf("%s Mind the syntax: the pane runs %s.", paneToolDescription, program)
	return tools.Define("shell", "shell", description, func(ctx context.Context, args paneArguments) (*tools.Action, error) {
		if strings.TrimSpace(args.Command) == "" {
			return nil, errors.New("the command is empty")
		}
		limit := timeout()
		if args.Timeout > 0 {
			const day = 24 * 60 * 60
			limit = time.Duration(min(args.Timeout, day)) * time.Second
		}
		prompt, err := target.Prompt(ctx)
		if err != nil {
			return nil, fmt.Errorf("%w, so nothing was typed", err)
		}
		return paneAction(prompt, args.Command, limit), nil
	})
}

func paneAction(prompt pane.Prompt, command string, limit time.Duration) *tools.Action {
	where := fmt.Sprintf("It is typed into tmux pane %s (%s), whose last line is “%s”", prompt.ID, prompt.Program, prompt.LastLine)
	return &tools.Action{
		Effects: tools.Effects{Command: command, Remote: true, Unconfined: where},
		Title:   command, Preview: command, Language: "bash", Editable: "command",
		Run: func(ctx context.Context, grant tools.Grant) error {
			ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("the command timed out after %s", limit))
			defer cancel()
			result, err := prompt.Run(ctx, command)
			if result.Output != "" {
				grant.Out.Add(transcript.Block{Kind: transcript.Output, Text: transcript.Inert(result.Output) + "\n"})
			}
			switch {
			case err != nil:
				return err
			case result.Exit != 0:
				return fmt.Errorf("exit status %d", result.Exit)
			}
			grant.Answer("exit status 0", "")
			return nil
		},
	}
}
