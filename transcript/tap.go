package transcript

// CutStream is the Meta.Stream of a block that only says that outputs were evicted.
const CutStream = "cut"

// Tap takes the output that a log is too small to keep, so that a pipe can get all of it.
// Its methods run on the producer's goroutine, which waits for them. They may read the log.
type Tap interface {
	// Overflow goes on with a Stream's text from where its block's Text stands at the first call.
	// The screen follows that text, and may still change. The last call has none.
	Overflow(id ID, text, screen string)
	// Evicting is the last chance to read a block that is removed only to make room.
	Evicting(id ID)
	// SeparatesStreams reports whether stdout and stderr go to different places, and so must not share a block.
	SeparatesStreams() bool
}

// SetTap gives the log its one tap.
func (l *Log) SetTap(tap Tap) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tap = tap
}

// Tap is the log's tap, or nil.
func (l *Log) Tap() Tap {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.tap
}

// Evict removes an output to make room for later ones.
func (l *Log) Evict(id ID) {
	if tap := l.Tap(); tap != nil {
		tap.Evicting(id)
	}
	l.Remove(id)
}
