package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"workbench/app"
	"workbench/app/debuglog"
	"workbench/app/host"
	"workbench/app/host/guest"
	"workbench/app/host/link"
	"workbench/modes/prompt/llm/apis"
	"workbench/modes/shell/integration"
	"workbench/ui"
	"workbench/ui/hosted"
)

// beHost is the whole life of a host's process. It returns the exit status.
func beHost() int {
	integration.TakeCaller() // so that no child gets those variables
	err := host.Become(func(ctx context.Context, order host.Order, first *link.Conn) error {
		if order.Debug {
			if err := debuglog.Start(); err != nil {
				return err
			}
			slog.Debug("host started", "version", buildVersion())
		}
		order.Session.Hosted = true
		session, err := openForScreens(order.Session)
		if err == nil {
			hostScreens(ctx, session, first, true)
		}
		return err
	})
	if err != nil && !errors.Is(err, link.ErrGone) {
		fmt.Fprintln(os.Stderr, "workbench:", err)
		return 1
	}
	return 0
}

func openForScreens(options app.Options) (*app.Session, error) {
	options.Interactive = true
	options.Connect, options.Commands = apis.Connect, ui.Commands
	return app.Open(options)
}

// hostScreens serves a session's clients until it ends, and closes it.
func hostScreens(ctx context.Context, session *app.Session, first *link.Conn, listed bool) {
	screens := hosted.New(session)
	host.Run(ctx, first, host.Options{
		Session: session, Listed: listed, Release: buildVersion(), Ending: screens.SaveDraft,
		Serve: map[link.Kind]func(*host.Visit){link.Screen: screens.Serve, guest.Kind: guest.New(session).Serve},
	})
}
