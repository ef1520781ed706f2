package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"workbench/app/internal/tools/grep"
	"workbench/app/internal/tools/patch"
	"workbench/app/internal/tools/repomap"
	"workbench/app/internal/tools/walk"
	"workbench/app/internal/undo/checkpoint"
	"workbench/modes/prompt/tools"
)

type listArguments struct {
	Path      string `json:"path,omitempty"`
	Recursive bool   `json:"recursive,omitempty"`
}

func (f Files) list(_ context.Context, a listArguments) (*tools.Action, error) {
	return f.reading(a.Path, func(ctx context.Context, grant tools.Grant, root string) error {
		folder, err := os.Open(root)
		if err == nil {
			_, err = folder.ReadDir(-1)
			err = errors.Join(err, folder.Close())
		}
		if err != nil {
			return fmt.Errorf("cannot list %s: %w", root, err)
		}
		// As many whole levels as fit, so that one deep folder does not crowd out the others.
		var levels [][]string
		var names []string
		for e := range walk.Tree(ctx, root, func(folder string) bool { return a.Recursive && grant.MayRead(folder) }) {
			name := tools.Shorten(root, e.Path)
			depth := strings.Count(name, "/")
			if depth == len(levels) {
				levels = append(levels, nil)
			}
			levels[depth] = append(levels[depth], name+map[fs.FileMode]string{fs.ModeDir: "/", fs.ModeSymlink: "@"}[e.Type])
		}
		total := 0
		for depth, level := range levels {
			if total += len(level); depth == 0 || total <= f.lineBudget() {
				names = append(names, level...)
			}
		}
		slices.Sort(names)
		names = names[:min(len(names), f.lineBudget())]
		if len(names) < total {
			names = append(names, fmt.Sprintf("[%d of %d entries; list a folder inside for more]", len(names), total))
		}
		grant.Answer(cmp.Or(strings.ToValidUTF8(strings.Join(names, "\n"), "\uFFFD"), "[empty folder]"), "")
		return ctx.Err()
	}), nil
}

type grepArguments struct {
	Pattern string `json:"pattern"`
	Path    string `json:"path,omitempty"`
	Glob    string `json:"glob,omitempty" help:"Only files such as *.go"`
}

const maxMatches = 200

func (f Files) grep(_ context.Context, a grepArguments) (*tools.Action, error) {
	pattern, err := grep.Compile(a.Pattern)
	if err != nil {
		return nil, err
	}
	if !doublestar.ValidatePattern(a.Glob) {
		return nil, fmt.Errorf("%q is not a valid glob", a.Glob)
	}
	action := f.reading(a.Path, func(ctx context.Context, grant tools.Grant, root string) error {
		paths := func(yield func(string) bool) {
			for path := range walk.Files(ctx, root) {
				if (a.Glob == "" || doublestar.MatchUnvalidated("**/"+a.Glob, path[1:])) && !yield(path) {
					return
				}
			}
		}
		allowed := func(path string) bool { return path == root || grant.MayRead(path) }
		found, more := pattern.Search(ctx, paths, allowed, min(maxMatches, f.lineBudget()))
		var text strings.Builder
		dir := f.dir()
		for _, file := range found {
			for _, line := range f.withoutSecrets(file, pattern) {
				if text.Len() > maxAnswer {
					more = true
					break
				}
				fmt.Fprintf(&text, "%s:%d:%s\n", tools.Shorten(dir, file.Path), line.Number, excerpt(line.Text, pattern))
			}
		}
		if more {
			text.WriteString("[more matches; narrow the pattern or the path]")
		}
		grant.Answer(cmp.Or(strings.ToValidUTF8(text.String(), "\uFFFD"), "[no matches]"), "")
		return ctx.Err()
	})
	if action.Title == "." {
		action.Title = a.Glob
	} else if a.Glob != "" {
		action.Title = filepath.Join(action.Title, a.Glob)
	}
	action.Title = strings.TrimSuffix(a.Pattern+" in "+action.Title, " in ")
	return action, nil
}

// withoutSecrets shows matches as read_file would. A line of a private key is known for a secret only
// in its file, and a match inside a secret would let patterns spell it out.
func (f Files) withoutSecrets(file grep.File, pattern *grep.Pattern) []grep.Line {
	var d *patch.Document
	if whole, err := checkpoint.Read(file.Path); err == nil {
		d, _ = patch.Open(whole.Data, f.Secrets) // else each line is judged alone
	}
	var lines []grep.Line
	for _, line := range file.Lines {
		if d != nil && line.Number <= d.Len() {
			line.Text = d.Line(line.Number - 1)
		} else if alone, err := patch.Open([]byte(line.Text+"\n"), f.Secrets); err == nil {
			line.Text = alone.Line(0)
		}
		if pattern.MatchString(line.Text) {
			lines = append(lines, line)
		}
	}
	return lines
}

// excerpt cuts a long line down to the part around its first match.
func excerpt(line string, pattern *grep.Pattern) string {
	const most = 300
	if len(line) <= most {
		return line
	}
	start := max(min(pattern.FindStringIndex(line)[0]-most/3, len(line)-most), 0)
	part := strings.ToValidUTF8(line[start:start+most], "")
	if start > 0 {
		part = "…" + part
	}
	if start+most < len(line) {
		part += "…"
	}
	return part
}

type mapArguments struct {
	Path string `json:"path,omitempty"`
}

const mapBudget = 10 << 10

func (f Files) repoMap(_ context.Context, a mapArguments) (*tools.Action, error) {
	return f.reading(a.Path, func(ctx context.Context, grant tools.Grant, root string) error {
		outline := repomap.Build(ctx, repomap.Options{
			Root: root, Dir: f.dir(), MaxBytes: mapBudget, MaxLines: f.lineBudget(),
			Allowed: func(path string) bool { return path == root || grant.MayRead(path) },
		})
		grant.Answer(cmp.Or(outline, "[no definitions found; try list_dir or grep]"), "")
		return ctx.Err()
	}), nil
}
