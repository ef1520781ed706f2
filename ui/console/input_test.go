package console

import (
	"testing"

	"github.com/gdamore/tcell/v2"
	"github.com/stretchr/testify/assert"

	"workbench/transcript/vt"
)

func TestKeysAreEncodedAsByXterm(t *testing.T) {
	for want, ev := range map[string]*tcell.EventKey{
		"é":         tcell.NewEventKey(tcell.KeyRune, 'é', 0),
		"\x1bc":     tcell.NewEventKey(tcell.KeyRune, 'c', tcell.ModAlt),
		"\x03":      tcell.NewEventKey(tcell.KeyCtrlC, 0, tcell.ModCtrl),
		"\x00":      tcell.NewEventKey(tcell.KeyCtrlSpace, 0, tcell.ModCtrl),
		"\x1c":      tcell.NewEventKey(tcell.KeyRune, '\\', tcell.ModCtrl),
		"\r":        tcell.NewEventKey(tcell.KeyEnter, 0, 0),
		"\x1b":      tcell.NewEventKey(tcell.KeyEsc, 0, 0),
		"\x7f":      tcell.NewEventKey(tcell.KeyBackspace, 0, 0),
		"\x1b[Z":    tcell.NewEventKey(tcell.KeyTab, 0, tcell.ModShift),
		"\x1b[A":    tcell.NewEventKey(tcell.KeyUp, 0, 0),
		"\x1b[1;5D": tcell.NewEventKey(tcell.KeyLeft, 0, tcell.ModCtrl),
		"\x1bOP":    tcell.NewEventKey(tcell.KeyF1, 0, 0),
		"\x1b[21~":  tcell.NewEventKey(tcell.KeyF10, 0, 0),
		"\x1b[3;2~": tcell.NewEventKey(tcell.KeyDelete, 0, tcell.ModShift),
	} {
		assert.Equal(t, want, encodeKey(ev, false), ev.Name())
	}
	assert.Equal(t, "\x1bOA", encodeKey(tcell.NewEventKey(tcell.KeyUp, 0, 0), true))
}

func TestMouseReportsChanges(t *testing.T) {
	play := func(modes vt.Modes, states ...tcell.ButtonMask) (sent string) {
		var p pointer
		for x, buttons := range states {
			sent += p.encode(modes, tcell.NewEventMouse(x, 0, buttons, 0), x, 0)
		}
		return sent
	}
	drag := []tcell.ButtonMask{0, tcell.ButtonPrimary, tcell.ButtonPrimary, 0}
	assert.Empty(t, play(vt.Modes{}, drag...))
	assert.Equal(t, "\x1b[M \"!\x1b[M#$!", play(vt.Modes{Mouse: vt.MouseClicks}, drag...))
	assert.Equal(t, "\x1b[<0;2;1M\x1b[<32;3;1M\x1b[<0;4;1m", play(vt.Modes{Mouse: vt.MouseDrags, SGRMouse: true}, drag...))
	assert.Equal(t, "\x1b[<65;1;1M", play(vt.Modes{Mouse: vt.MouseClicks, SGRMouse: true}, tcell.WheelDown))
	assert.Equal(t, "\x1b[B\x1b[B\x1b[B", play(vt.Modes{AltScreen: true}, tcell.WheelDown))
}
