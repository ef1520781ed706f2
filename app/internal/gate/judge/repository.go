package judge

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"workbench/app/internal/gate/places"
	"workbench/kernel/sys"
)

// Harden returns the environment for a command that was judged Safe. Without it, git would run the
// repository's hooks and monitor or fetch missing objects, and bash could read the words otherwise.
func Harden(environ []string) []string {
	count := 0
	environ = slices.DeleteFunc(slices.Clone(environ), func(pair string) bool {
		name, value, _ := strings.Cut(pair, "=")
		if name == "GIT_CONFIG_COUNT" {
			count, _ = strconv.Atoi(value) // git refuses anything but a number too
		}
		return strings.HasPrefix(name, "BASH_FUNC_") || listed("BASH_ENV BASHOPTS SHELLOPTS CDPATH GLOBIGNORE POSIXLY_CORRECT", name)
	})
	for _, setting := range [][2]string{{"core.fsmonitor", "false"}, {"core.hooksPath", os.DevNull}} {
		environ = append(environ, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, setting[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, setting[1]))
		count++
	}
	return append(environ, "GIT_CONFIG_COUNT="+strconv.Itoa(count),
		"GIT_OPTIONAL_LOCKS=0", "GIT_ALLOW_PROTOCOL=none", "GIT_PAGER=cat", "GOPROXY=off")
}

// inspectRepository makes sure that git's read commands run nothing that the repository names.
// A folder that was cloned or unpacked can hold a repository with any settings.
func (c *call) inspectRepository() {
	const mostRepositories = 100
	switch {
	case c.in.dir == "":
		c.note(Caution, "runs git in a folder that is known only once it runs")
		return
	case c.inspected[c.in.dir]:
		return
	}
	c.inspected[c.in.dir] = true
	c.read(c.in, ".", names)
	for queue, seen := []string{c.in.dir}, 0; len(queue) > 0; seen++ {
		submodules, err := c.inspect(queue[0])
		if err == nil && seen+len(c.inspected) > mostRepositories {
			err = errors.New("there are too many repositories to check")
		}
		if err != nil {
			c.note(Caution, "%v", err)
			return
		}
		queue = append(queue[1:], submodules...)
	}
}

func (c *call) inspect(dir string) (submodules []string, err error) {
	settings, err := c.askGit(dir, "config", "--list", "--show-scope", "-z")
	if err != nil {
		return nil, fmt.Errorf("git's settings cannot be checked: %w", err)
	}
	for records := strings.Split(settings, "\x00"); len(records) > 1; records = records[2:] {
		key, value, _ := strings.Cut(records[1], "\n")
		if listed("local worktree", records[0]) && namesProgram(key, value) {
			return nil, fmt.Errorf("git would run the program that this repository sets as %s", key)
		}
	}
	top, found := c.workTree(dir)
	if !found {
		return nil, nil
	}
	c.read(c.in, top, names)
	index, err := c.askGit(top, "ls-files", "--stage", "-z")
	if err != nil {
		return nil, fmt.Errorf("git's submodules cannot be checked: %w", err)
	}
	for entry := range strings.SplitSeq(index, "\x00") {
		if mode, path, _ := strings.Cut(entry, "\t"); strings.HasPrefix(mode, "160000") {
			if _, err := os.Stat(filepath.Join(top, path, ".git")); err == nil {
				submodules = append(submodules, filepath.Join(top, path))
			}
		}
	}
	return submodules, nil
}

func (c *call) workTree(dir string) (top string, found bool) {
	top, err := c.askGit(dir, "rev-parse", "--show-toplevel")
	return strings.TrimSuffix(top, "\n"), err == nil
}

func (c *call) leavesRepository(paths []string) bool {
	top, _ := c.workTree(c.in.dir)
	return slices.ContainsFunc(paths, func(path string) bool { return !places.Within(top, places.Resolve(places.Join(c.in.dir, path))) })
}

func namesProgram(key, value string) bool {
	section, _, _ := strings.Cut(key, ".")
	standardLFS := slices.Contains([]string{"git-lfs clean -- %f", "git-lfs smudge -- %f", "git-lfs filter-process"}, value)
	return !standardLFS && listed("diff filter gpg merge hook", section) &&
		listed("command external textconv clean smudge process program driver", key[strings.LastIndex(key, ".")+1:])
}

func (c *call) askGit(dir string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(c.ctx, 10*time.Second)
	defer cancel()
	if c.Parts[c.part].Level > Safe || !c.isInstalled("git") {
		return "", errors.New("git is not one of the system's programs")
	}
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env = dir, Harden(c.Environ)
	output, err := sys.Output(cmd)
	return string(output), err
}
