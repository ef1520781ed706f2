package prompt

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"strings"
	"time"

	"workbench/modes/prompt/llm"
)

const (
	firstDelay   = 500 * time.Millisecond
	longestDelay = 30 * time.Second
	// longestRetryAfter is the most that is waited at a server's word.
	longestRetryAfter = 2 * time.Minute
)

// retries paces the tries of one request.
type retries struct {
	mode       *Mode
	done, most int
}

func (m *Mode) newRetries() *retries {
	return &retries{mode: m, most: m.opts.Host.Settings().MaxRetries}
}

// wait returns nil when it is time to try again, and otherwise the error to give up with.
func (r *retries) wait(ctx context.Context, fault *llm.Error) error {
	switch {
	case fault.Fault != llm.Transient || r.done >= r.most:
		return fault
	case fault.RetryAfter > longestRetryAfter:
		return fmt.Errorf("%w (the server says to wait %s)", fault, fault.RetryAfter.Round(time.Second))
	}
	delay := fault.RetryAfter
	if delay <= 0 {
		delay = min(firstDelay<<min(r.done, 16), longestDelay)
	}
	r.done++
	slog.Debug("model request will be retried", "retry", r.done, "of", r.most, "in", delay)
	cause, _, _ := strings.Cut(fault.Message, "\n")
	defer r.mode.show(progress{fmt.Sprintf("retry %d of %d", r.done, r.most), time.Now().Add(delay), cause})()
	select {
	case <-time.After(delay):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// progress is what a turn is waiting for, with the time that the wait ends and its cause, if known.
type progress struct {
	text  string
	until time.Time
	cause string
}

func (m *Mode) show(p progress) (done func()) {
	m.mu.Lock()
	m.waits = append(m.waits, &p)
	m.mu.Unlock()
	m.opts.Host.Notify()
	return func() {
		m.mu.Lock()
		m.waits = slices.DeleteFunc(m.waits, func(other *progress) bool { return other == &p })
		m.mu.Unlock()
		m.opts.Host.Notify()
	}
}

// Progress says what the turn is waiting for, or is empty.
func (m *Mode) Progress() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.waits) == 0 {
		return ""
	}
	p := m.waits[len(m.waits)-1]
	if p.until.IsZero() {
		return p.text
	}
	return fmt.Sprintf("%s in %.0fs: %s", p.text, max(0, math.Ceil(time.Until(p.until).Seconds())), p.cause)
}
