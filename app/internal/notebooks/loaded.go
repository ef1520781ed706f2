package notebooks

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"workbench/transcript"
)

// markLoaded notes where a file's blocks came from. Its cells run in its folder, as they do in Jupyter.
func markLoaded(groups []transcript.Group, path string) {
	for _, group := range groups {
		group.Head().Meta.Dir = filepath.Dir(path)
		for _, b := range group {
			origin := *cmp.Or(b.Meta.Origin, &transcript.Origin{})
			origin.Path = path
			b.Meta.Origin = &origin
		}
	}
}

// cameFrom returns a test for the blocks that were loaded from a file, under whatever name.
func cameFrom(path string) func(*transcript.Block) bool {
	target, _ := os.Stat(path) // a file that is missing is the same as no other
	same := map[string]bool{path: true}
	return func(b *transcript.Block) bool {
		if b.Meta.Origin == nil {
			return false
		}
		source := b.Meta.Origin.Path
		if _, known := same[source]; !known {
			info, err := os.Stat(source)
			same[source] = err == nil && os.SameFile(info, target)
		}
		return same[source]
	}
}

// portable is what goes to a file. What came from that file goes back even if it is hidden, with its flag.
func portable(chosen *transcript.Snapshot, path string, all bool) (groups []transcript.Group, hidden int) {
	isOwn := cameFrom(path)
	return chosen.PortableKeeping(func(b *transcript.Block) bool { return all || isOwn(b) })
}

// redact withholds secrets from what goes to a file, but none of those that were loaded from that file.
func (n *Notebooks) redact(log *transcript.Log, groups []transcript.Group, path string) (secrets int) {
	isOwn := cameFrom(path)
	var held strings.Builder
	for _, b := range log.Snapshot().Blocks {
		if isOwn(b) {
			held.WriteString(ansi.Strip(*cmp.Or(b.Original, &b.Text)) + "\n")
			held.Write(b.Meta.Origin.Around)
		}
	}
	if held.Len() == 0 {
		return n.opts.RedactGroups(log, groups)
	}
	isUnchanged := func(b *transcript.Block) bool { return isOwn(b) && log.Block(b.ID).Original == nil }
	var changed []transcript.Group
	for _, group := range groups {
		changed = append(changed, slices.DeleteFunc(slices.Clone(group), isUnchanged))
	}
	return n.opts.RedactExcept(log, changed, func(value string) bool { return strings.Contains(held.String(), value) })
}
