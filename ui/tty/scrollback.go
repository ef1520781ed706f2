package tty

import (
	"context"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const scrollbackHint = "Any key goes back to workbench."

// Scrollback leaves the full screen to write lines on the terminal's own, and comes back at a key or when
// ctx ends. It must wait, since most terminals hide their scrollback behind a full screen.
func (t *Terminal) Scrollback(ctx context.Context, text string) {
	t.unlessSuspended(t.suspend)
	if t.input.Start() == nil { // else the terminal has gone, which resume reports
		t.send(strings.ReplaceAll(text, "\n", "\r\n") + "\r\n" + ansi.Style{}.Reverse(true).Styled(scrollbackHint))
		t.awaitKey(ctx)
		t.send("\r" + ansi.EraseEntireLine)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.resume()
}

// awaitKey stops the input that it reads.
func (t *Terminal) awaitKey(ctx context.Context) {
	pressed := make(chan struct{})
	go func() {
		defer close(pressed)
		_, _ = t.input.Read(make([]byte, maxSequence))
	}()
	select {
	case <-pressed:
	case <-ctx.Done():
	}
	_ = t.input.Drain() // these fail only on a terminal that has gone
	<-pressed
	_ = t.input.Stop()
}
