// Package undo knows what the model changed on disk, and puts it back.
package undo

import (
	"cmp"
	"context"
	"slices"

	"workbench/app/internal/undo/checkpoint"
	"workbench/app/slash"
	"workbench/kernel/checkout"
	"workbench/modes"
	"workbench/modes/prompt/tools"
	"workbench/transcript"
)

// Options is what a History needs.
type Options struct {
	Host slash.Host
	// Workspace is the folder that the model may work in, or empty.
	Workspace func() string
	// Interactive is whether /rewind may ask what to take back.
	Interactive bool
	// Rewind ends the transcript before an exchange, and returns what to tell the user.
	Rewind func(root *transcript.Block) string
}

// History is the changes of one session. Any goroutine may use it.
type History struct {
	opts        Options
	changeCache changeCache
	watcher     checkpoint.Watcher
}

// New returns a History, and touches no file yet.
func New(opts Options) *History { return &History{opts: opts} }

// Journal is the record of the current transcript.
func (h *History) Journal() checkpoint.Journal { return checkpoint.Journal{Log: h.opts.Host.Log()} }

// CanRedo reports whether the last change of files was an undo.
func (h *History) CanRedo() bool { return h.Journal().PlanRedo() != nil }

// Commands returns /rewind, /undo and /redo.
func (h *History) Commands() []slash.Command {
	return []slash.Command{
		{
			Name: "rewind", Group: "Transcript", Usage: "N [transcript|files|both]", Queue: modes.Prompt, Run: h.rewindCommand,
			Help: "Go back to before exchange N: the transcript, the files or both",
			Complete: func(before []string) []string {
				return [][]string{nil, rewindTargets, consents, nil}[min(len(before), 3)]
			},
		},
		{
			Name: "undo", Group: "Transcript", Usage: "[FILE] [all|edits]", Queue: modes.Prompt, Run: h.undoFiles, Complete: h.completeUndo,
			Help: "Restore the files that the model changed in its last turn, or one file",
		},
		{
			Name: "redo", Group: "Transcript", Usage: "[all]", Queue: modes.Prompt, Run: h.redoFiles, Complete: slash.Offer(consentAll),
			Help: "Reverse the last /undo",
		},
	}
}

// Watch records for /undo what changes while run runs: the named files, and those of the shell's
// repository and the workspace'h.
func (h *History) Watch(ctx context.Context, out transcript.Scope, named []string, run func()) {
	var repositories []string
	for _, dir := range []string{h.opts.Host.Dir(), cmp.Or(h.opts.Workspace(), h.opts.Host.Dir())} {
		if root := checkout.Top(tools.Resolve("/", dir)); root != "" && !slices.Contains(repositories, root) {
			repositories = append(repositories, root)
		}
	}
	if err := h.watcher.Around(ctx, checkpoint.Journal{Log: out.Log}, out.Parent, repositories, named, run); err != nil {
		out.Add(transcript.Block{Kind: transcript.Notice, Text: "/undo may miss what this changed: " + err.Error()})
	}
}
