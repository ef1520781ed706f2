package composer

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"workbench/app"
	"workbench/modes"
	"workbench/transcript"
	"workbench/ui/canvas"
	"workbench/ui/field"
	"workbench/ui/pane"
	"workbench/ui/render"
	"workbench/ui/view"
)

const (
	maxCompletionRows = 8
	// helpTimeout bounds a completion or an inspection, which may run the user's own code.
	helpTimeout = 5 * time.Second
)

// popup stands above the composer until the next edit: completions, or what was inspected.
type popup struct {
	candidates []modes.Candidate
	start      int // of the text that a candidate replaces
	list       pane.List
	// query is the text up to the caret that paths were found for. It is empty for other completions.
	query string

	text   string
	layout *render.Layout
	width  int
}

func (c *Composer) stepPopup(by int) {
	p := c.popup
	if p.text != "" {
		p.list.Top += by
		return
	}
	if p.query != "" && p.list.Selected < 0 && p.query != c.typedSoFar().Text {
		c.takePath(by)
		return
	}
	count := len(p.candidates)
	if p.list.Selected < 0 && by < 0 {
		p.list.Selected = 0
	}
	p.list.Selected = ((p.list.Selected+by)%count + count) % count
	c.Field.Replace(p.start, c.Field.Cursor(), p.candidates[p.list.Selected].Text)
	if count == 1 {
		c.ClosePopup()
	}
}

// askAtCaret asks the session about the text at the caret, and uses the answer if nothing was typed meanwhile.
func askAtCaret[T any](c *Composer, ask func(context.Context, app.Input, int) T, use func(T)) {
	typed, cursor := c.Input(), c.Field.Cursor()
	pane.InBackground(c.screen, func() T {
		ctx, cancel := context.WithTimeout(c.screen.Context, helpTimeout)
		defer cancel()
		return ask(ctx, typed, cursor)
	}, func(answer T) {
		if c.Field.Text() == typed.Text && c.Field.Cursor() == cursor && c.screen.Mode == typed.Mode {
			use(answer)
		}
	})
}

func (c *Composer) complete() {
	if strings.TrimSpace(c.Field.BeforeCaret()) == "" {
		c.Field.Type(field.Indent)
		return
	}
	if c.mentioning() {
		c.takePath(1)
		return
	}
	askAtCaret(c, c.screen.Session.Typing().Complete, func(found modes.Completion) {
		text := c.Field.Text()
		if len(found.Candidates) == 0 || found.Start < 0 || found.Start > found.End || found.End > len(text) {
			return
		}
		shared := found.Candidates[0].Text
		for _, candidate := range found.Candidates {
			for !strings.HasPrefix(candidate.Text, shared) {
				_, size := utf8.DecodeLastRuneInString(shared)
				shared = shared[:len(shared)-size]
			}
		}
		if len(found.Candidates) > 1 {
			c.popup = &popup{candidates: found.Candidates, start: found.Start, list: pane.List{Selected: -1}}
			if len(shared) < found.End-found.Start {
				shared = text[found.Start:found.End]
			}
		}
		c.Field.Replace(found.Start, found.End, shared)
	})
}

func (c *Composer) inspect() {
	askAtCaret(c, c.screen.Session.Typing().Inspect, func(text string) {
		text = strings.TrimSpace(text)
		if text == "" {
			c.screen.Say("Nothing is known of that")
		} else {
			c.popup = &popup{text: text, list: pane.List{Selected: -1}}
		}
	})
}

// ClosePopup closes the completions, or the description.
func (c *Composer) ClosePopup() { c.popup = nil }

// DrawPopup takes the bottom of an area for the popup, if there is one.
func (c *Composer) DrawPopup(area *canvas.Rect) {
	p, theme := c.popup, c.screen.Renderer.Theme
	if p == nil {
		return
	}
	if p.text != "" {
		if p.width != area.W {
			p.width, p.layout = area.W, c.screen.Renderer.Text(p.text, area.W-view.Gutter, render.Format{Terminal: true})
		}
		rows := area.CutBottom(min(p.layout.Len(), area.H*2/3))
		rows.CutLeft(view.Gutter)
		p.list.Draw(c.screen, rows, p.layout.Len(), p.layout.Line, nil)
		c.screen.DrawRule(area.CutBottom(1), render.Line{render.Styled(c.screen.Keys.Hint("{completion-previous}, {completion-next} scroll · {completion-close} closes"), theme.Muted)})
		return
	}
	rows := area.CutBottom(min(len(p.candidates), maxCompletionRows, area.H/2))
	rows.CutLeft(view.Gutter)
	width := 0
	for _, candidate := range p.candidates[:min(len(p.candidates), 200)] {
		width = max(width, render.Width(candidate.Text))
	}
	p.list.Draw(c.screen, rows, len(p.candidates), func(i int) render.Line {
		candidate := p.candidates[i]
		return render.Line{{Text: candidate.Text}, render.Blank(max(width-render.Width(candidate.Text), 0) + 2), render.Styled(candidate.Detail, theme.Muted)}
	}, func(i int) {
		if c.popup == p { // a key may have closed it since this frame
			c.stepPopup(i - p.list.Selected)
		}
	})
	c.screen.DrawRule(area.CutBottom(1), render.Line{render.Styled(transcript.Count(len(p.candidates), "completion"), theme.Muted)})
}
