package ui

import (
	"sync/atomic"
	"time"

	"workbench/modes"
	"workbench/ui/pane"
)

const (
	// frameTime is the least time between the frames of a continuing stream.
	frameTime = 50 * time.Millisecond
	// After a slow frame, the pause is this many times its cost, which leaves the rest for keys and streams.
	pausePerCost = 4
)

// pacer decides when to draw. The first change after a pause is drawn at once, and so is the end of
// a run; only a continuing stream waits.
type pacer struct {
	keyed, outdated chan struct{}
	frameCost       atomic.Int64
	// timer runs only while something on screen moves by itself.
	timer *time.Timer
}

func newPacer() *pacer {
	return &pacer{keyed: make(chan struct{}, 1), outdated: make(chan struct{}, 1)}
}

// run calls draw for each frame, until the screen's context ends.
func (p *pacer) run(s *pane.Screen, terminal Terminal, draw func()) {
	for pause := time.Duration(0); p.await(s, terminal, pause); {
		// This frame will show what they signal.
		drain(s.Client.Changed())
		drain(p.outdated)
		draw()
		pause = max(frameTime, pausePerCost*time.Duration(p.frameCost.Load()))
	}
}

func drain(signal <-chan struct{}) {
	select {
	case <-signal:
	default:
	}
}

// await waits for a reason to draw, and returns false if the screen ends. A change to the session is
// no reason until the pause is over.
func (p *pacer) await(s *pane.Screen, terminal Terminal, pause time.Duration) bool {
	var changed, outdated <-chan struct{}
	paused := time.After(pause)
	for {
		select {
		case <-s.Context.Done():
			return false
		case <-paused:
			changed, outdated = s.Client.Changed(), p.outdated
		case <-p.keyed: // what a key causes, such as a program's echo, is no stream
			changed, outdated = s.Client.Changed(), p.outdated
		case <-changed:
			return true
		case <-outdated:
			return true
		case <-s.Client.Ended():
			return true
		case <-s.Posted:
			return true
		case <-terminal.Changed():
			return true
		}
	}
}

// noteInput ends the pause.
func (p *pacer) noteInput() { modes.Poke(p.keyed) }

// invalidate asks for a frame, from any goroutine.
func (p *pacer) invalidate() { modes.Poke(p.outdated) }

// frameDone notes a frame's cost, and when the next is due, if it is.
func (p *pacer) frameDone(cost time.Duration, next time.Time) {
	p.frameCost.Store(int64(cost))
	if p.timer != nil {
		p.timer.Stop()
		p.timer = nil
	}
	if !next.IsZero() {
		p.timer = time.AfterFunc(time.Until(next), p.invalidate)
	}
}
