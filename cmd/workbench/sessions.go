package main

import (
	"strings"

	"github.com/spf13/cobra"

	"workbench/app"
	"workbench/app/host/live"
	"workbench/ui/plain"
)

func sessionsCommand(f *flags) *cobra.Command {
	list := func(filters []string) (string, error) {
		text, err := app.ListSessions(".", filters)
		if err != nil && text == "" {
			err = misuse("%v. To ask the model, use: workbench ask sessions %s", err, strings.Join(filters, " "))
		}
		return text, err
	}
	cmd := subcommand("sessions [all] [AGE] [work|meta]", "List past sessions; AGE is such as 12h, 7d or 4w", cobra.ArbitraryArgs, list)
	slash := func(name string) func([]string) (string, error) {
		return func(args []string) (string, error) {
			return "", f.inSession(func(front *plain.Front) error {
				front.Run(app.Input{Text: "/" + name + " " + strings.Join(args, " ")})
				return nil
			})
		}
	}
	cmd.AddCommand(
		subcommand("list [all] [AGE] [work|meta]", "The same as sessions alone", cobra.ArbitraryArgs, list),
		subcommand("search WORDS...", "Search all sessions and indexed notes", takes(1, 100), slash("search")),
		subcommand("live", "List the sessions that are running, with their state, memory, directory and title", takes(0, 0), func([]string) (string, error) {
			return live.Table(), nil
		}),
		subcommand("stop ID", "End a live session, with its kernel, shell and jobs", takes(1, 1), func(args []string) (string, error) {
			return live.Stop(args[0])
		}),
		subcommand("delete ID", "Delete a session", takes(1, 1), slash("delete")),
	)
	return cmd
}
