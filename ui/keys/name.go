package keys

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/gdamore/tcell/v2"
)

// shiftedDigits are what shift makes of 1 to 9.
const shiftedDigits = "!@#$%^&*("

type modifiers struct{ ctrl, alt, shift bool }

// Name writes a key as the tables do, whichever protocol the terminal sent it in.
// A character that is only text is its own name, but for "space".
func Name(key *tcell.EventKey) string {
	mods := key.Modifiers()
	held := modifiers{ctrl: mods&tcell.ModCtrl != 0, alt: mods&(tcell.ModAlt|tcell.ModMeta) != 0, shift: mods&tcell.ModShift != 0}
	switch k := key.Key(); {
	case k == tcell.KeyBacktab:
		held.shift = true
		return held.write("tab")
	case k >= tcell.KeyF1 && k <= tcell.KeyF64:
		return held.write(tcell.KeyNames[k])
	case k >= tcell.KeyCtrlSpace && k <= tcell.KeyCtrlUnderscore:
		held.ctrl = true
		return held.character(rune('@' + k - tcell.KeyCtrlSpace))
	case k != tcell.KeyRune:
		return held.write(strings.ToLower(tcell.KeyNames[k]))
	}
	return held.character(key.Rune())
}

// character names the key of a character.
func (held modifiers) character(char rune) string {
	name := string(char)
	if char == ' ' || char == '@' && held.ctrl {
		name = "space"
	}
	switch {
	case !held.ctrl && !held.alt:
		return name
	case name == "space":
	case held.ctrl && held.alt && unicode.ToUpper(char) == 'M':
		return "alt-enter"
	case held.ctrl:
		name = strings.ToUpper(name)
	case strings.Contains(shiftedDigits, name):
		name, held.shift = strconv.Itoa(strings.Index(shiftedDigits, name)+1), true
	case held.shift || unicode.IsUpper(char):
		name, held.shift = strings.ToUpper(name), true
	}
	return held.write(name)
}

func (held modifiers) write(name string) string {
	if held.alt {
		name = "alt-" + name
	}
	if held.shift {
		name = "shift-" + name
	}
	if held.ctrl {
		name = "ctrl-" + name
	}
	return name
}

// IsText reports whether a key types a character.
func IsText(key *tcell.EventKey) bool {
	return key.Key() == tcell.KeyRune && key.Modifiers()&^tcell.ModShift == 0
}
