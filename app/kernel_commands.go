package app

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

func (s *Session) kernelCommands() []Command {
	return []Command{{
		Name: "rerun", Group: "Other", Queue: modes.Code, Run: s.rerunSession,
		Help: "Run this session's cells again, to rebuild the variables",
	}, {
		// It waits in no mode's queue, because a restart is the way out of a stuck cell.
		Name: "kernel", Group: "Other", Usage: "[NAME|list|restart|stop|keep|attach ID]",
		Help: "Show, list, switch or restart the kernel",
		Run:  s.kernelCommand,
		Complete: func(before []string) []string {
			words := []string{"list", "restart", "stop", "keep", "attach", code.Local, kernel.Builtin}
			for _, spec := range s.machine().Specs() {
				words = append(words, spec.Name)
			}
			return slash.Offer(words...)(before)
		},
	}}
}

func (s *Session) kernelCommand(ctx context.Context, argument string) (string, error) {
	verb, rest, _ := strings.Cut(argument, " ")
	switch rest = strings.TrimSpace(rest); {
	case verb == "attach" && rest != "":
		return "", s.code.Attach(ctx, rest)
	case verb == "attach" || rest != "":
		return "", errors.New("give a kernel's name, or list, restart, stop, keep or attach ID")
	}
	switch verb {
	case "":
		return s.showKernel(), nil
	case "list":
		return s.listKernels(ctx)
	case "restart":
		return "", s.code.Restart(ctx)
	case "stop":
		return "", s.code.Stop()
	case "keep":
		return s.keepKernel(ctx)
	}
	return "", s.code.Switch(ctx, verb)
}

func (s *Session) showKernel() string {
	status := s.code.Status()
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

func (s *Session) listKernels(ctx context.Context) (string, error) {
	specs, err := s.code.Specs(ctx)
	rows := [][]string{{"To start, with /kernel NAME:"}}
	for _, spec := range specs {
		if spec.Fault != nil {
			spec.DisplayName = spec.Fault.Error()
		}
		rows = append(rows, []string{"  " + spec.Name, spec.DisplayName})
	}
	// A gateway may refuse to list its kernels.
	running, _ := s.code.Running(ctx)
	if len(running) > 0 {
		rows = append(rows, []string{"Running, for /kernel attach ID:"})
	}
	for _, found := range running {
		if found.ID == s.code.Status().ID {
			found.Name = strings.TrimSpace(found.Name + " (in use)")
		}
		rows = append(rows, []string{"  " + found.ID, found.Name})
	}
	return slash.Table(rows), err
}

func (s *Session) keepKernel(ctx context.Context) (string, error) {
	id, err := s.code.Keep(ctx)
	if err != nil {
		return "", err
	}
	flags := "-k " + id
	if gateway := s.code.Status().Gateway; gateway != "" {
		flags = "--gateway " + gateway + " " + flags
	}
	return fmt.Sprintf("The kernel will run on after you quit, until /kernel stop. Resume this session to use it again, or run: workbench %s", flags), nil
}
