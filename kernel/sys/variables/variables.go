// Package variables fills environment variables into the values of settings.
package variables

import (
	"cmp"
	"fmt"
	"strings"
)

// Expand fills in ${NAME}, ${env:NAME} and ${NAME:-default}. It leaves a bare $NAME alone, for the sake
// of values that are shell source.
func Expand(text string, lookup func(name string) (value string, set bool)) (string, error) {
	var filled strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "${")
		reference, after, closed := strings.Cut(rest, "}")
		if !closed {
			return filled.String() + text, nil
		}
		name, otherwise, hasDefault := strings.Cut(strings.TrimPrefix(reference, "env:"), ":-")
		value, set := lookup(name)
		if !set && !hasDefault {
			return "", fmt.Errorf("the variable %s is not set", name)
		}
		filled.WriteString(before + cmp.Or(value, otherwise))
		text = after
	}
}
