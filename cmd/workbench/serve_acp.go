package main

import (
	"context"
	"os"
	"os/signal"

	"github.com/spf13/cobra"

	"workbench/app/serve/acp"
	"workbench/kernel/sys"
)

func serveACPCommand(f *flags) *cobra.Command {
	return &cobra.Command{
		Use:   "acp [flags]",
		Short: "Be the agent in an editor",
		Long: "Speaks the Agent Client Protocol, for Zed, Neovim or any other client.\n" +
			"Flags such as --model apply to each session that the editor opens.",
		RunE: func(cmd *cobra.Command, words []string) error {
			if len(words) > 0 {
				return misuse("serve acp takes only flags")
			}
			options, err := f.options()
			if err != nil {
				return err
			}
			ctx, stop := untilHangUp(cmd.Context())
			defer stop()
			return acp.Serve(ctx, acp.Options{Session: options, Version: buildVersion(), In: os.Stdin, Out: os.Stdout})
		},
	}
}

// untilHangUp ends at a signal to stop. A write to a closed pipe only fails, so sessions can close in order.
func untilHangUp(ctx context.Context) (context.Context, context.CancelFunc) {
	signal.Notify(make(chan os.Signal, 1), sys.BrokenPipe)
	return signal.NotifyContext(ctx, sys.Interrupt, sys.Terminate, sys.HangUp)
}
