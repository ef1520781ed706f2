// Package worktree finds or makes a git worktree by name, so that sessions can work side by side.
// It removes none.
package worktree

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"workbench/kernel/sys"
)

// Place is where a session is to work.
type Place struct {
	// Dir is the folder in the worktree that matches the one asked from, or else its top.
	Dir string
	// Made is set if the worktree is new.
	Made bool
}

// Enter finds the worktree that has the branch of a name, in the repository that holds dir. If there is
// none, it makes one beside the repository, and if need be the branch too, from the commit of dir.
func Enter(dir, name string) (Place, error) {
	within, err := git(dir, "rev-parse", "--show-prefix")
	if err != nil {
		return Place{}, err
	}
	if _, err := git(dir, "check-ref-format", "refs/heads/"+name); err != nil || strings.HasPrefix(name, "-") || name == "HEAD" || name == "@" {
		return Place{}, fmt.Errorf("%q cannot be the name of a git branch", name)
	}
	trees, err := list(dir)
	if err != nil {
		return Place{}, err
	}
	place := Place{Dir: filepath.Join(trees[0].path+".worktrees", name)}
	// Ours may be on another branch by now, or on none in the middle of a rebase.
	at := slices.IndexFunc(trees, func(t tree) bool { return t.path == place.Dir })
	if at < 0 {
		at = slices.IndexFunc(trees, func(t tree) bool { return t.branch == name })
	}
	if at >= 0 && isDir(trees[at].path) {
		place.Dir = trees[at].path
	} else {
		place.Made = true
		wasDeleted := at >= 0 && trees[at].path == place.Dir
		if err := add(dir, place.Dir, name, wasDeleted); err != nil {
			return Place{}, err
		}
	}
	if same := filepath.Join(place.Dir, within); isDir(same) {
		place.Dir = same
	}
	return place, nil
}

// add leaves the refusal of a folder that holds files to git, which --force does not lift.
func add(dir, path, name string, wasDeleted bool) error {
	branches, err := git(dir, "for-each-ref", "--format=%(refname)", "refs/heads/"+name, "refs/remotes/*/"+name)
	if err != nil {
		return err
	}
	args := []string{"worktree", "add", "--quiet"}
	if wasDeleted {
		args = append(args, "--force")
	}
	isBranch := func(ref string) bool { return strings.HasSuffix(ref, "/"+name) }
	if slices.ContainsFunc(strings.Fields(branches), isBranch) {
		args = append(args, path, name) // git makes a branch that tracks a remote's
	} else {
		args = append(args, "-b", name, path)
	}
	_, err = git(dir, args...)
	return err
}

type tree struct{ path, branch string }

// list has the main worktree first.
func list(dir string) ([]tree, error) {
	text, err := git(dir, "worktree", "list", "--porcelain")
	if err != nil {
		return nil, err
	}
	var trees []tree
	for record := range strings.SplitSeq(text, "\n\n") {
		var t tree
		for line := range strings.SplitSeq(record, "\n") {
			if path, found := strings.CutPrefix(line, "worktree "); found {
				t.path = filepath.Clean(path)
			} else if branch, found := strings.CutPrefix(line, "branch refs/heads/"); found {
				t.branch = branch
			}
		}
		trees = append(trees, t)
	}
	return trees, nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func git(dir string, args ...string) (string, error) {
	cmd := exec.Command("git", args...)
	cmd.Dir = dir
	var complaint strings.Builder
	cmd.Stderr = &complaint
	output, err := sys.Output(cmd)
	if err != nil {
		return "", fmt.Errorf("git: %s", cmp.Or(strings.TrimPrefix(strings.TrimSpace(complaint.String()), "fatal: "), err.Error()))
	}
	return strings.TrimRight(string(output), "\n"), nil
}
