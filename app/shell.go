package app

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"workbench/app/config"
	"workbench/modes"
	"workbench/modes/shell"
	"workbench/modes/shell/history"
	"workbench/transcript"
)

type shellState struct{ shell *shell.Mode }

func (s *Session) wireShell() error {
	s.shell = shell.New(shell.Options{
		Host: s, Shell: os.Getenv("SHELL"), Dir: s.opts.Dir, Environ: os.Environ(),
		Unattended: !s.opts.Interactive,
		Private:    s.Private,
		Cleared:    func() { s.intendFrom(modes.Shell, ClearView{}) },
	})
	s.modes[modes.Shell] = s.shell
	s.switched = append(s.switched, s.followHiddenCommands)
	return nil
}

// followHiddenCommands keeps a command that the user hides or rewrites from reaching the model by
// way of the shell's history, which `ask` reads.
func (s *Session) followHiddenCommands(log *transcript.Log) {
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
			go s.Warn(fmt.Errorf("`ask` may still find that command in your shell's history: %w", err)) // an observer cannot write
		}
	})
}

// Dir is the shell's working directory, which the kernel and the model's commands follow.
func (s *Session) Dir() string {
	if s.shell == nil {
		return s.opts.Dir
	}
	return s.shell.Dir()
}

// environ is the shell's exported environment, or workbench's own before the shell has started.
func (s *Session) environ() []string {
	if s.shell == nil {
		return os.Environ()
	}
	return s.shell.Environ()
}

// Resize sets the size of the terminals that commands run on.
func (s *Session) Resize(cols, rows int) { s.shell.Resize(shell.Size{Cols: cols, Rows: rows}) }

// Console is the user's running command, or a startup file that asks a question, or nil.
func (s *Session) Console() *shell.Console { return s.shell.Console() }

// ModelConsole is the newest running command that is not in the user's shell, or nil.
func (s *Session) ModelConsole() *shell.Console {
	if running := s.shell.Processes(); len(running) > 0 {
		return running[len(running)-1].Console
	}
	return nil
}

// spawn starts cmd on a terminal of its own, with its output live in out. It ends with the session.
// Unless cmd says otherwise, it has the shell's directory and environment.
func (s *Session) spawn(cmd *exec.Cmd, out transcript.Scope) (*shell.Process, error) {
	if cmd.Dir == "" {
		cmd.Dir = s.Dir()
	}
	if cmd.Env == nil {
		cmd.Env = s.environ()
	}
	return s.shell.Spawn(cmd, out)
}

// runAside runs a command of the user's without their shell's session, which may be busy.
func (s *Session) runAside(ctx context.Context, command string, out transcript.Scope) (exit int, err error) {
	cmd, err := s.shell.Aside(command)
	if err != nil {
		return 0, err
	}
	process, err := s.spawn(cmd, out)
	if err != nil {
		return 0, err
	}
	defer context.AfterFunc(ctx, process.Stop)()
	return process.Wait(), ctx.Err()
}

// QuitWarning says what quitting would hang up on, or is empty.
func (s *Session) QuitWarning() string {
	switch jobs := s.shell.Jobs() + len(s.shell.Processes()); {
	case s.Busy(modes.Shell):
		return "A command is still running."
	case jobs == 1:
		return "A job is still running."
	case jobs > 1:
		return fmt.Sprintf("%d jobs are still running.", jobs)
	}
	return ""
}
