package composer

import (
	"strings"

	"workbench/app"
	"workbench/modes"
	"workbench/ui/pane"
)

// mentioning reports whether an @path is being typed at the caret.
func (c *Composer) mentioning() bool { return c.screen.Session.Typing().Mentioning(c.typedSoFar()) }

func (c *Composer) typedSoFar() app.Input {
	return app.Input{Mode: c.screen.Mode, Text: c.Field.Text()[:c.Field.Cursor()]}
}

// FollowMention offers paths as an @path is typed. The last ones stay until the next have come, so that
// the screen does not jump.
func (c *Composer) FollowMention() {
	at := c.Field.Cursor()
	endsWord := c.Field.AtEnd() || strings.ContainsAny(c.Field.Text()[at:at+1], " \n")
	if c.commanding() || !endsWord || c.Field.HasPaste(at-1, at) || !c.mentioning() {
		c.ClosePopup()
		return
	}
	c.askForPaths(func() {})
}

// askForPaths shows the paths that match, and then calls shown.
func (c *Composer) askForPaths(shown func()) {
	askAtCaret(c, c.screen.Session.Typing().Complete, func(found modes.Completion) {
		c.popup = nil
		if len(found.Candidates) > 0 {
			c.popup = &popup{candidates: found.Candidates, start: found.Start, list: pane.List{Selected: -1}, query: c.typedSoFar().Text}
			shown()
		}
	})
}

// takePath moves among the paths once they are those for the text.
func (c *Composer) takePath(by int) { c.askForPaths(func() { c.stepPopup(by) }) }
