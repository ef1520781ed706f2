package grid

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"workbench/kernel/tabular"
	"workbench/transcript"
	"workbench/ui/pane"
)

var shownName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:([\pL_][\pL\d_.]*)|(?:display|print)\(([\pL_][\pL\d_.]*)\))\s*(?:#.*)?$`)
})

// OpenBlock opens the value that a cell ended with, given the cell or that value's block. It runs none of the cell again.
func OpenBlock(s *pane.Screen, b *transcript.Block) {
	cell := s.Log.Block(b.Root)
	isValue := func(b *transcript.Block) bool { return b.Kind == transcript.Display || b.Kind == transcript.Output }
	group := s.Snapshot.Group(cell.ID)
	later := group[slices.IndexFunc(group, func(other *transcript.Block) bool { return other.ID == b.ID })+1:]
	if cell.Kind != transcript.Code || b.ID != cell.ID && (!isValue(b) || slices.ContainsFunc(later, isValue)) {
		s.Say("Only the value that a cell ends with opens from here. /view NAME opens any")
		return
	}
	source := tabular.Source{Cell: cell.Exchange}
	code := strings.TrimSpace(cell.Text)
	last := strings.TrimSpace(code[strings.LastIndexAny(code, "\n;")+1:])
	if match := shownName().FindStringSubmatch(last); match != nil {
		source.Text = match[1] + match[2]
	}
	Open(s, source)
}
