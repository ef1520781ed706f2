package surroundings

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"workbench/app/internal/gate/judge"
	"workbench/kernel/sys"
	"workbench/kernel/sys/textfile"
	"workbench/transcript"
)

const (
	// statusPatience is how long a turn's first call waits for git.
	statusPatience = 2 * time.Second
	mostChanges    = 20
)

// gitFolder is where a checkout keeps its HEAD, or empty.
func gitFolder(repository string) string {
	folder := filepath.Join(repository, ".git")
	info, err := os.Stat(folder)
	if err != nil {
		return ""
	}
	if info.IsDir() {
		return folder
	}
	// In a worktree or a submodule, it is a file that names the folder.
	text, _ := textfile.Read(folder) // unreadable is as good as absent
	named, found := strings.CutPrefix(strings.TrimSpace(text), "gitdir: ")
	if !found || filepath.IsAbs(named) {
		return named
	}
	return filepath.Join(repository, named)
}

// gitState names the branch and any unfinished operation. It reads files, since running git would hold up the request.
func gitState(repository string) string {
	folder := gitFolder(repository)
	if folder == "" {
		return ""
	}
	head, _ := textfile.Read(filepath.Join(folder, "HEAD")) // unreadable is as good as absent
	head = strings.TrimSpace(head)
	var state string
	switch branch, onBranch := strings.CutPrefix(head, "ref: refs/heads/"); {
	case branch == ".invalid": // git's stand-in when it keeps its refs in tables
		state = "in a repository"
	case onBranch:
		state = fmt.Sprintf("on branch %.100q", branch)
	case len(head) >= 40 && strings.Trim(head, "0123456789abcdef") == "":
		state = "detached at " + head[:8]
	default:
		return ""
	}
	for _, operation := range [][2]string{
		{"rebase-merge", "rebase"}, {"rebase-apply", "rebase or am"}, {"MERGE_HEAD", "merge"},
		{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}, {"BISECT_LOG", "bisect"},
	} {
		if _, err := os.Stat(filepath.Join(folder, operation[0])); err == nil {
			return state + ", with a " + operation[1] + " in progress"
		}
	}
	return state
}

// Changes lists what is not committed. It has no text if nothing is, or if git is slow or unsafe to run.
func (s Surroundings) Changes(ctx context.Context) transcript.Block {
	repository := s.repository()
	if gitFolder(repository) == "" {
		return transcript.Block{}
	}
	ctx, cancel := context.WithTimeout(ctx, statusPatience)
	defer cancel()
	// A repository's settings can name programs for git to run.
	setting := judge.Setting{Dir: repository, Workspace: s.Folders(), Environ: s.Environ()}
	if judge.Command(ctx, "git status", setting).Worst().Level != judge.Safe {
		return transcript.Block{}
	}
	cmd := exec.CommandContext(ctx, "git", "-c", "core.quotePath=false", "status", "--porcelain")
	cmd.Dir, cmd.Env = repository, judge.Harden(setting.Environ)
	output, err := sys.Output(cmd)
	if err != nil || len(output) == 0 {
		return transcript.Block{}
	}
	lines := strings.Split(strings.TrimSuffix(string(output), "\n"), "\n")
	if more := len(lines) - mostChanges; more > 0 {
		lines = append(lines[:mostChanges], fmt.Sprintf("and %d more", more))
	}
	return transcript.Block{
		Kind: transcript.Attachment, Text: transcript.Inert(strings.Join(lines, "\n")), Meta: transcript.Meta{Name: "git status before this turn"},
	}
}
