package emulator

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachTerminalGetsItsOwnNotification(t *testing.T) {
	for description, want := range map[string]string{
		"xterm-kitty":                 "\x1b]99;;a,b: done\a",
		"xterm-256color iTerm2 3.5.0": "\x1b]9;a,b: done\a",
		"foot-extra":                  "\x1b]777;notify;a,b;done\a",
		"rxvt-unicode-256color":       "",
		"xterm-256color":              "",
	} {
		assert.Equal(t, want, Notification(description, "a;b", "done"), description)
	}
}

func TestKonsoleIsKnownByItsVersion(t *testing.T) {
	for version, takes := range map[string]bool{"221203": false, "240805": true} {
		description := Describe(func(name string) string { return map[string]string{"KONSOLE_VERSION": version}[name] })
		assert.Equal(t, takes, Notification(description, "a", "b") != "", version)
	}
}

func TestATitleCannotEndItsSequence(t *testing.T) {
	sequence := Notification("foot", "a\a\x1b\\\u009c\nb", "done")
	assert.False(t, strings.ContainsAny(sequence[1:len(sequence)-1], "\a\x1b\u009c\n"), "%q", sequence)
}

func TestProgressGoesOnlyWhereItIsKnown(t *testing.T) {
	takes := func(environ map[string]string) bool {
		return TakesProgress(func(name string) string { return environ[name] })
	}
	assert.True(t, takes(map[string]string{"WT_SESSION": "1"}))
	assert.True(t, takes(map[string]string{"TERM": "xterm-ghostty", "TERM_PROGRAM_VERSION": "1.2.0"}))
	assert.False(t, takes(map[string]string{"TERM": "xterm-ghostty", "TERM_PROGRAM_VERSION": "1.1.3"}))
	assert.False(t, takes(map[string]string{"TERM_PROGRAM": "iTerm.app"}))
	assert.False(t, takes(map[string]string{"WT_SESSION": "1", "TMUX": "1"}))
}
