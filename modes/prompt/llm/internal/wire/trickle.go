package wire

import (
	"io"
	"time"
)

const (
	// The wait is a share of the reply's age, so that its end is never much later, and at most gatherTime.
	gatherShare = 16
	gatherTime  = 100 * time.Millisecond
	// A reply that ends within gatherAfter is never waited on.
	gatherAfter = 250 * time.Millisecond
	// A read that takes longer than caughtUp had to wait for the server.
	caughtUp = 200 * time.Microsecond
)

// trickle lets a long stream gather between reads. Waking for each token costs more than all else
// that is done with it.
type trickle struct {
	from  io.Reader
	began time.Time
	due   bool
}

func (t *trickle) Read(into []byte) (int, error) {
	if t.due {
		time.Sleep(min(time.Since(t.began)/gatherShare, gatherTime))
	}
	start := time.Now()
	n, err := t.from.Read(into)
	if t.began.IsZero() {
		t.began = time.Now()
	}
	t.due = time.Since(start) > caughtUp && time.Since(t.began) > gatherAfter
	return n, err
}
