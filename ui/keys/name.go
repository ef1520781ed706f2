package keys

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/gdamore/tcell/v2"
)

// Name writes a key as the tables do, whichever protocol the terminal sent it in.
// A character that is only text is its own name.
func Name(key *tcell.EventKey) string {
	mods := key.Modifiers()
	ctrl := mods&tcell.ModCtrl != 0
	alt := mods&(tcell.ModAlt|tcell.ModMeta) != 0
	shift := mods&tcell.ModShift != 0
	name := string(key.Rune())
	switch k := key.Key(); {
	case k == tcell.KeyBacktab:
		name, shift = "tab", true
	case k >= tcell.KeyF1 && k <= tcell.KeyF64:
		name = tcell.KeyNames[k]
	case k >= tcell.KeyCtrlSpace && k <= tcell.KeyCtrlUnderscore:
		name, ctrl = string(rune('@'+k-tcell.KeyCtrlSpace)), true
	case k != tcell.KeyRune:
		name = strings.ToLower(tcell.KeyNames[k])
	case !ctrl && !alt:
		return name
	case ctrl:
		name = strings.ToUpper(name)
	case strings.Contains("!@#$%^&*(", name):
		name, shift = strconv.Itoa(strings.Index("!@#$%^&*(", name)+1), true
	case shift || unicode.IsUpper(key.Rune()):
		name, shift = strings.ToUpper(name), true
	}
	if ctrl && alt && name == "M" {
		return "alt-enter"
	}
	if alt {
		name = "alt-" + name
	}
	if shift {
		name = "shift-" + name
	}
	if ctrl {
		name = "ctrl-" + name
	}
	return name
}

// IsText reports whether a key types a character.
func IsText(key *tcell.EventKey) bool {
	return key.Key() == tcell.KeyRune && key.Modifiers()&^tcell.ModShift == 0
}
