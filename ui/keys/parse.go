package keys

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

var (
	namedKeys  = []string{"enter", "tab", "esc", "space", "backspace", "delete", "insert", "up", "down", "left", "right", "home", "end", "pgup", "pgdn"}
	otherNames = map[string]string{
		"return": "enter", "escape": "esc", " ": "space", "del": "delete", "ins": "insert",
		"pageup": "pgup", "page-up": "pgup", "pagedown": "pgdn", "page-down": "pgdn", "pgdown": "pgdn",
	}
	modifier    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^(ctrl|control|alt|meta|option|shift)[-+](.+)$`) })
	functionKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^f([1-9]|1[0-9]|2[0-4])$`) })
)

// Parse turns a key as people write it, such as "Ctrl+t", into its Name.
func Parse(written string) (string, error) {
	var held modifiers
	name := written
	if trimmed := strings.TrimSpace(written); trimmed != "" {
		name = trimmed
	}
	for match := modifier().FindStringSubmatch(name); match != nil; match = modifier().FindStringSubmatch(name) {
		name = match[2]
		switch strings.ToLower(match[1]) {
		case "ctrl", "control":
			held.ctrl = true
		case "shift":
			held.shift = true
		default:
			held.alt = true
		}
	}
	lower := strings.ToLower(name)
	switch char, size := utf8.DecodeRuneInString(name); {
	case otherNames[lower] != "":
		return held.write(otherNames[lower]), nil
	case slices.Contains(namedKeys, lower):
		return held.write(lower), nil
	case functionKey().MatchString(lower):
		return held.write(strings.ToUpper(name)), nil
	case name == "" || size < len(name) || !unicode.IsGraphic(char):
		return "", fmt.Errorf("%q is not a key; keys are written as ctrl-T, alt-r, shift-tab or F4", written)
	case held.shift:
		return held.character(unicode.ToUpper(char)), nil
	case held.alt:
		return held.character(unicode.ToLower(char)), nil
	default:
		return held.character(char), nil
	}
}

// typesText reports whether the key of that name types a character.
func typesText(name string) bool { return name == "space" || utf8.RuneCountInString(name) == 1 }
