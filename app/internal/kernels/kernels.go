// Package kernels lets the user manage the session's kernel, and rebuild its variables.
package kernels

import (
	"context"
	"sync"

	"workbench/app/slash"
	"workbench/kernel"
	"workbench/modes/code"
	"workbench/transcript"
)

// Options is what Kernels needs.
type Options struct {
	Host slash.Host
	Mode *code.Mode
	// Machine is where local kernels start now.
	Machine func() kernel.Local
	// Interactive is set when the user can be asked before cells run again.
	Interactive bool
	// AddsPrivately reports whether what the command under ctx adds is kept from the model.
	AddsPrivately func(context.Context) bool
	// RunAgain runs the code of a cell or a call as a new cell, for the command under ctx.
	RunAgain func(ctx context.Context, cell *transcript.Block) transcript.State
}

// Kernels is /kernel and /rerun. Any goroutine may use it.
type Kernels struct {
	opts Options
	// libraries holds what Library has found, by Python and name.
	libraries sync.Map
}

// New starts no kernel.
func New(opts Options) *Kernels { return &Kernels{opts: opts} }

// Specs are the kernels that are installed on this machine.
func (k *Kernels) Specs() []kernel.Spec { return k.opts.Machine().Specs() }

// Start is for those who need the kernel's Language, which it tells once it has started.
func (k *Kernels) Start(ctx context.Context) error {
	return k.opts.Mode.Exec(ctx, "", "", transcript.Scope{Log: transcript.NewLog()})
}

// Language is the kernel's language.
func (k *Kernels) Language() string { return k.opts.Mode.Language() }

// Label names the kernel and its state. It is cheap.
func (k *Kernels) Label() string {
	status := k.opts.Mode.Status()
	switch status.State {
	case "off":
		return ""
	case "idle":
		return status.Label
	}
	return status.Label + " " + status.State
}
