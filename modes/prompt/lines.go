package prompt

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"workbench/modes/prompt/tools"
	"workbench/transcript"
	"workbench/transcript/redact"
)

// lineRange matches :10-40 and :10, and #L10-40 as editors copy it.
var lineRange = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?::|#L?)(\d{1,9})(?:-L?(\d{1,9}))?`) })

// readReferenced is readPath for a path that may end in a range of lines. A file of that very name wins.
func readReferenced(name, dir, path string, redactor *redact.Redactor) (transcript.Block, error) {
	file := path[:max(strings.LastIndexAny(path, ":#"), 0)]
	match := lineRange().FindStringSubmatch(path[len(file):])
	if _, err := os.Lstat(tools.Resolve(dir, path)); err == nil || file == "" || match == nil || file+match[0] != path {
		return readPath(name, tools.Resolve(dir, path))
	}
	b, err := readPath(name, tools.Resolve(dir, file))
	if err != nil {
		return b, err
	}
	first, _ := strconv.Atoi(match[1]) // both are a few digits
	last, _ := strconv.Atoi(cmp.Or(match[2], match[1]))
	lines := slices.Collect(strings.Lines(b.Text))
	if first < 1 || first > last || first > len(lines) {
		return b, fmt.Errorf("these are not lines of the file, which has %s", transcript.Count(len(lines), "line"))
	}
	b.Text = strings.Join(redactor.Lines(lines)[first-1:min(last, len(lines))], "")
	return b, nil
}
