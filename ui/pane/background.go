package pane

import (
	"slices"
	"sync"
	"time"

	"workbench/modes"
	"workbench/transcript"
)

// Mailbox is the only way from other goroutines to the screen's.
type Mailbox struct {
	// Posted receives when there is something to run.
	Posted  chan struct{}
	mu      sync.Mutex
	waiting []func()
}

// NewMailbox returns an empty mailbox.
func NewMailbox() *Mailbox { return &Mailbox{Posted: make(chan struct{}, 1)} }

// Post has the screen's goroutine call fn, and draw. It never blocks.
func (m *Mailbox) Post(fn func()) {
	m.mu.Lock()
	m.waiting = append(m.waiting, fn)
	m.mu.Unlock()
	modes.Poke(m.Posted)
}

// TakePosted returns what has been posted, in order, for the screen's goroutine to call.
func (m *Mailbox) TakePosted() []func() {
	m.mu.Lock()
	defer m.mu.Unlock()
	posted := m.waiting
	m.waiting = nil
	return posted
}

// InBackground does slow work off the screen's goroutine, and hands its result back there. The work
// must end with the screen's context or with the session.
func InBackground[T any](s *Screen, work func() T, done func(T)) {
	go func() {
		result := work()
		s.Post(func() { done(result) })
	}()
}

// Derived is a value that is too slow to work out for a frame, and may lag a little behind.
type Derived[T any] struct {
	Value T
	// Known is set once there is a value.
	Known bool
	from  any
	busy  bool
	next  time.Time
}

// derivedPause is the least time between two updates of a value while work is running.
const derivedPause = time.Second

// Get returns the latest value, and works out a new one if what it came from has changed.
func (d *Derived[T]) Get(s *Screen, from any, work func() T) T {
	if from == d.from || d.busy {
		return d.Value
	}
	if wait := time.Until(d.next); wait > 0 && len(s.Activities) > 0 {
		s.RedrawIn(wait)
		return d.Value
	}
	d.from = from
	d.busy = true
	d.next = time.Now().Add(derivedPause)
	InBackground(s, work, func(value T) {
		d.Value, d.Known = value, true
		d.busy = false
	})
	return d.Value
}

// LastFinished is a source for a Derived. It changes when a block of some kind has ended, and not while one runs.
func (s *Screen) LastFinished(kinds ...transcript.Kind) any {
	last := s.Snapshot.Last(func(b *transcript.Block) bool { return b.State != transcript.Running && slices.Contains(kinds, b.Kind) })
	if last == nil {
		return s.Log
	}
	return [2]any{s.Log, last.ID}
}
