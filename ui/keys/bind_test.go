package keys

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gdamore/tcell/v2"
)

func TestAKeyAsWrittenIsTheKeyAsPressed(t *testing.T) {
	for written, pressed := range map[string]*tcell.EventKey{
		"Ctrl+t":         tcell.NewEventKey(tcell.KeyCtrlT, 0, tcell.ModCtrl),
		"ALT-R":          tcell.NewEventKey(tcell.KeyRune, 'r', tcell.ModAlt),
		"alt-shift-w":    tcell.NewEventKey(tcell.KeyRune, 'W', tcell.ModAlt),
		"shift-alt-1":    tcell.NewEventKey(tcell.KeyRune, '!', tcell.ModAlt),
		"alt--":          tcell.NewEventKey(tcell.KeyRune, '-', tcell.ModAlt),
		"shift-g":        tcell.NewEventKey(tcell.KeyRune, 'G', 0),
		" f4 ":           tcell.NewEventKey(tcell.KeyF4, 0, 0),
		"shift+Tab":      tcell.NewEventKey(tcell.KeyBacktab, 0, 0),
		"control-PageUp": tcell.NewEventKey(tcell.KeyPgUp, 0, tcell.ModCtrl),
		"ctrl-space":     tcell.NewEventKey(tcell.KeyCtrlSpace, 0, tcell.ModCtrl),
		"space":          tcell.NewEventKey(tcell.KeyRune, ' ', 0),
	} {
		if got, err := Parse(written); err != nil || got != Name(pressed) {
			t.Errorf("%q is %q, %v; want %q", written, got, err, Name(pressed))
		}
	}
	for _, written := range []string{"ctrl-", "cmd-k", "F99", "ctrl-X ctrl-E", "\x1b"} {
		if got, err := Parse(written); err == nil {
			t.Errorf("%q passes as %q", written, got)
		}
	}
}

func TestBind(t *testing.T) {
	for _, test := range []struct {
		chosen       map[string][]string
		hint, faults string
	}{
		{nil, "ctrl-T ctrl-R j", ""},
		{map[string][]string{"Browser": {"f4"}}, "F4 ctrl-R j", ""},
		{map[string][]string{"browser": {"ctrl-r"}}, "", "keys.browser: ctrl-R clashes with search, which loses it"},
		{map[string][]string{"browser": {"ctrl-r"}, "search": {"ctrl-t"}}, "ctrl-R ctrl-T j", ""},
		{map[string][]string{"browser": {"F4"}, "search": {"F4", "F5"}}, "F4 F5 j", "F4 clashes with search"},
		{map[string][]string{"browser": {"ctrl-N"}}, "ctrl-N ctrl-R j", "ctrl-N clashes with down"},
		{map[string][]string{"down": {"ctrl-T"}}, "ctrl-T ctrl-R ctrl-T", ""},
		{map[string][]string{"browser": {"b"}}, "ctrl-T ctrl-R j", "b types text"},
		{map[string][]string{"browsr": {"F4"}}, "ctrl-T ctrl-R j", "the nearest is browser"},
		{map[string][]string{"browser": {"hyper-b"}}, "ctrl-T ctrl-R j", `"hyper-b" is not a key`},
	} {
		anywhere := &Table{Actions: []Action{New("browser", "ctrl-T", "", nil)}}
		composer := &Table{Actions: []Action{New("search", "ctrl-R", "", nil)}}
		pane := &Table{Actions: []Action{New("down", "j ctrl-N", "", nil)}}
		bound, faults := Bind([]Group{{Tables: Tables{composer, anywhere}, TakesText: true}, {Tables: Tables{pane}, Beneath: Tables{anywhere}}}, test.chosen)
		hint := bound.Apply(Tables{anywhere, composer, pane}).Hint("{browser} {search} {down}")
		if hint != test.hint || !strings.Contains(fmt.Sprint(faults), test.faults) || (len(faults) == 0) != (test.faults == "") {
			t.Errorf("%v gives %q and %v; want %q and %q", test.chosen, hint, faults, test.hint, test.faults)
		}
	}
}
