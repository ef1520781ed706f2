package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"workbench/app/config"
	"workbench/modes"
	"workbench/modes/shell/integration"
	"workbench/ui/plain"
)

func setupCommand(f *flags) *cobra.Command {
	return subcommand("setup", "Choose a model, and add ctrl-G to your shell", takes(0, 0), func([]string) (string, error) {
		return "", f.inSession(func(front *plain.Front) error {
			text, err := front.Session.Setup(front.Context)
			if errors.Is(err, modes.ErrDismissed) {
				front.Say("The model is unchanged.")
			} else if err != nil {
				return err
			} else {
				front.Say(text)
			}
			return offerIntegration(front, f.caller.Shell)
		})
	})
}

func offerIntegration(front *plain.Front, shell string) error {
	rc, exists := integration.RCFor(shell)
	if !exists || rc.Installed() || !modes.Confirm(front.Context, front.Session, modes.Question{
		Title:   "Add this line to " + rc.Path + "?",
		Detail:  "With it, ctrl-G turns words into a command, and ask sees your last command.",
		Preview: rc.Line, Language: "bash",
	}) {
		return nil
	}
	if err := rc.Install(); err != nil {
		return err
	}
	front.Say("Added. It works in each new shell.")
	return nil
}

func doctorCommand(f *flags) *cobra.Command {
	var reset bool
	cmd := subcommand("doctor [flags]", "Check the settings, keys, kernel, shell, servers and terminal", takes(0, 0), func([]string) (string, error) {
		if reset {
			backup, err := config.Reset(f.configOptions().File())
			if backup != "" {
				fmt.Printf("Your old settings are in %s\n\n", backup)
			}
			if err != nil {
				return "", err
			}
		}
		return "", f.serve(plain.Options{Silent: true}, func(front *plain.Front) error { return front.Doctor(f.caller.Shell) })
	})
	cmd.Flags().BoolVar(&reset, "reset", false, "first back up config.toml, and go back to the defaults")
	return cmd
}

func toolsCommand(f *flags) *cobra.Command {
	manage := func(words ...string) (string, error) {
		return "", f.inSession(func(front *plain.Front) error {
			text, err := front.Session.ManageTools(front.Context, words)
			if text != "" {
				front.Say(text)
			}
			return err
		})
	}
	list := func([]string) (string, error) { return manage() }
	cmd := subcommand("tools", "List the model's tools and their policy, or change a rule", takes(0, 0), list)
	cmd.AddCommand(subcommand("list", "List the tools and the rules", takes(0, 0), list))
	for verb, short := range map[string]string{
		"allow": "Let calls run unasked", "ask": "Always ask about some calls", "deny": "Never run some calls", "remove": "Remove a rule",
	} {
		var project bool
		change := subcommand(verb+" [flags] RULE...", short, takes(1, anyNumber), func(rule []string) (string, error) {
			if project {
				rule = append([]string{"--project"}, rule...)
			}
			return manage(append([]string{verb}, rule...)...)
		})
		change.Flags().SetInterspersed(false)
		change.Flags().BoolVar(&project, "project", false, "in this project alone")
		change.Flags().Bool("everywhere", false, "in every project, as is the default")
		change.MarkFlagsMutuallyExclusive("project", "everywhere")
		cmd.AddCommand(change)
	}
	return cmd
}
