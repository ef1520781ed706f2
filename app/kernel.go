package app

import (
	"context"

	"workbench/kernel"
	"workbench/modes"
	"workbench/modes/code"
	"workbench/transcript"
)

type kernelState struct{ code *code.Mode }

func (s *Session) wireKernel() (err error) {
	opts := code.Options{
		Host: s, Name: s.Settings().Kernel.Name, Attach: s.opts.Attach, Machine: s.machine,
		Compose: func(text string) {
			s.intendFrom(modes.Code, Compose{Input{Mode: modes.Code, Text: text, Literal: true}})
		},
		Quit:  func() { s.intendFrom(modes.Code, Quit{}) },
		Clear: func() { s.intendFrom(modes.Code, ClearView{}) },
	}
	if s.opts.Gateway != "" {
		opts.Gateway, err = kernel.NewGateway(s.opts.Gateway, s.machine().Env)
	} else if opts.Attach != "" {
		_, err = s.machine().Find(s.ctx, opts.Attach)
	}
	if err != nil {
		return err
	}
	s.code = code.New(opts)
	s.modes[modes.Code] = s.code
	s.switched = append(s.switched, s.code.Resume)
	return nil
}

func (s *Session) machine() kernel.Local {
	return kernel.Local{Dir: s.Dir(), Env: s.environ(), TCP: s.Settings().Kernel.Sockets == "tcp"}
}

// KernelLabel names the kernel and its state for the status bar. It is cheap.
func (s *Session) KernelLabel() string {
	switch status := s.code.Status(); status.State {
	case "off":
		return ""
	case "idle":
		return status.Label
	default:
		return status.Label + " " + status.State
	}
}

// Language is the kernel's language, for highlighting. It is cheap.
func (s *Session) Language() string { return s.code.Language() }

// KernelMissing says why code mode cannot run, as when there is no Python. It starts nothing.
func (s *Session) KernelMissing() error { return s.code.Missing() }

// Variable is one name in the kernel.
type Variable = kernel.Variable

// Variables lists the kernel's variables. It waits for a running cell, and starts no kernel.
func (s *Session) Variables(ctx context.Context) ([]Variable, error) { return s.code.Variables(ctx) }

// runCode runs code that is not the user's typing, without stdin. A failing cell is an error:
// a kernel.Exception, whose traceback is in out already.
func (s *Session) runCode(ctx context.Context, code string, out transcript.Scope) error {
	return s.code.Exec(ctx, "", code, out)
}

// describeValue evaluates an expression and describes its value for the model.
func (s *Session) describeValue(ctx context.Context, expression string) (string, error) {
	return s.code.Describe(ctx, expression)
}
