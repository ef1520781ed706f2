package main

import (
	"log/slog"
	"runtime"

	"github.com/spf13/cobra"

	"workbench/app/debuglog"
)

// startDebugLog acts on --debug, once.
func (f *flags) startDebugLog(cmd *cobra.Command, _ []string) error {
	if !f.debug || f.debugStarted {
		return nil
	}
	f.debugStarted = true
	if err := debuglog.Start(); err != nil {
		return err
	}
	slog.Debug("workbench started", "command", cmd.CommandPath(), "version", buildVersion(), "system", runtime.GOOS+"/"+runtime.GOARCH)
	return nil
}
