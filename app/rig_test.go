package app

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"workbench/modes"
	"workbench/transcript"
)

// rig is a real session whose three modes are stand-ins, on synctest's clock. An input's last word
// says what it does: "slow" takes a minute, "fails" fails after one, "explains" shows its error a
// minute before it ends, "stubborn" takes a minute even if interrupted, "asks" puts a question,
// "returns" gives the input back, and any other ends at once.
type rig struct {
	*Session

	mu  sync.Mutex
	ran []string
}

func inSession(t *testing.T, opts Options, test func(*testing.T, *rig)) {
	opts.Dir = t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		s, err := Open(opts)
		require.NoError(t, err)
		r := &rig{Session: s}
		for _, name := range modes.All {
			s.modes[name] = standIn{r}
		}
		defer func() { require.NoError(t, s.Close()) }()
		test(t, r)
	})
}

// begun lists the inputs that have begun to run, once all that can happen now has.
func (r *rig) begun() []string {
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.ran)
}

// after is begun, some minutes later.
func (r *rig) after(minutes int) []string {
	time.Sleep(time.Duration(minutes)*time.Minute + time.Second)
	return r.begun()
}

func (r *rig) held() []string {
	synctest.Wait()
	var texts []string
	for _, job := range r.Held() {
		texts = append(texts, job.Input.Text)
	}
	return texts
}

func submit(c *Client, texts ...string) (last *Job) {
	for _, text := range texts {
		last = c.Submit(Input{Text: text})
	}
	return last
}

type standIn struct{ *rig }

func (standIn) Warm()                                          {}
func (standIn) Interrupt()                                     {}
func (standIn) Close() error                                   { return nil }
func (standIn) Admit(context.Context, *transcript.Block) error { return nil }

func (m standIn) Run(ctx context.Context, input *transcript.Block, out transcript.Scope) (transcript.Outcome, error) {
	m.mu.Lock()
	m.ran = append(m.ran, input.Text)
	m.mu.Unlock()
	words := strings.Fields(input.Text)
	var err error
	switch words[len(words)-1] {
	case "slow":
		err = takeAMinute(ctx)
	case "fails":
		err = errors.Join(takeAMinute(ctx), errors.New("it failed"))
	case "explains":
		err = takeAMinute(ctx)
		out.Add(transcript.Block{Kind: transcript.Error, Text: "traceback"})
		return transcript.Outcome{State: transcript.Failed}, errors.Join(err, takeAMinute(ctx))
	case "stubborn":
		time.Sleep(time.Minute)
		err = ctx.Err()
	case "asks":
		_, err = m.Ask(ctx, modes.Question{Title: input.Text})
	case "returns":
		err = modes.Returned{Err: errors.Join(takeAMinute(ctx), errors.New("nothing came of it"))}
	}
	return transcript.Outcome{}, err
}

func takeAMinute(ctx context.Context) error {
	select {
	case <-time.After(time.Minute):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
