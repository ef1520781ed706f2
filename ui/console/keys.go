// Package console connects a running program's console to the screen: keys and the mouse
// go in, and its cells come out.
package console

import (
	"fmt"
	"io"

	"github.com/gdamore/tcell/v2"

	"workbench/modes/shell"
)

// typeKey types a key at the program, as xterm would.
func typeKey(c *shell.Console, ev *tcell.EventKey) { send(c, encodeKey(ev, c.Modes().AppCursorKeys)) }

// send drops what a program that has long stopped reading has no room for.
func send(c *shell.Console, input string) {
	if input != "" {
		_, _ = io.WriteString(c, input)
	}
}

func encodeKey(ev *tcell.EventKey, appCursor bool) string {
	key, mods := ev.Key(), ev.Modifiers()
	number, final := functionKey(key)
	switch held := modifierBits(mods); {
	case final != 0 && held != 0:
		return fmt.Sprintf("\x1b[%d;%d%c", number, held+1, final)
	case final == '~':
		return fmt.Sprintf("\x1b[%d~", number)
	case final != 0 && (appCursor || key >= tcell.KeyF1):
		return "\x1bO" + string(final)
	case final != 0:
		return "\x1b[" + string(final)
	}
	text := plainKey(ev)
	if text != "" && mods&(tcell.ModAlt|tcell.ModMeta) != 0 {
		return "\x1b" + text
	}
	return text
}

func plainKey(ev *tcell.EventKey) string {
	switch key, char := ev.Key(), ev.Rune(); {
	case key == tcell.KeyRune && ev.Modifiers()&tcell.ModCtrl != 0 && char == '/':
		return "\x1f"
	case key == tcell.KeyRune && ev.Modifiers()&tcell.ModCtrl != 0 && (char == ' ' || char >= '@' && char <= '~'):
		return string(char & 0x1f)
	case key == tcell.KeyRune:
		return string(char)
	case key == tcell.KeyBackspace:
		return "\x7f"
	case key == tcell.KeyBacktab:
		return "\x1b[Z"
	case key >= tcell.KeyCtrlSpace && key <= tcell.KeyCtrlUnderscore:
		return string(rune(key - tcell.KeyCtrlSpace))
	case key < ' ':
		return string(rune(key))
	}
	return ""
}

// functionKey gives the parts of the key's sequence, or no final for a key that has none.
func functionKey(key tcell.Key) (number int, final rune) {
	letters := map[tcell.Key]rune{
		tcell.KeyUp: 'A', tcell.KeyDown: 'B', tcell.KeyRight: 'C', tcell.KeyLeft: 'D', tcell.KeyEnd: 'F', tcell.KeyHome: 'H',
		tcell.KeyF1: 'P', tcell.KeyF2: 'Q', tcell.KeyF3: 'R', tcell.KeyF4: 'S',
	}
	numbers := map[tcell.Key]int{
		tcell.KeyInsert: 2, tcell.KeyDelete: 3, tcell.KeyPgUp: 5, tcell.KeyPgDn: 6, tcell.KeyF5: 15, tcell.KeyF6: 17,
		tcell.KeyF7: 18, tcell.KeyF8: 19, tcell.KeyF9: 20, tcell.KeyF10: 21, tcell.KeyF11: 23, tcell.KeyF12: 24,
	}
	if number, ok := numbers[key]; ok {
		return number, '~'
	}
	return 1, letters[key]
}

// modifierBits has 1 for shift, 2 for alt and 4 for ctrl.
func modifierBits(mods tcell.ModMask) (bits int) {
	for bit, mod := range []tcell.ModMask{tcell.ModShift, tcell.ModAlt | tcell.ModMeta, tcell.ModCtrl} {
		if mods&mod != 0 {
			bits |= 1 << bit
		}
	}
	return bits
}
