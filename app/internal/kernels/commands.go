package kernels

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"workbench/app/slash"
	"workbench/kernel"
	"workbench/modes"
	"workbench/modes/code"
)

// Commands returns /rerun and /kernel.
func (k *Kernels) Commands() []slash.Command {
	return []slash.Command{{
		Name: "rerun", Group: "Data", Usage: "[N…|stale]", Queue: modes.Code, Run: k.rerunCommand, Complete: slash.Offer("stale"),
		Help: "Run some cells again, or the stale ones; alone, run all to rebuild the variables",
	}, {
		// It waits in no mode's queue, because a restart is the way out of a stuck cell.
		Name: "kernel", Group: "Other", Usage: "[NAME|list|restart|stop|keep|attach ID]",
		Help: "Show, list, switch or restart the kernel",
		Run:  k.kernelCommand,
		Complete: func(before []string) []string {
			words := []string{"list", "restart", "stop", "keep", "attach", code.Local, kernel.Builtin}
			for _, spec := range k.Specs() {
				words = append(words, spec.Name)
			}
			return slash.Offer(words...)(before)
		},
	}}
}

func (k *Kernels) kernelCommand(ctx context.Context, argument string) (string, error) {
	verb, rest, _ := strings.Cut(argument, " ")
	rest = strings.TrimSpace(rest)
	switch {
	case verb == "attach" && rest != "":
		return "", k.opts.Mode.Attach(ctx, rest)
	case verb == "attach" || rest != "":
		return "", errors.New("give a kernel's name, or list, restart, stop, keep or attach ID")
	}
	switch verb {
	case "":
		return k.showKernel(), nil
	case "list":
		return k.listKernels(ctx)
	case "restart":
		return "", k.opts.Mode.Restart(ctx)
	case "stop":
		return "", k.opts.Mode.Stop()
	case "keep":
		return k.keepKernel(ctx)
	}
	return "", k.opts.Mode.Switch(ctx, verb)
}

func (k *Kernels) showKernel() string {
	status := k.opts.Mode.Status()
	if status.ID == "" {
		return fmt.Sprintf("The kernel (%s) is %s. It starts with the first cell; /kernel list shows the others.", status.Label, status.State)
	}
	atExit := "ends, unless you /kernel keep"
	if status.Kept {
		atExit = "runs on, unless you /kernel stop"
	}
	return slash.Table([][]string{
		{"kernel", fmt.Sprintf("%s (%s)", status.Label, status.Implementation)},
		{"language", status.Language + " " + status.Version},
		{"from", status.Place},
		{"id", status.ID},
		{"state", status.State},
		{"at exit", atExit},
	})
}

func (k *Kernels) listKernels(ctx context.Context) (string, error) {
	specs, err := k.opts.Mode.Specs(ctx)
	rows := [][]string{{"To start, with /kernel NAME:"}}
	for _, spec := range specs {
		if spec.Fault != nil {
			spec.DisplayName = spec.Fault.Error()
		}
		rows = append(rows, []string{"  " + spec.Name, spec.DisplayName})
	}
	// A gateway may refuse to list its kernels.
	running, _ := k.opts.Mode.Running(ctx)
	if len(running) > 0 {
		rows = append(rows, []string{"Running, for /kernel attach ID:"})
	}
	for _, found := range running {
		if found.ID == k.opts.Mode.Status().ID {
			found.Name = strings.TrimSpace(found.Name + " (in use)")
		}
		rows = append(rows, []string{"  " + found.ID, found.Name})
	}
	return slash.Table(rows), err
}

func (k *Kernels) keepKernel(ctx context.Context) (string, error) {
	id, err := k.opts.Mode.Keep(ctx)
	if err != nil {
		return "", err
	}
	flags := "-k " + id
	if gateway := k.opts.Mode.Status().Gateway; gateway != "" {
		flags = "--gateway " + gateway + " " + flags
	}
	return fmt.Sprintf("The kernel will run on after you quit, until /kernel stop. Resume this session to use it again, or run: workbench %s", flags), nil
}
