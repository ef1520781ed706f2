package notify

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"workbench/app/config"
	"workbench/modes"
	"workbench/transcript"
)

type user struct {
	setting  config.Notify
	watching bool
	shown    []Message
	warned   error
}

func (u *user) notifier(t *testing.T, environ ...string) *Notifier {
	return New(Options{
		Setting:    func() config.Notify { return u.setting },
		Watched:    func() bool { return u.watching },
		Show:       func(m Message) { u.shown = append(u.shown, m) },
		Title:      func() string { return "it's $(false)" },
		Environ:    func() []string { return environ },
		Background: func(work func(context.Context)) { work(t.Context()) },
		Warn:       func(err error) { u.warned = err },
	})
}

func TestOnlyWhatTheUserMayHaveMissedIsTold(t *testing.T) {
	u := &user{setting: config.NotifyAuto}
	n := u.notifier(t)
	long := Work{Mode: modes.Code, Took: 90 * time.Second}
	n.Ended(Work{Mode: modes.Code, Took: time.Second})
	n.Ended(Work{Mode: modes.Code, Took: time.Hour, Outcome: transcript.Outcome{State: transcript.Interrupted}})
	n.Asked(modes.Question{Title: "Resume a session"})
	u.watching = true
	n.Ended(long)
	u.watching = false
	u.setting = "Off"
	n.Ended(long)
	require.Empty(t, u.shown)

	u.setting = config.NotifyBell
	n.Ended(long)
	n.Ended(Work{Mode: modes.Shell, Took: time.Minute, Outcome: transcript.Outcome{State: transcript.Failed}})
	n.Asked(modes.Question{Mode: modes.Code, Title: "Password for ada:"})
	require.Equal(t, []Message{
		{Done, "A cell finished after 1m30s"}, {Failed, "A command failed after 1m0s"}, {Question, "A question waits for your answer"},
	}, u.shown)
}

func TestTheCommandGetsTheMessageAsText(t *testing.T) {
	path := filepath.Join(t.TempDir(), "told")
	u := &user{setting: `read -r line; echo "$2|$1|$line" >"$TOLD"`}
	n := u.notifier(t, "TOLD="+path)
	n.Asked(modes.Question{Mode: modes.Prompt, Call: &modes.Call{}})
	require.NoError(t, u.warned)
	told, err := os.ReadFile(path)
	require.NoError(t, err)
	const text = "it's $(false): The model needs your approval"
	require.Equal(t, "question|"+text+"|"+text+"\n", string(told))

	u.setting = "echo no display >&2; exit 1"
	n.Asked(modes.Question{Mode: modes.Prompt})
	require.ErrorContains(t, u.warned, "no display")
}
