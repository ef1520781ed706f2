package app

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/modes"
)

// person answers with their name after thinking for a while, and reports what they were shown and told.
type person struct {
	name  string
	delay time.Duration
	shown chan modes.Question
	told  chan error
}

func newPerson(name string, delay time.Duration) *person {
	return &person{name, delay, make(chan modes.Question, 8), make(chan error, 8)}
}

func (p *person) options() ClientOptions { return ClientOptions{Screen: true, Ask: p.ask} }

func (p *person) ask(ctx context.Context, q modes.Question) (modes.Answer, error) {
	p.shown <- q
	select {
	case <-time.After(p.delay):
		return modes.Answer{Text: p.name}, nil
	case <-ctx.Done():
		p.told <- context.Cause(ctx)
		return modes.Answer{}, ctx.Err()
	}
}

func failing(err error) func(context.Context, modes.Question) (modes.Answer, error) {
	return func(context.Context, modes.Question) (modes.Answer, error) { return modes.Answer{}, err }
}

func TestTheFirstAnswerWinsAndTheOthersAreTold(t *testing.T) {
	inSession(t, Options{}, func(t *testing.T, r *rig) {
		slow, quick := newPerson("slow", time.Hour), newPerson("quick", time.Second)
		r.Join(slow.options())
		r.Join(quick.options())
		answer, err := r.Ask(t.Context(), modes.Question{Title: "who?"})
		require.NoError(t, err)
		assert.Equal(t, "quick", answer.Text)
		assert.Equal(t, <-quick.shown, <-slow.shown)
		assert.ErrorIs(t, <-slow.told, modes.ErrAnswered)
		assert.Empty(t, r.Questions())
	})
}

func TestAStalledClientHoldsUpNoQuestion(t *testing.T) {
	inSession(t, Options{}, func(t *testing.T, r *rig) {
		stall := make(chan struct{})
		defer close(stall)
		r.Join(ClientOptions{Ask: func(context.Context, modes.Question) (modes.Answer, error) {
			<-stall
			return modes.Answer{Text: "stalled"}, nil
		}})
		r.Join(newPerson("awake", time.Second).options())
		answer, _ := r.Ask(t.Context(), modes.Question{})
		assert.Equal(t, "awake", answer.Text)
	})
}

func TestAQuestionWaitsWhileAScreenCanCome(t *testing.T) {
	inSession(t, Options{Interactive: true}, func(t *testing.T, r *rig) {
		first := newPerson("first", time.Hour)
		client := r.Join(first.options())
		job := submit(client, "it asks")
		assert.False(t, (<-first.shown).Elsewhere)
		client.Leave()
		assert.ErrorIs(t, <-first.told, context.Canceled)
		r.Join(ClientOptions{Ask: failing(modes.ErrNoOneToAsk)})
		r.Join(ClientOptions{Ask: failing(context.Canceled)})

		r.after(24 * 60)
		require.Len(t, r.Questions(), 1)
		second := newPerson("second", time.Second)
		r.Join(second.options())
		shown := <-second.shown
		assert.Equal(t, "it asks", shown.Title)
		assert.True(t, shown.Elsewhere)
		assert.True(t, job.Wait().OK())
	})
}

func TestWithNoOneToAskAQuestionIsRefused(t *testing.T) {
	inSession(t, Options{}, func(t *testing.T, r *rig) {
		_, err := r.Ask(t.Context(), modes.Question{})
		require.ErrorIs(t, err, modes.ErrNoOneToAsk)

		r.Join(ClientOptions{Ask: failing(modes.ErrNoOneToAsk)})
		last := r.Join(newPerson("last", time.Hour).options())
		time.AfterFunc(time.Minute, last.Leave)
		began := time.Now()
		_, err = r.Ask(t.Context(), modes.Question{})
		require.ErrorIs(t, err, modes.ErrNoOneToAsk)
		assert.Equal(t, time.Minute, time.Since(began))
	})
}

func TestDismissingSettlesAQuestionForAll(t *testing.T) {
	inSession(t, Options{Interactive: true, Ask: failing(modes.ErrDismissed)}, func(t *testing.T, r *rig) {
		r.Join(newPerson("other", time.Hour).options())
		_, err := r.Ask(t.Context(), modes.Question{})
		assert.ErrorIs(t, err, modes.ErrDismissed)
	})
}

func TestAQuestionEndsWithItsWorkOrTheSession(t *testing.T) {
	inSession(t, Options{Interactive: true}, func(t *testing.T, r *rig) {
		user := newPerson("user", time.Hour)
		job := submit(r.Join(user.options()), "it asks")
		<-user.shown
		r.Cancel(modes.Code)
		assert.False(t, job.Wait().OK())
		assert.ErrorIs(t, <-user.told, context.Canceled)
		assert.Empty(t, r.Questions())

		failed := make(chan error)
		go func() {
			_, err := r.Ask(context.Background(), modes.Question{})
			failed <- err
		}()
		synctest.Wait()
		require.NoError(t, r.Close())
		assert.ErrorIs(t, <-failed, context.Canceled)
	})
}

func TestAnAnswerMustBeOneOfTheItems(t *testing.T) {
	ask := func(context.Context, modes.Question) (modes.Answer, error) { return modes.Answer{Index: 2}, nil }
	inSession(t, Options{Ask: ask}, func(t *testing.T, r *rig) {
		_, err := r.Ask(t.Context(), modes.Question{Items: make([]modes.Item, 2)})
		assert.ErrorContains(t, err, "from 0 to 1")
	})
}
