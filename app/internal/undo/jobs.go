package undo

import (
	"slices"

	"workbench/transcript"
)

// Process is a command that a call has started.
type Process interface {
	// Done closes when it has ended.
	Done() <-chan struct{}
	// Wait returns the exit status.
	Wait() int
}

func hasEnded(p Process) bool {
	select {
	case <-p.Done():
		return true
	default:
		return false
	}
}

// Follow goes on watching after the call that holds out, for as long as its process runs.
func (h *History) Follow(out transcript.Scope, process Process) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for b := out.Log.Block(out.Parent); b != nil; b = out.Log.Block(b.Parent) {
		if w := h.calls[b.ID]; w != nil {
			w.processes = append(w.processes, process)
			return
		}
	}
}

// leaveJobs watches on from the end of a call, if its processes or earlier ones still run.
func (h *History) leaveJobs(w *watch) {
	w.processes = slices.DeleteFunc(w.processes, hasEnded)
	for _, process := range w.processes {
		h.background.Go(func() {
			status := process.Wait()
			h.mu.Lock()
			defer h.mu.Unlock()
			if h.jobs == nil {
				return
			}
			const signalled = 128
			if status >= 0 && status < signalled {
				h.recordJobs(h.jobs.journal.ExchangeOf(h.jobs.out.Parent))
			} else {
				h.recordJobs(0)
			}
		})
	}
	if earlier := h.jobs; earlier != nil && earlier.journal == w.journal {
		if len(w.processes) == 0 {
			w.names = earlier.names
		}
		w.processes = append(w.processes, earlier.processes...)
	}
	h.jobs = nil
	if slices.ContainsFunc(w.processes, func(p Process) bool { return !hasEnded(p) }) {
		h.jobs = w
	}
}

// recordJobs records what has changed since the last call, if jobs ran meanwhile. That counts as their
// doing within the exchange of that call, if it is given. A server may run for hours while the user edits.
func (h *History) recordJobs(within transcript.ID) {
	w := h.jobs
	if w == nil || len(h.calls) > 0 {
		return
	}
	w.processes = slices.DeleteFunc(w.processes, hasEnded)
	if len(w.processes) == 0 {
		h.jobs = nil
	}
	exchange, doubt := w.journal.ExchangeOf(w.out.Parent), ""
	if exchange != within {
		doubt = whileJobWaited
	}
	release := h.hold()
	defer release()
	h.record(w, max(exchange, w.journal.LastExchange()), doubt)
}
