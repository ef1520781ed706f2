package main

import (
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"workbench/app"
	"workbench/app/host"
	"workbench/modes"
	"workbench/modes/shell/integration"
	"workbench/ui"
	"workbench/ui/plain"
)

// picker is the value of a bare -r.
const picker = "true"

// optionalValue passes for a switch, so that the help does not show picker as a value to type.
type optionalValue struct{ pflag.Value }

func (optionalValue) Type() string { return "bool" }

// screenFlags are the flags of the full screen alone.
type screenFlags struct {
	prompt, noRun bool
	notebook      string
}

func rootCommand() *cobra.Command {
	f := flags{caller: integration.TakeCaller()}
	var screen screenFlags
	root := &cobra.Command{
		Use:   "workbench [flags] [WORDS...]",
		Short: "Python, a shell and an AI agent on one transcript",
		Long: "A terminal workspace where Python, a shell and an AI agent share one transcript.\n" +
			"Alone it opens the full screen. With words, it answers them as ask does.",
		Args:          cobra.ArbitraryArgs,
		SilenceErrors: true,
		SilenceUsage:  true,

		SuggestionsMinimumDistance: 2,
		PersistentPreRunE: func(cmd *cobra.Command, words []string) error {
			if cmd.HasParent() {
				dismissEarlyHost()
			}
			return f.startDebugLog(cmd, words)
		},
		RunE: func(cmd *cobra.Command, words []string) error {
			// The prefix after -r is optional, which the flag parser cannot express.
			if f.session.Resume == picker && len(words) > 0 {
				f.session.Resume = words[0]
				if err := cmd.Flags().Parse(words[1:]); err != nil {
					return usageError{err}
				}
				words = cmd.Flags().Args()
				if err := f.startDebugLog(cmd, words); err != nil {
					return err
				}
				if named, _, _ := cmd.Find(words); named != cmd {
					return misuse("put -r after the command: workbench %s -r %s", named.Name(), f.session.Resume)
				}
			}
			if len(words) == 0 && f.target == "" && !f.commandOnly && !f.json && !plain.StdinIsPiped() {
				return openScreen(&f, screen)
			}
			dismissEarlyHost()
			if f.session.Resume == picker || screen.notebook != "" {
				return misuse("-l and a bare -r open the full screen, which takes no question and no piped input")
			}
			if err := nearMiss(cmd, words); err != nil {
				return err
			}
			return f.ask(words)
		},
	}
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usageError{err} })
	f.addCommon(root)
	set := root.Flags()
	f.addAsk(set)
	resume := set.Lookup("resume")
	resume.Value = optionalValue{resume.Value}
	resume.NoOptDefVal = picker
	resume.Usage = "resume by a picker, or by an id's `[PREFIX]`"
	set.BoolVarP(&screen.prompt, "prompt", "p", false, "open in prompt mode")
	set.StringVarP(&screen.notebook, "load", "l", "", "start from the notebook at `PATH`, running it")
	set.BoolVar(&screen.noRun, "no-run", false, "with -l, run no cell")
	root.AddCommand(
		askCommand(&f), runCommand(&f), shellCommand(), initCommand(), configCommand(&f), roleCommand(&f), sessionsCommand(&f),
		setupCommand(&f), doctorCommand(&f), toolsCommand(&f), purgeCommand(), completionCommand(), manCommand(),
		serveCommand(serveMCPCommand(&f), serveACPCommand(&f), serveJSONCommand(&f)),
	)
	root.SetHelpCommand(helpCommand())
	giveVersion(root, buildVersion())
	return root
}

// giveVersion makes --version work on every command.
func giveVersion(cmd *cobra.Command, version string) {
	cmd.Version = version
	for _, sub := range cmd.Commands() {
		giveVersion(sub, version)
	}
}

func onTerminal() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd()))
}

func openScreen(f *flags, screen screenFlags) error {
	session, err := f.options()
	if err != nil {
		return err
	}
	if !onTerminal() {
		return misuse("the full screen needs a terminal: in a script, use `workbench run` or `workbench ask`")
	}
	var opts ui.Options
	if session.Resume == picker {
		opts.Pick = true
		session.Resume = ""
	}
	if screen.prompt {
		opts.Mode = modes.Prompt
	}
	if screen.notebook != "" {
		load := "/load --run "
		if screen.noRun {
			load = "/load --no-run "
		}
		opts.Submit = []app.Input{{Text: load + screen.notebook}}
	}
	return runScreen(host.Order{Session: session, Debug: f.debug}, opts, f.worktree)
}
