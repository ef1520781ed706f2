package app

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/modes"
	"workbench/transcript"
)

// joinForIntents adds a screen, and returns the intents that it gets.
func joinForIntents(r *rig) (*Client, chan Intent) {
	intents := make(chan Intent, 8)
	return r.Join(ClientOptions{Screen: true, Intend: func(intent Intent) { intents <- intent }}), intents
}

func TestEachClientHasItsOwnSignalsUntilItLeaves(t *testing.T) {
	inSession(t, Options{}, func(t *testing.T, r *rig) {
		one, two := r.Join(screen), r.Join(ClientOptions{})
		gone := r.Join(screen)
		gone.OnEvent(func(Event) { t.Error("an event came after Leave") })
		assert.Equal(t, 2, r.Screens())
		gone.Leave()
		assert.Equal(t, 1, r.Screens())

		submit(one, "a")
		r.begun()
		for _, c := range []*Client{one, two} {
			assert.Len(t, c.Changed(), 1)
			assert.Len(t, c.Ended(), 1)
		}
		assert.Len(t, r.Changed(), 1)
		assert.Len(t, r.Ended(), 1)
		assert.Empty(t, gone.Changed())
		assert.Empty(t, gone.Ended())
	})
}

func TestAnIntentGoesToTheClientThatSubmitted(t *testing.T) {
	inSession(t, Options{Interactive: true}, func(t *testing.T, r *rig) {
		one, toOne := joinForIntents(r)
		two, toTwo := joinForIntents(r)
		submit(one, ".it returns", "/shell")
		submit(two, "/exit")
		r.after(1)
		assert.Equal(t, SwitchMode{modes.Shell}, <-toOne)
		assert.Equal(t, Compose{Input{Mode: modes.Prompt, Text: "it returns", Literal: true}}, <-toOne)
		assert.Equal(t, Quit{}, <-toTwo)
		assert.Empty(t, toOne)
		assert.Empty(t, toTwo)

		result := r.Run(t.Context(), Input{Text: "/memory edit"})
		assert.Contains(t, r.Log().Block(result.Block).Text, "no screen")
	})
}

func TestTextThatComesBackAfterItsScreenLeftGoesToTheNext(t *testing.T) {
	inSession(t, Options{Interactive: true}, func(t *testing.T, r *rig) {
		gone, toGone := joinForIntents(r)
		submit(gone, ".it returns")
		gone.Leave()
		submit(gone, "/exit")
		r.after(1)
		_, toNext := joinForIntents(r)
		assert.Equal(t, Compose{Input{Mode: modes.Prompt, Text: "it returns", Literal: true}}, <-toNext)
		assert.Empty(t, toNext)
		assert.Empty(t, toGone)
	})
}

func TestBlocksAndEventsNameTheirAuthor(t *testing.T) {
	inSession(t, Options{}, func(t *testing.T, r *rig) {
		authors := map[transcript.Kind]string{}
		r.OnEvent(func(e Event) { authors[e.Kind] = e.Author })
		input := submit(r.Join(ClientOptions{Name: "editor"}), "it fails").Wait().Block
		submit(r.opener, "!typed").Wait()
		assert.Equal(t, map[transcript.Kind]string{transcript.Code: "editor", transcript.Error: "editor", transcript.Shell: ""}, authors)

		require.True(t, submit(r.opener, "/new", "/resume "+r.ID()).Wait().OK())
		assert.Equal(t, "editor", r.Log().Block(input).Meta.Author)
	})
}

func TestEventsCoverHidingEditingAndRewinding(t *testing.T) {
	inSession(t, Options{}, func(t *testing.T, r *rig) {
		id := submit(r.opener, "a").Wait().Block
		var events []Event
		r.Join(ClientOptions{}).OnEvent(func(e Event) {
			if e.ID == id {
				events = append(events, Event{Type: e.Type, Text: e.Text, Hidden: e.Hidden, Edited: e.Edited})
			}
		})
		log := r.Log()
		log.HideExchange(id, true)
		log.HideExchange(id, false)
		log.Edit(id, "b")
		log.Restore(id)
		log.Rewind(id)
		log.Switch(log.Branches()[0])
		assert.Equal(t, []Event{
			{Type: Hid, Hidden: true}, {Type: Showed},
			{Type: Replaced, Text: "b", Edited: true}, {Type: Replaced, Text: "a"},
			{Type: Rewound}, {Type: Branched},
		}, events)
	})
}
