package history

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/app/config"
	"workbench/cmd/testkit/fake"
	"workbench/modes"
	"workbench/transcript"
	"workbench/transcript/store"
)

func open(t *testing.T) (*fake.Host, *History) {
	host := fake.NewHost(t, "")
	return host, New(Options{
		Host: host, Config: host.Config, Store: store.Store{Root: config.SessionsDir()}, Dir: host.Dir(),
		RedactGroups:  func(*transcript.Log, []transcript.Group) int { return 0 },
		AddsPrivately: func(context.Context) bool { return false },
	})
}

// past stores a session of shell commands, and returns its file.
func past(t *testing.T, h *History, inputs ...transcript.Block) *store.File {
	log := transcript.NewLog()
	file := h.opts.Store.Create(h.opts.Dir, log, func() {})
	for _, input := range inputs {
		input.Kind = transcript.Shell
		log.Add(input)
	}
	require.NoError(t, file.Close())
	return file
}

func TestListFiltersByAgeAndRefusesOtherWords(t *testing.T) {
	host, h := open(t)
	past(t, h, transcript.Block{Text: "echo recent"})
	old := past(t, h, transcript.Block{Text: "echo ancient"})
	then := time.Now().Add(-10 * day)
	require.NoError(t, os.Chtimes(old.Path(), then, then))

	assert.Regexp(t, `(?s)recent.*ancient`, host.MustRun(h.Commands(), "/sessions 2w"))
	assert.NotContains(t, host.MustRun(h.Commands(), "/sessions 7D"), "ancient")
	assert.Equal(t, "No sessions match.", host.MustRun(h.Commands(), "/sessions meta"))
	_, err := host.Run(h.Commands(), "/sessions soon")
	assert.ErrorContains(t, err, `"soon"`)
}

func TestDeleteAsksFirstOnAScreen(t *testing.T) {
	host, h := open(t)
	var deleted []string
	h.opts.Interactive = true
	h.opts.Deleted = func(id string) error {
		deleted = append(deleted, id)
		return nil
	}
	file := past(t, h, transcript.Block{Text: "ls"})
	id := file.Header().ID
	host.WillAnswer(modes.Answer{Key: 'n'}, modes.Answer{Key: 'y'})

	_, err := host.Run(h.Commands(), "/delete "+id[:4])
	require.ErrorIs(t, err, modes.ErrDismissed)
	assert.FileExists(t, file.Path())
	host.MustRun(h.Commands(), "/delete "+id[:4])
	assert.NoFileExists(t, file.Path())
	assert.Equal(t, []string{id}, deleted)
}

func TestWhatIsHiddenStaysInItsSession(t *testing.T) {
	host, h := open(t)
	id := past(t, h, transcript.Block{Text: "echo shown"}, transcript.Block{Text: "echo unseen", Private: true}).Header().ID
	host.MustRun(h.Commands(), "/extract "+id+" 1-2")
	blocks := host.Log().Snapshot().Blocks
	require.Len(t, blocks, 1)
	assert.Equal(t, "echo shown", blocks[0].Text)
}

func TestADigestIsReadFromWhateverTheModelWrapsItIn(t *testing.T) {
	for reply, want := range map[string]store.Digest{
		"Here:\n```json\n{\"summary\": \"On  themes.\", \"tags\": [\"colour\"], \"type\": \"Meta\"}\n```": {Summary: "On themes.", Tags: []string{"colour"}, Type: metaSession},
		"It lists files.": {Summary: "It lists files.", Type: workSession},
	} {
		host, h := open(t)
		h.opts.VisibleText = func(int) string { return "ls" }
		h.opts.AskOnce = func(context.Context, string, string) (string, error) { return reply, nil }
		host.MustRun(h.Commands(), "/digest")
		assert.Equal(t, want, store.CardOf(host.Dir(), host.Log()).Digest)
	}
}
