package scenarios

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/need"
)

func TestAForkHasTheTranscriptButNotTheKernel(t *testing.T) {
	t.Parallel()
	need.Program(t, "python3")
	h := drive.New(t)
	s := h.Start()
	s.Submit("answer = 42")
	s.WaitDone(1)
	s.Submit("/name trial")
	s.Submit("/kernel keep")
	t.Cleanup(func() {
		s.Submit("/kernel stop")
		s.WaitFor("The kernel was stopped")
	})
	s.WaitFor("will run on")
	s.Submit("/fork")
	shown := s.WaitFor("Variables do not go with it", "workbench -r ")
	id := regexp.MustCompile(`workbench -r (\w+)`).FindStringSubmatch(shown)[1]

	assert.Contains(t, h.Run("run", "-r", id, "answer").All(), "NameError")
	assert.Regexp(t, id+` .* 2 +trial \(fork\)`, h.Run("sessions").Stdout)
	s.Submit("answer + 1")
	s.WaitFor("43")
}

func TestAWorktreeKeepsItsChanges(t *testing.T) {
	t.Parallel()
	need.Program(t, "git")
	h := drive.New(t)
	assert.Contains(t, h.Run("run", "-w", "fix", "!pwd").Stderr, "not a git repository")
	require.Zero(t, h.Run("run", "!git init -q && git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m first").Exit)

	s := h.Start("-w", "fix")
	s.Submit("!echo on-$(git branch --show-current) | tee draft")
	s.WaitFor("on-fix")
	s.WaitDone(1)
	s.Key("ctrl-D")
	require.Zero(t, s.Exit())
	assert.False(t, h.Exists("draft"))
	assert.Contains(t, h.Run("run", "--worktree", "fix", "!cat draft").Stdout, "on-fix")
}
