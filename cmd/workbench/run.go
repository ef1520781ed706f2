package main

import (
	"github.com/spf13/cobra"

	"workbench/app"
	"workbench/ui/plain"
)

func runCommand(f *flags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [flags] INPUT...",
		Short: "Run inputs without a screen, and print their outputs",
		Long: "Each argument is one submission, as if typed in code mode: start it with ! for\n" +
			"the shell, . for a prompt or / for a command. All of them run, in order.\n" +
			"The exit status is 1 if any failed.",
		Example: "  workbench run 'x = 6 * 7' 'x' '!ls' '.what is x?'",
		RunE: func(_ *cobra.Command, inputs []string) error {
			if len(inputs) == 0 {
				return misuse("run needs at least one input")
			}
			return f.inSession(func(front *plain.Front) error {
				for _, text := range inputs {
					front.Run(app.Input{Text: text})
				}
				return nil
			})
		},
	}
	f.addSession(cmd.Flags())
	return cmd
}

// inSession does work in the session that the flags describe, with no screen.
func (f *flags) inSession(work func(*plain.Front) error) error {
	return f.serve(plain.Options{JSON: f.json}, work)
}

func (f *flags) serve(opts plain.Options, work func(*plain.Front) error) error {
	session, err := f.options()
	if err != nil {
		return err
	}
	opts.Session = session
	return plain.Serve(opts, work)
}
