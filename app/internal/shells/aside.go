package shells

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"workbench/app/config"
	"workbench/modes/shell"
	"workbench/modes/shell/history"
	"workbench/transcript"
)

// FollowHiddenCommands keeps a command that the user hides or rewrites from reaching the model by
// way of the shell's history, which `ask` reads.
func (s *Set) FollowHiddenCommands(log *transcript.Log) {
	hidden := history.Hidden(config.HiddenCommandsDir())
	log.Observe(func(op transcript.Op) {
		if !slices.Contains([]transcript.Verb{transcript.OpHide, transcript.OpPrivate, transcript.OpEdit, transcript.OpRestore}, op.Verb) {
			return
		}
		b := log.Block(op.ID)
		if b.Kind != transcript.Shell {
			return
		}
		typed := b.Text
		if b.Original != nil {
			typed = *b.Original
		}
		if !b.Withheld && b.Original == nil {
			hidden.Remove(typed)
		} else if err := hidden.Add(typed); err != nil {
			go s.opts.Host.Warn(fmt.Errorf("`ask` may still find that command in your shell's history: %w", err)) // an observer cannot write
		}
	})
}

// Exported is the value of one of the front shell's exported variables.
func (s *Set) Exported(name string) string {
	for _, variable := range slices.Backward(s.Environ()) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}

// Start runs cmd on a terminal of its own, with its output live in out. It ends with the session.
// Unless cmd says otherwise, it has the shell's directory and environment.
func (s *Set) Start(cmd *exec.Cmd, out transcript.Scope) (*shell.Process, error) {
	if cmd.Dir == "" {
		cmd.Dir = s.Dir()
	}
	if cmd.Env == nil {
		cmd.Env = s.Environ()
	}
	return s.programs.Spawn(cmd, out)
}

// StartForTyping is Start for a cmd that has its directory and environment, and whose input stays open for the caller.
func (s *Set) StartForTyping(cmd *exec.Cmd, out transcript.Scope) (*shell.Process, error) {
	return s.programs.SpawnForTyping(cmd, out)
}

// RunAside runs a command of the user's without their shell's session, which may be busy.
func (s *Set) RunAside(ctx context.Context, command string, out transcript.Scope) (exit int, err error) {
	cmd, err := s.inFront().Aside(command)
	if err != nil {
		return 0, err
	}
	process, err := s.Start(cmd, out)
	if err != nil {
		return 0, err
	}
	stop := context.AfterFunc(ctx, process.Stop)
	defer stop()
	return process.Wait(), ctx.Err()
}

// Processes lists the programs that Start has begun and that still run, oldest first.
func (s *Set) Processes() []*shell.Process { return s.programs.Processes() }
