package tty

import (
	"testing"
	"time"

	"github.com/gdamore/tcell/v2"
	"github.com/stretchr/testify/assert"
)

func TestADeadLinkDoesNotStayInFocus(t *testing.T) {
	var terminal Terminal
	terminal.presence.note(tcell.NewEventFocus(true))
	assert.True(t, terminal.Watched())
	terminal.presence.lastInput = time.Now().Add(-focusLife)
	assert.False(t, terminal.Watched())
}
