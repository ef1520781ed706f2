// Package printout writes a transcript as text for a terminal's own scrollback. Nothing is folded, and
// code and output have no gutter and no wrapping, so that they copy as they are.
package printout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"workbench/themes"
	"workbench/transcript"
	"workbench/ui/render"
	"workbench/ui/view"
)

// unwrapped is a width that no line reaches.
const unwrapped = 1 << 30

// Text sets prose to a width. It leaves out what is hidden from the model, since `workbench ask` shows
// the model a terminal's scrollback.
func Text(groups []transcript.Group, theme *themes.Theme, width int) string {
	p := printer{renderer: render.New(theme), width: width}
	hidden := 0
	for _, group := range groups {
		for _, b := range group {
			if b.Withheld {
				hidden++
			} else if b.Kind != transcript.Thinking && (b.Kind != transcript.Notice || b.Depth > 0) {
				p.block(b)
			}
		}
	}
	if hidden > 0 {
		p.line()
		p.line(p.muted("Left out: " + transcript.Count(hidden, "hidden block")))
	}
	return p.out.String()
}

type printer struct {
	renderer *render.Renderer
	width    int
	out      strings.Builder
}

func (p *printer) line(spans ...render.Span) {
	p.out.WriteString(render.Line(spans).ANSI())
	p.out.WriteByte('\n')
}

func (p *printer) muted(text string) render.Span { return render.Styled(text, p.renderer.Theme.Muted) }

func (p *printer) block(b *transcript.Block) {
	theme := p.renderer.Theme
	if b.Depth == 0 || b.Kind == transcript.Reply {
		p.line()
	}
	switch {
	case b.Kind.IsInput():
		p.line(view.Mark(theme, b), p.muted(heading(b)))
	case b.Kind == transcript.ToolCall:
		p.line(render.Styled("◆ "+b.Meta.Name+" ", theme.Function), p.muted(render.CallTitle(b)))
		return
	case b.Kind == transcript.Attachment:
		p.line(p.muted("+ " + b.Meta.Name))
	}
	width := unwrapped
	if p.renderer.IsMarkdown(b) {
		width = p.width
	}
	layout := p.renderer.Block(b, width)
	source := b.Text + b.Tail
	for i := range layout.Len() {
		p.line(withTabs(layout.Line(i), source)...)
	}
}

// withTabs puts back the tabs that a layout has turned to spaces.
func withTabs(line render.Line, source string) render.Line {
	line = slices.Clone(line)
	for i, span := range line {
		if span.To == span.From+1 && span.To <= len(source) && source[span.From] == '\t' {
			line[i].Text = "\t"
		}
	}
	return line
}

func heading(input *transcript.Block) string {
	text := fmt.Sprintf("#%d", input.Exchange)
	var exit string
	if input.Exit != 0 {
		exit = fmt.Sprintf("exit %d", input.Exit)
	}
	if ending := cmp.Or(exit, string(input.State)); ending != "" {
		text += " · " + ending
	}
	return text
}
