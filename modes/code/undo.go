package code

import (
	"context"
	"errors"
	"fmt"
	"time"

	"workbench/kernel"
	"workbench/transcript"
)

const (
	// copiesFact is the key under which a log names the kernel that keeps copies for it.
	copiesFact = "kernel.copies"
	// turnPatience outlasts a look at a value, and not a cell that is at work.
	turnPatience = 2 * time.Second
)

// ErrBusy is why variables cannot be reached while a cell runs.
var ErrBusy = errors.New("the kernel is busy")

// KernelOf is the id of the kernel that holds a transcript's variables, or empty.
func KernelOf(log *transcript.Log) string { return recorded(log).ID }

// ExecUndoably is Exec, with copies kept of what the code changes. It lists the changes also when the
// code fails or is interrupted. Calls with one exchange are taken back together.
func (m *Mode) ExecUndoably(ctx context.Context, code, exchange string, out transcript.Scope) (changes []kernel.VariableChange, err error) {
	if isExit(code) {
		return nil, nil
	}
	err = m.use(ctx, "", func(k *instance) error {
		j := job{code: code, origin: out, out: out, undoable: true}
		if !k.CanUndo() {
			return m.executeToEnd(ctx, k, j)
		}
		undoErr := k.SaveVariables(ctx, code)
		runErr := m.executeToEnd(ctx, k, j)
		// After an interrupt undo is wanted most. But a kept kernel may run on when the session has ended.
		if undoErr == nil && k.Err() == nil {
			changes, undoErr = k.VariableChanges(m.ctx, exchange)
		}
		if len(changes) > 0 && out.Log.Fact(copiesFact) != k.ID {
			out.Log.Set(copiesFact, k.ID)
		}
		if exception, refused := errors.AsType[kernel.Exception](undoErr); refused {
			m.warn(fmt.Errorf("/undo does not cover what this call did to the variables: %w", exception))
		}
		return runErr
	})
	return changes, err
}

// followUser tells a kernel that keeps copies of code that undo will not take back.
func (m *Mode) followUser(k *instance, j job) {
	if !j.undoable && k.Err() == nil && j.origin.Log.Fact(copiesFact) == k.ID {
		_ = k.UserRan(m.ctx, j.code) // a restore checks each variable for itself
	}
}

// Uncovered lists the variables that code may change, and that could not be put back. It starts no kernel.
func (m *Mode) Uncovered(ctx context.Context, code string) (uncovered []kernel.VariableChange, err error) {
	if k := m.running(); k == nil || !k.CanUndo() {
		return nil, nil
	}
	err = m.whenFree(ctx, func(k *instance) error {
		uncovered, err = k.Uncovered(ctx, code)
		return err
	})
	return uncovered, err
}

// Reverse takes back changes to variables, or makes them again. Once begun, it is not interrupted.
func (m *Mode) Reverse(ctx context.Context, r kernel.Reversal) (outcomes []kernel.VariableChange, err error) {
	err = m.whenFree(ctx, func(k *instance) error {
		if k.ID != r.Changes[0].Kernel {
			return errors.New("the kernel that held the variables has ended")
		}
		outcomes, err = k.Reverse(m.ctx, r)
		return err
	})
	return outcomes, err
}

// whenFree is use for work that does not wait for a cell.
func (m *Mode) whenFree(ctx context.Context, work func(*instance) error) error {
	waiting, cancel := context.WithTimeoutCause(ctx, turnPatience, ErrBusy)
	defer cancel()
	if m.takeTurn(waiting) != nil {
		return context.Cause(waiting)
	}
	defer m.endTurn()
	k, err := m.await(ctx)
	switch {
	case err != nil:
		return err
	case k.Busy():
		return ErrBusy
	}
	return work(k)
}
