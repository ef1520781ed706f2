package console

import (
	"fmt"
	"strings"

	"github.com/gdamore/tcell/v2"

	"workbench/modes/shell"
	"workbench/transcript/vt"
)

// xterm's numbers for what the mouse does.
const (
	noButton   = 3
	motionBit  = 32
	firstWheel = 64
)

// pointer remembers the buttons held, because tcell reports their state and programs want changes.
type pointer struct{ held tcell.ButtonMask }

// forward gives the program a mouse event at a cell of its screen, if it wants that kind.
func (p *pointer) forward(c *shell.Console, ev *tcell.EventMouse, x, y int) {
	send(c, p.encode(c.Modes(), ev, max(x, 0), max(y, 0)))
}

func (p *pointer) encode(modes vt.Modes, ev *tcell.EventMouse, x, y int) string {
	const buttons = tcell.ButtonPrimary | tcell.ButtonMiddle | tcell.ButtonSecondary
	before, now := p.held, ev.Buttons()&buttons
	wheel := numberOf(ev.Buttons(), tcell.WheelUp, tcell.WheelDown, tcell.WheelLeft, tcell.WheelRight)
	button := func(mask tcell.ButtonMask) int {
		return numberOf(mask, tcell.ButtonPrimary, tcell.ButtonMiddle, tcell.ButtonSecondary)
	}
	p.held = now

	var code int
	var released bool
	switch {
	case modes.Mouse == vt.MouseOff && modes.AltScreen && wheel < 2:
		// A pager that has not asked for the mouse still scrolls.
		arrow := tcell.NewEventKey([]tcell.Key{tcell.KeyUp, tcell.KeyDown}[wheel], 0, 0)
		return strings.Repeat(encodeKey(arrow, modes.AppCursorKeys), 3)
	case modes.Mouse == vt.MouseOff:
		return ""
	case wheel < 4:
		code = firstWheel + wheel
	case now&^before != 0:
		code = button(now &^ before)
	case before&^now != 0:
		code, released = button(before&^now), true
	case modes.Mouse == vt.MouseMotion || modes.Mouse == vt.MouseDrags && now != 0:
		code = motionBit + button(now)
	default:
		return ""
	}
	return report(code|modifierBits(ev.Modifiers())<<2, x+1, y+1, released, modes.SGRMouse)
}

// numberOf is the place of the first choice that is in mask, or the number of choices.
func numberOf(mask tcell.ButtonMask, choices ...tcell.ButtonMask) int {
	for number, choice := range choices {
		if mask&choice != 0 {
			return number
		}
	}
	return len(choices)
}

func report(code, column, row int, released, sgr bool) string {
	switch {
	case sgr && released:
		return fmt.Sprintf("\x1b[<%d;%d;%dm", code, column, row)
	case sgr:
		return fmt.Sprintf("\x1b[<%d;%d;%dM", code, column, row)
	case released:
		code |= noButton
	}
	return "\x1b[M" + string([]byte{byte(' ' + code), byte(min(' '+column, 255)), byte(min(' '+row, 255))})
}
