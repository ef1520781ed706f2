package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"workbench/app"
	"workbench/app/host/guest"
	"workbench/app/serve/jsonrpc"
)

func serveJSONCommand(f *flags) *cobra.Command {
	var inLive bool
	cmd := &cobra.Command{
		Use:   "json [flags]",
		Short: "Let a program submit inputs, and get their events and questions",
		Long:  "Speaks JSON-RPC 2.0, one message a line. The Python package uses it.",
		RunE: func(cmd *cobra.Command, words []string) error {
			if len(words) > 0 {
				return misuse("serve json takes only flags")
			}
			ctx, stop := untilHangUp(cmd.Context())
			defer stop()
			if !inLive {
				return f.serveOwnJSON(ctx)
			}
			client, id, err := f.joinLive()
			if err != nil {
				return err
			}
			return serveJSON(ctx, client, id)
		},
	}
	f.addSession(cmd.Flags())
	_ = cmd.Flags().MarkHidden("json") // the flag is there
	cmd.Flags().BoolVar(&inLive, "live", false, "join this directory's newest live session, or that of -r")
	return cmd
}

func (f *flags) serveOwnJSON(ctx context.Context) error {
	options, err := f.options()
	if err != nil {
		return err
	}
	session, err := app.Open(options)
	if err != nil {
		return err
	}
	client, err := guest.Own(session)
	if err == nil {
		err = serveJSON(ctx, client, session.ID())
	}
	return errors.Join(err, session.Close())
}

func serveJSON(ctx context.Context, client *guest.Client, id string) error {
	defer client.Close()
	return jsonrpc.Serve(ctx, jsonrpc.Options{Session: client, ID: id, In: os.Stdin, Out: os.Stdout})
}
