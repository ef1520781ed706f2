package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"workbench/app/config"
	"workbench/app/slash"
	"workbench/transcript"
	"workbench/ui/editor"
	"workbench/ui/plain"
)

// subcommand is a command that takes a few arguments and may print some text, even when it fails.
func subcommand(use, short string, args cobra.PositionalArgs, do func(args []string) (string, error)) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: args, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(_ *cobra.Command, args []string) error {
			text, err := do(args)
			if text != "" {
				_, printErr := fmt.Println(strings.TrimRight(text, "\n"))
				err = cmp.Or(err, printErr)
			}
			return err
		},
	}
}

// completing offers names for a command's first argument.
func completing(names func() []string, cmd *cobra.Command) *cobra.Command {
	cmd.ValidArgsFunction = func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return names(), cobra.ShellCompDirectiveNoFileComp
	}
	return cmd
}

func (f *flags) configOptions() config.Options {
	return config.Options{Path: f.session.ConfigPath, Flags: f.session.Settings}
}

// withConfig gives a subcommand the settings, and opens no session.
func (f *flags) withConfig(do func(c *config.Config, args []string) (string, error)) func([]string) (string, error) {
	return func(args []string) (string, error) {
		c, err := config.Load(f.configOptions())
		if err != nil {
			return "", err
		}
		return do(c, args)
	}
}

func showSettings(c *config.Config, args []string) (string, error) {
	entries, err := c.Find(strings.Join(args, ""))
	return slash.Table(config.Rows(entries)), errors.Join(errors.Join(c.Problems()...), err)
}

func listSections([]string) (string, error) {
	var rows [][]string
	for _, section := range config.Sections() {
		keys := strings.Join(config.Keys(section), ", ")
		rows = append(rows, []string{section, transcript.Brief(strings.ReplaceAll(keys, section+".", ""))})
	}
	return slash.Table(rows), nil
}

// saveSetting needs a session, which alone knows the providers and themes.
func (f *flags) saveSetting(args []string) (string, error) {
	return "", f.serve(plain.Options{Silent: true}, func(front *plain.Front) error { return front.Session.Save(front.Context, args[0], args[1]) })
}

func configCommand(f *flags) *cobra.Command {
	show := f.withConfig(showSettings)
	export := subcommand("export [SECTION]", "Print a settings file that explains every setting", takes(0, 1),
		func(args []string) (string, error) { return config.Template(strings.Join(args, "")) })
	export.Aliases = []string{"template"}
	cmd := subcommand("config", "Show or change the settings", takes(0, 0), show)
	cmd.AddCommand(
		completing(config.Sections, subcommand("show [PREFIX]", "List the settings, and where each value comes from", takes(0, 1), show)),
		completing(config.Sections, export),
		subcommand("sections", "List the sections", takes(0, 0), listSections),
		completing(func() []string { return config.Keys("") }, subcommand("set KEY VALUE", "Save one setting", takes(2, 2), f.saveSetting)),
		subcommand("edit", "Open the settings file in your editor, and then check it", takes(0, 0), func([]string) (string, error) {
			path := f.configOptions().File()
			if err := edit(path, config.EnsureFile(path)); err != nil {
				return "", err
			}
			_, err := show(nil)
			return "", err
		}),
	)
	return cmd
}

func edit(path string, err error) error {
	if err != nil {
		return err
	}
	return editor.File(path)
}

func roleCommand(f *flags) *cobra.Command {
	list := f.withConfig(func(c *config.Config, _ []string) (string, error) {
		return cmp.Or(slash.Table(c.RoleRows("default")), config.NoRoles), nil
	})
	names := func() []string { return config.Roles().Names() }
	create := subcommand("create NAME [TEXT...]", "Make a role, from the text or in your editor", takes(1, anyNumber),
		func(args []string) (string, error) {
			path, err := config.Roles().Create(args[0], strings.Join(args[1:], " "))
			if err == nil && len(args) == 1 && onTerminal() {
				err = edit(path, nil)
			}
			return path, err
		})
	create.Flags().SetInterspersed(false)
	cmd := subcommand("role", "List, make or choose roles", takes(0, 0), list)
	cmd.AddCommand(
		subcommand("list", "List the roles", takes(0, 0), list),
		create,
		completing(names, subcommand("edit NAME", "Open a role in your editor", takes(1, 1),
			func(args []string) (string, error) { return "", edit(config.Roles().Find(args[0])) })),
		completing(names, subcommand("remove NAME", "Delete a role", takes(1, 1),
			f.withConfig(func(c *config.Config, args []string) (string, error) { return "", c.RemoveRole(args[0]) }))),
		completing(names, subcommand("default NAME|none", "Choose the role that sessions start with", takes(1, 1),
			f.withConfig(func(c *config.Config, args []string) (string, error) { return "", c.SetDefaultRole(args[0]) }))),
	)
	return cmd
}
