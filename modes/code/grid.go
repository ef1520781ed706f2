package code

import (
	"context"
	"errors"
	"time"

	"workbench/kernel"
	"workbench/kernel/tabular"
)

// lookGrace is how long a cancelled look at a table may go on. Most end by then, and spare the kernel an interrupt.
const lookGrace = 300 * time.Millisecond

// otherClientPause is the time between two checks on a kernel that is running another program's code.
const otherClientPause = 100 * time.Millisecond

// Table answers a request of the grid. It waits for the kernel to be free, and then calls began.
// Only a view's first version starts a kernel.
func (m *Mode) Table(ctx context.Context, request tabular.Request, began func()) (reply tabular.Reply, err error) {
	if m.running() == nil && (request.Version > 0 || request.Close) {
		return reply, errors.New("the kernel has stopped")
	}
	err = m.use(ctx, "", func(k *instance) error {
		// Cancelling a request interrupts the kernel, which must not be on another client's work.
		for k.Busy() && k.Err() == nil {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(otherClientPause):
			}
		}
		began()
		patient, cancel := context.WithCancel(m.ctx)
		defer cancel()
		stop := context.AfterFunc(ctx, func() { time.AfterFunc(lookGrace, cancel) })
		defer stop()
		reply, err = k.Table(patient, request)
		return err
	})
	return reply, err
}

// completeColumn offers the names of columns, unless a cell is about to run.
func (m *Mode) completeColumn(k *instance, text string, cursor int) kernel.Completion {
	select {
	case m.turn <- struct{}{}:
		defer m.endTurn()
	default:
		return kernel.Completion{}
	}
	// Not under the key's context, whose end would interrupt the kernel.
	ctx, cancel := context.WithTimeout(m.ctx, assistLimit)
	defer cancel()
	found, _ := k.CompleteColumn(ctx, text, cursor) // with no answer, the kernel's own completions stand
	return found
}
