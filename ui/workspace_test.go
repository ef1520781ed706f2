package ui

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"workbench/app"
	"workbench/modes"
	"workbench/ui/canvas"
	"workbench/ui/keys"
	"workbench/ui/pane"
	"workbench/ui/render"
)

func TestEveryActionHasANameOfItsOwnAndAKeyThatReachesIt(t *testing.T) {
	names := map[string]bool{}
	for _, table := range newWorkspace(t.Context(), nil, nil, nil).Keys {
		taken := map[string]string{}
		for _, action := range table.Actions {
			require.Regexp(t, `^[a-z]+(-[a-z]+)*$`, action.Name)
			require.False(t, names[action.Name], action.Name)
			names[action.Name] = true
			require.NotEmpty(t, action.Keys, action.Name)
			for _, key := range action.Keys {
				require.Empty(t, taken[key], "%s also has %s", action.Name, key)
				if action.When == nil {
					taken[key] = action.Name
				}
			}
		}
	}
}

func TestTheBrowserSearchesHidesAndCopies(t *testing.T) {
	s := newStepped(t, 100, "apple", "banana", "cherry")
	require.Contains(t, s.press("ctrl-T"), "browser · 3 of 3 · following")
	s.press("/")
	require.Contains(t, s.write("banana"), "match 1/2 · browser · 2 of 3")
	require.Contains(t, s.press("enter h"), "hidden · #2")
	s.press("y")
	require.Equal(t, "echo banana", <-s.terminal.copied)
	s.press("x")
	require.Empty(t, s.Draft())
	require.Contains(t, s.press("esc"), "F1 help")
}

func TestTheKeyboardGoesRoundTheOpenPanes(t *testing.T) {
	s := newStepped(t, 120, "apple")
	s.press("ctrl-T s F3")
	l := s.layout
	for _, want := range []pane.Pane{nil, l.browser, l.split, l.side, nil} {
		s.press("F6")
		require.True(t, want == l.focused, "%T has it, and not %T", l.focused, want)
	}
}

func TestANarrowScreenShowsAPaneOnlyWithTheKeyboard(t *testing.T) {
	s := newStepped(t, 50, "apple")
	frame := s.press("F3 tab")
	require.Contains(t, frame, "Variables")
	require.NotContains(t, frame, "echo apple")
	frame = s.press("i")
	require.NotContains(t, frame, "Variables")
	require.Contains(t, frame, "echo apple")
}

func TestTheSplitGoesToItsEndAndBack(t *testing.T) {
	s := newStepped(t, 50, "x")
	s.Log.Append(s.Snapshot.Blocks[1].ID, "first\n"+strings.Repeat("more\n", 100)+"last\n")
	require.Contains(t, s.press("ctrl-T s"), "first")
	require.Contains(t, s.press("G"), "last")
	require.Contains(t, s.press("g"), "first")
}

// counter is all that a new viewer needs.
type counter struct {
	screen *pane.Screen
	count  int
}

func (c *counter) Hint() string { return "+ counts" }
func (c *counter) Focus()       {}

func (c *counter) Draw(area canvas.Rect, _ bool) {
	c.screen.Canvas.Draw(area, render.Span{Text: fmt.Sprintf("count %d in %d columns", c.count, area.W)})
}

func (c *counter) Keys() keys.Tables {
	return keys.Tables{{Title: "Counter", Actions: []keys.Action{
		keys.New("count", "+", "Count", func() { c.count++ }),
		keys.New("counter-close", "esc", "Close", func() { c.screen.Layout.Close(c) }),
	}}}
}

func TestAnyPaneCanFillTheScreenOrStandInTheSplit(t *testing.T) {
	s := newStepped(t, 100, "apple")
	viewer := &counter{screen: s.Screen}
	s.Layout.Show(viewer, pane.FullScreen)
	frame := s.press("+ x +")
	require.Contains(t, frame, "count 2 in 100 columns")
	require.Contains(t, frame, "+ counts")
	require.NotContains(t, frame, "apple")
	require.NotContains(t, s.press("esc"), "count")

	s.Layout.Show(viewer, pane.Split)
	frame = s.press("F6 +")
	require.Contains(t, frame, "count 3 in 40 columns")
	require.Contains(t, frame, "apple")
}

