package surroundings

import (
	"fmt"
	"strings"

	"workbench/transcript"
)

const mostStale = 20

// stale names the visible cells and calls whose inputs have changed, as the model knows them. It
// does not say what changed, since a hidden cell may have done that.
func stale(snapshot *transcript.Snapshot) string {
	var names []string
	for _, b := range snapshot.Blocks {
		switch {
		case b.Meta.Standing() != transcript.Stale || b.Withheld || b.Depth > 1:
		case b.Kind == transcript.Code:
			names = append(names, fmt.Sprintf("code-%d", b.ID))
		default:
			names = append(names, "your call "+transcript.Inert(b.Meta.CallID))
		}
	}
	if more := len(names) - mostStale; more > 0 {
		names = append(names[more:], fmt.Sprintf("and %d earlier", more))
	}
	return strings.Join(names, ", ")
}
