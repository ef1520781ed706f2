package command

import (
	"context"
	"errors"
	"fmt"
	"time"

	"workbench/transcript"
)

var errKernelBusy = errors.New("the kernel is busy")

// BehindCell calls run, which waits for the kernel. If the user's cell has that, both the user and the model
// are told, and the wait is given up after patience.
func BehindCell(ctx context.Context, out transcript.Scope, patience time.Duration, run func(context.Context) error) error {
	isRunningCell := func(b *transcript.Block) bool { return b.Kind == transcript.Code && b.State == transcript.Running }
	cell := out.Log.Snapshot().Last(isRunningCell)
	if cell == nil {
		return run(ctx)
	}
	out.Add(transcript.Block{Kind: transcript.Notice, Text: fmt.Sprintf("This waits for your cell %d.", cell.Exchange)})
	waiting, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	timer := time.AfterFunc(patience, func() {
		if now := out.Log.Block(cell.ID); now != nil && isRunningCell(now) {
			giveUp(errKernelBusy)
		}
	})
	defer timer.Stop()
	err := run(waiting)
	if err != nil && errors.Is(context.Cause(waiting), errKernelBusy) {
		return fmt.Errorf("not run: a cell of the user's has kept the kernel busy for %s. Use the shell, or tell the user", patience)
	}
	if ctx.Err() == nil {
		out.Add(transcript.Block{Kind: transcript.Result, Text: "[This waited for a cell of the user's, which may have changed the variables.]"})
	}
	return err
}