func TestThePaletteReachesAPanesAction(t *testing.T) {
	s := newStepped(t, 100, "apple")
	s.press("F1")
	s.write("pin the exchange")
	require.Contains(t, s.press("enter"), "pinned · #1")
	s.press("F1")
	s.write("stay on the match")
	require.Contains(t, s.press("enter"), "enter has nothing to act on now")
}

func TestTheEditorChangesTheFieldThatHasTheKeyboard(t *testing.T) {
	s := newStepped(t, 100, "apple")
	s.write("draft")
	s.press("ctrl-T e F2 enter")
	require.Equal(t, "from the editor", s.Snapshot.Blocks[1].Text)
	require.Equal(t, "draft", s.Draft())
}

func TestAQuestionFromWorkWaitsWhileTheUserTypes(t *testing.T) {
	s := newStepped(t, 100)
	s.write("sa")
	var answer modes.Answer
	s.dialogs.Ask(modes.Question{Title: "Run it?", Mode: modes.Prompt, Choices: []modes.Choice{modes.Yes, modes.No}}, func(a modes.Answer) { answer = a })
	require.Contains(t, s.write("y"), "alt-p or F6 to answer")
	require.Equal(t, "say", s.Draft())
	require.Zero(t, answer)
	s.press("F6 n enter")
	require.Equal(t, 'n', answer.Key)
}

func TestAnotherClientsQuestionDoesNotTakeTheKeyboard(t *testing.T) {
	s := newStepped(t, 100)
	s.dialogs.Ask(modes.Question{Title: "Which?", Elsewhere: true, Items: []modes.Item{{Label: "one"}}}, func(modes.Answer) {})
	require.Contains(t, s.write("mine"), "F6 to answer")
	require.Equal(t, "mine", s.Draft())
}

func TestAnyKeysAtAnySizeLeaveAWayBackToTheComposer(t *testing.T) {
	names := strings.Fields("F3 F6 ctrl-T ctrl-R ctrl-O alt-p alt-1 esc up down left right pgup pgdn s e h H p u i / ? n g G < > q a")
	random := rand.New(rand.NewPCG(1, 2))
	s := newStepped(t, 100, "apple", strings.Repeat("long\n", 60), "cherry")
	for range 40 {
		s.terminal.SetSize(1+random.IntN(130), 1+random.IntN(40))
		for range 25 {
			s.press(names[random.IntN(len(names))])
		}
		s.press("esc esc alt-p z")
		require.True(t, s.Typing())
		require.Contains(t, s.Draft(), "z")
		s.composer.Clear()
	}
}

func TestTwoScreensShareASessionAndNeitherClosesIt(t *testing.T) {
	session := openSession(t, "apple")
	start := func(ctx context.Context, cols int) (*simulated, <-chan Exit) {
		terminal, exited := newSimulated(t, cols, 24), make(chan Exit)
		go func() {
			exit, err := Run(ctx, session, terminal, Options{Mode: modes.Prompt})
			if err != nil {
				t.Error(err)
			}
			exited <- exit
		}()
		terminal.await(t, "echo apple")
		return terminal, exited
	}
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	first, firstExited := start(t.Context(), 100)
	second, secondExited := start(ctx, 60)

	second.events <- keyEvent("é")
	second.await(t, "››› é")
	first.events <- keyEvent("ctrl-T")
	first.events <- keyEvent("h")
	require.NotContains(t, first.await(t, "hidden · #1"), "é")
	require.NotContains(t, second.await(t, "hidden · #1"), "browser")

	first.events <- keyEvent("ctrl-D")
	require.False(t, (<-firstExited).Quit, "another screen has the session")
	session.Tell("still here")
	second.await(t, "still here")
	hangUp()
	require.Equal(t, "é", (<-secondExited).Seat.Draft.Text)
	require.Zero(t, session.Screens())
	require.True(t, session.Run(t.Context(), app.Input{Text: "/help"}).OK())
}
