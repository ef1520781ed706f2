package code

import (
	"context"
	"errors"

	"workbench/kernel"
	"workbench/modes"
)

// runCell is Execute, but the session's end does not interrupt a cell in a kernel that outlives it.
// Closing the mode then ends the wait.
func (k *instance) runCell(ctx context.Context, cell kernel.Cell) (kernel.Reply, error) {
	if ctx.Err() != nil {
		return kernel.Reply{}, context.Cause(ctx)
	}
	running, interrupt := context.WithCancelCause(context.WithoutCancel(ctx))
	defer interrupt(nil)
	stop := context.AfterFunc(ctx, func() {
		if !k.runsOn(ctx) {
			interrupt(context.Cause(ctx))
		}
	})
	defer stop()
	reply, err := k.Execute(running, cell)
	if err != nil && k.runsOn(ctx) {
		const note = "\nThe session ended here. This cell ran on in its kernel, and the rest of its output was not recorded.\n"
		cell.Show(kernel.Output{Type: kernel.Stream, Name: "stderr", Text: note})
	}
	return reply, err
}

func (k *instance) runsOn(ctx context.Context) bool {
	return k.Kept() && errors.Is(context.Cause(ctx), modes.ErrSessionEnded)
}
