package review

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"workbench/app/internal/undo/checkpoint"
	"workbench/kernel/checkout"
	"workbench/kernel/sys"
	"workbench/modes/prompt/tools"
	"workbench/transcript"
	"workbench/transcript/diff"
)

// mostFiles is far more than anyone reads. It is reached by a folder that git should ignore.
const mostFiles = 10_000

// workTree runs git at the top of one.
type workTree struct {
	top     string
	environ []string
}

// entry is a path that may differ from a ref.
type entry struct {
	path string
	// object and mode are the file in the ref, if it is there. newMode is empty for one that git does not track.
	object, mode, newMode string
}

// loadFromGit compares the work tree with a ref. Files that git neither tracks nor ignores count as new.
func (rs *Reviews) loadFromGit(ctx context.Context, r *Review) error {
	r.root = checkout.Top(tools.Resolve("/", rs.opts.Host.Dir()))
	if r.root == "" {
		return fmt.Errorf("%q is neither %s nor %s, and there is no git repository here", r.Scope, Turn, Session)
	}
	w := workTree{r.root, rs.opts.Environ()}
	tree, err := w.resolve(ctx, r.Scope)
	if err != nil {
		return err
	}
	entries, movedFrom, err := w.list(ctx, tree)
	if err != nil {
		return err
	}
	if len(entries) > mostFiles {
		return fmt.Errorf("%d files differ from %s, and the limit is %d: is a folder missing from .gitignore?", len(entries), r.Scope, mostFiles)
	}
	r.Files = make([]*diff.File, len(entries))
	var readers errgroup.Group
	readers.SetLimit(2 * runtime.NumCPU())
	for i, e := range entries {
		readers.Go(func() error {
			f, err := w.compare(ctx, e, r.Locate(e.path))
			if err != nil {
				f = unread(e.path, err)
			}
			r.Files[i] = f
			return ctx.Err()
		})
	}
	if err := readers.Wait(); err != nil {
		return err
	}
	r.joinRenames(movedFrom)
	return nil
}

// resolve takes "REF..." for where the current branch left REF.
func (w workTree) resolve(ctx context.Context, ref string) (string, error) {
	arguments := []string{"rev-parse", "--verify", "--quiet", "--end-of-options", ref + "^{tree}"}
	if branch, forked := strings.CutSuffix(ref, "..."); forked {
		arguments = []string{"merge-base", "--end-of-options", branch, "HEAD"}
	}
	object, err := w.git(ctx, arguments...)
	if _, refused := errors.AsType[*exec.ExitError](err); refused {
		return "", fmt.Errorf("git knows no commit %q here", ref)
	}
	return strings.TrimSpace(object), err
}

func (w workTree) list(ctx context.Context, tree string) (entries []entry, movedFrom map[string]string, err error) {
	changed, err := w.git(ctx, "diff", "--raw", "-z", "--no-abbrev", "--find-renames", tree, "--")
	if err != nil {
		return nil, nil, err
	}
	movedFrom, listed := map[string]string{}, map[string]bool{}
	add := func(e entry) {
		if !listed[e.path] {
			entries, listed[e.path] = append(entries, e), true
		}
	}
	// A record is ":MODE MODE OBJECT OBJECT STATUS" and a path, or two for a rename.
	for records := strings.Split(changed, "\x00"); len(records) > 2; records = records[2:] {
		fields := strings.Fields(strings.TrimPrefix(records[0], ":"))
		if len(fields) != 5 {
			return nil, nil, fmt.Errorf("git diff printed %q", records[0])
		}
		add(entry{path: records[1], mode: fields[0], newMode: fields[1], object: fields[2]})
		if strings.HasPrefix(fields[4], "R") {
			movedFrom[records[2]] = records[1]
			add(entry{path: records[2]})
			records = records[1:]
		}
	}
	untracked, err := w.git(ctx, "ls-files", "--others", "--exclude-standard", "-z")
	for path := range strings.FieldsFuncSeq(untracked, func(r rune) bool { return r == 0 }) {
		add(entry{path: path})
	}
	return entries, movedFrom, err
}

func (w workTree) compare(ctx context.Context, e entry, path string) (*diff.File, error) {
	const submodule, link = "160000", "120000"
	if e.mode == submodule || e.newMode == submodule || strings.HasSuffix(e.path, "/") {
		return nil, errors.New("it is a repository of its own")
	}
	now, err := onDisk(path, e.path)
	if err != nil {
		return nil, err
	}
	bits, _ := strconv.ParseUint(e.mode, 8, 32) // no mode, no file
	if bits == 0 {
		return diff.Compare(diff.Version{}, now), nil
	}
	old := diff.Version{Path: e.path, Mode: fs.FileMode(bits).Perm()}
	switch {
	case now.Exists() && e.mode == e.newMode:
		old.Mode = now.Mode
	case e.mode == link:
		old.Mode = fs.ModeSymlink | fs.ModePerm
	case now.Exists() && now.Mode.IsRegular():
		// Git knows only whether a file is executable, and a private one is to stay so.
		old.Mode = now.Mode&^0o111 | now.Mode&0o444>>2&old.Mode
	}
	// Through the filters, since that is what a checkout would put on disk.
	read := []string{"cat-file", "--filters", "--path=" + e.path, e.object}
	if e.mode == link {
		read = []string{"cat-file", "blob", e.object}
	}
	old.Text, err = w.git(ctx, read...)
	if len(old.Text) > checkpoint.MaxSize {
		return nil, checkpoint.ErrTooLarge
	}
	return diff.Compare(old, now), err
}

func (w workTree) git(ctx context.Context, arguments ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false"}, arguments...)...)
	cmd.Dir, cmd.Env = w.top, append(w.environ[:len(w.environ):len(w.environ)], "GIT_OPTIONAL_LOCKS=0")
	var output strings.Builder
	var complaint bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &complaint
	if err := sys.Run(cmd, sys.Detached); err != nil {
		return "", fmt.Errorf("git %s: %w: %s", arguments[0], err, transcript.Headline(complaint.String()))
	}
	return output.String(), nil
}
