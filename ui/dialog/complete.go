package dialog

import (
	"strings"

	"workbench/modes"
	"workbench/ui/pane"
)

// complete types as much as all the completions share, and lists them if there are several.
func (st *Stack) complete() {
	d := st.focused()
	text := d.field.Text()
	before := text[:d.field.Cursor()]
	pane.InBackground(st.screen, func() modes.Completion { return d.Complete(before) }, func(found modes.Completion) {
		if d.field.Text() != text {
			return
		}
		var words []string
		for _, candidate := range found.Candidates {
			words = append(words, candidate.Text)
		}
		d.Detail, d.bodyLines = "", nil
		if len(words) > 0 {
			d.field.Replace(found.Start, found.End, sharedStart(words))
		}
		if len(words) > 1 {
			d.Detail = strings.Join(words, "  ")
		}
	})
}

func sharedStart(words []string) string {
	shared := []rune(words[0])
	for _, word := range words {
		for !strings.HasPrefix(word, string(shared)) {
			shared = shared[:len(shared)-1]
		}
	}
	return string(shared)
}

// AwaitsStdin reports whether the question on screen is a program's, whose output the user then needs to see.
func (st *Stack) AwaitsStdin() bool {
	d := st.shown()
	return d != nil && d.Stdin
}
