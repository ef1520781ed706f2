package guidance

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"workbench/app/slash"
)

// Use is what is filled into a skill as it is loaded.
type Use struct {
	// Arguments are as they were typed.
	Arguments          string
	Project, SessionID string
}

// placeholder matches the backslashes before it, and then a variable, or an argument's name and index.
var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\\*)\$(?:\{(?:CLAUDE|WORKBENCH)_(\w+)\}|ARGUMENTS\[(\d+)\]|(\w+))`)
})

// fill replaces the placeholders in one pass, so that an argument stays text. It counts as Claude Code
// does: $0 is the first word, and a number without a word stays as it is.
func (u Use) fill(body, folder string, names []string) (filled string, takesArguments bool) {
	words := slash.SplitWords(u.Arguments)
	variables := map[string]string{"SKILL_DIR": folder, "PROJECT_DIR": u.Project, "SESSION_ID": u.SessionID}
	filled = placeholder().ReplaceAllStringFunc(body, func(whole string) string {
		match := placeholder().FindStringSubmatch(whole)
		backslashes, name := match[1], match[3]+match[4]
		if value, known := variables[match[2]]; known {
			return backslashes + value
		}
		number, err := strconv.Atoi(name)
		at := slices.Index(names, name)
		value := ""
		switch {
		case err != nil && at < 0 && name != "ARGUMENTS":
			return whole
		case backslashes == `\`:
			return strings.TrimPrefix(whole, `\`)
		case name == "ARGUMENTS":
			value = u.Arguments
		case err == nil && number >= len(words):
			return whole
		case err == nil:
			value = words[number]
		case at < len(words):
			value = words[at]
		}
		takesArguments = true
		return backslashes + value
	})
	return filled, takesArguments
}
