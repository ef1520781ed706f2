package main

import "github.com/spf13/cobra"

// serveCommand has a subcommand for each protocol.
func serveCommand(protocols ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve PROTOCOL",
		Short: "Serve another program on standard input and output",
		RunE: func(_ *cobra.Command, words []string) error {
			if len(words) == 0 {
				return misuse("serve needs the name of a protocol")
			}
			return misuse("serve knows no protocol named %q", words[0])
		},
	}
	cmd.AddCommand(protocols...)
	return cmd
}
