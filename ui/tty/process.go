package tty

import (
	"context"
	"os"
	"os/exec"
	"os/signal"
	"strings"

	"workbench/kernel/sys"
	"workbench/ui/editor"
)

// ThisProcess is the Front of the terminal that this process was started on.
type ThisProcess struct{}

func (ThisProcess) Getenv(name string) string { return os.Getenv(name) }

func (ThisProcess) Edit(path string) error {
	// With the terminal in line mode, ctrl-\ signals this process too.
	quits := make(chan os.Signal, 1)
	signal.Notify(quits, sys.Quit)
	defer signal.Stop(quits)
	return editor.File(path)
}

func (ThisProcess) Run(ctx context.Context, input string, command ...string) error {
	helper := exec.CommandContext(ctx, command[0], command[1:]...)
	if input != "" {
		helper.Stdin = strings.NewReader(input)
	}
	return sys.Run(helper, sys.Attached)
}

func (ThisProcess) Output(ctx context.Context, command ...string) (string, error) {
	output, err := sys.Output(exec.CommandContext(ctx, command[0], command[1:]...))
	return string(output), err
}
