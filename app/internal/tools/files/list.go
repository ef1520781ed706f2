package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"workbench/app/internal/tools/walk"
	"workbench/modes/prompt/tools"
)

type listArguments struct {
	Path      string `json:"path,omitempty"`
	Recursive bool   `json:"recursive,omitempty"`
	Glob      string `json:"glob,omitempty" help:"Find files at any depth, such as *.py or src/**/test_*"`

	Depth      int  `json:"depth,omitempty" unlisted:"true"`
	Offset     int  `json:"offset,omitempty" unlisted:"true"`
	Limit      int  `json:"limit,omitempty" unlisted:"true"`
	IgnoreCase bool `json:"ignore_case,omitempty" unlisted:"true"`
	NoIgnore   bool `json:"no_ignore,omitempty" unlisted:"true"`
}

func (f Files) list(_ context.Context, a listArguments) (*tools.Action, error) {
	if min(a.Depth, a.Offset, a.Limit) < 0 {
		return nil, errors.New("depth, offset and limit cannot be negative")
	}
	a.Path, a.Glob = f.splitFolder(a.Path, a.Glob)
	action := f.reading(a.Path, func(ctx context.Context, grant tools.Grant, root string) error {
		return f.answerListing(ctx, grant, root, a)
	})
	action.Title = filepath.Join(action.Title, a.Glob)
	return action, nil
}

func (f Files) answerListing(ctx context.Context, grant tools.Grant, root string, a listArguments) error {
	if info, err := os.Stat(root); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a file: use read_file", root)
	}
	folder, err := os.Open(root)
	if err == nil {
		_, err = folder.ReadDir(-1)
		err = errors.Join(err, folder.Close())
	}
	if err != nil {
		return fmt.Errorf("cannot list %s: %w", root, err)
	}
	chosen, err := parseGlobs(a.Glob, root, f.dir())
	if err != nil {
		return err
	}
	chosen.ignoreCase = a.IgnoreCase
	depth := 1
	if a.Recursive || len(chosen.wanted) > 0 {
		depth = math.MaxInt
	}
	enter := func(folder string) bool {
		return strings.Count(tools.Shorten(root, folder), "/")+1 < cmp.Or(a.Depth, depth) && grant.MayRead(folder)
	}
	entries := slices.Collect(chosen.walk(ctx, root, a.NoIgnore, enter))
	var text string
	switch {
	case len(chosen.wanted) == 0:
		text = cmp.Or(f.pageOfNames(f.wholeLevels(root, entries, a), len(entries), a), "[empty folder]")
	case len(entries) > 0:
		text = f.pageOfNames(namesOf(f.dir(), entries), len(entries), a)
	default:
		chosen.ignoreCase = true
		entries = slices.Collect(chosen.walk(ctx, root, true, enter))
		text = "[no file matches]"
		if len(entries) > 0 {
			text = "[these match only in another case, or git ignores them]\n" + f.pageOfNames(namesOf(f.dir(), entries), len(entries), a)
		}
	}
	grant.Answer(strings.ToValidUTF8(text, "\uFFFD"), "")
	return ctx.Err()
}

func namesOf(from string, entries []walk.Entry) []string {
	marks := map[fs.FileMode]string{fs.ModeDir: "/", fs.ModeSymlink: "@"}
	var names []string
	for _, entry := range entries {
		names = append(names, tools.Shorten(from, entry.Path)+marks[entry.Type])
	}
	slices.Sort(names)
	return names
}

// wholeLevels names as many whole levels as fit, so that one deep folder does not crowd out the others.
func (f Files) wholeLevels(root string, entries []walk.Entry, a listArguments) []string {
	if a.Offset > 0 {
		return namesOf(root, entries)
	}
	levels := map[int][]walk.Entry{}
	for _, entry := range entries {
		depth := strings.Count(tools.Shorten(root, entry.Path), "/")
		levels[depth] = append(levels[depth], entry)
	}
	kept := levels[0]
	for depth := 1; len(levels[depth]) > 0 && len(kept)+len(levels[depth]) <= f.lineBudget(); depth++ {
		kept = append(kept, levels[depth]...)
	}
	return namesOf(root, kept)
}

func (f Files) pageOfNames(names []string, total int, a listArguments) string {
	names = names[min(max(a.Offset-1, 0), len(names)):]
	names = names[:min(len(names), f.lineBudget(), cmp.Or(a.Limit, len(names)))]
	if len(names) < total {
		names = append(names, fmt.Sprintf("[%d of %d entries; narrow the path or the glob for more]", len(names), total))
	}
	return strings.Join(names, "\n")
}
