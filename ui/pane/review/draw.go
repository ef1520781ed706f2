package review

import (
	"fmt"

	"github.com/gdamore/tcell/v2"

	"workbench/modes"
	"workbench/transcript"
	"workbench/ui/canvas"
	"workbench/ui/diffview"
	"workbench/ui/pane"
	"workbench/ui/render"
)

const (
	// From besideWidth on, the list of files stands beside the diff, and else above it.
	besideWidth  = 110
	mostListRows = 5
	maxListWidth = 36
)

// Draw draws the title, the list of files and the diff.
func (p *Pane) Draw(area canvas.Rect, _ bool) {
	s, theme := p.screen, p.screen.Renderer.Theme
	// Not during a turn, whose every edit would move the text.
	if p.review.Revision != s.Session.Reviews.Revision() && !s.Session.Busy(modes.Prompt) {
		p.update(p.review.Scope, nil, "")
	}
	p.drawTitle(area.CutTop(1))
	if !p.hasFiles() {
		s.Canvas.Draw(area.Row(1), render.Styled(" No change is left here.", theme.Muted))
		return
	}
	switch {
	case area.W >= besideWidth:
		area.CutTop(1)
		p.drawFiles(area.CutLeft(min(area.W/5, maxListWidth)))
		area.CutLeft(1)
	case len(p.view.Files) > 1:
		p.drawFiles(area.CutTop(min(len(p.view.Files), mostListRows, area.H/5)))
		area.CutTop(1)
	}
	p.view.Draw(&s.Canvas, s.Renderer, area)
}

func (p *Pane) drawTitle(area canvas.Rect) {
	theme := p.screen.Renderer.Theme
	var added, removed int
	for _, f := range p.view.Files {
		added += f.Added
		removed += f.Removed
	}
	title := render.Line{
		render.Styled(" Changes in "+p.review.Title(), tcell.StyleDefault.Bold(true)),
		render.Styled("  "+transcript.Count(len(p.view.Files), "file"), theme.Muted),
	}
	var notes render.Line
	if p.findings > 0 {
		notes = append(notes, render.Styled(" "+transcript.Count(p.findings, "finding")+" ", theme.Warning))
	}
	if p.comments > 0 {
		notes = append(notes, render.Styled(" "+transcript.Count(p.comments, "comment")+" ", theme.Prompt))
	}
	p.screen.Canvas.Draw(area, pane.Spread(append(title, diffview.Counts(theme, added, removed)...), notes, area.W)...)
}

func (p *Pane) drawFiles(area canvas.Rect) {
	theme, view := p.screen.Renderer.Theme, p.view
	noted := map[int]bool{}
	for at := range p.notes {
		noted[at.File] = true
	}
	p.files.Selected = view.Cursor.File
	p.files.Draw(p.screen, area, len(view.Files), func(i int) render.Line {
		f := view.Files[i]
		counts := append(diffview.Counts(theme, f.Added, f.Removed), render.Blank(1))
		if noted[i] {
			counts = append(render.Line{render.Styled("•", theme.Warning)}, counts...)
		}
		name := render.Span{Text: pane.ShortPath(f.Path(), area.W-counts.Width()-2)}
		if !f.New.Exists() {
			name.Style = theme.Muted.StrikeThrough(true)
		}
		return pane.Spread(render.Line{render.Blank(1), name}, counts, area.W)
	}, view.ShowFile)
}

// Report says where the cursor is.
func (p *Pane) Report() string {
	if !p.hasFiles() {
		return p.review.Title()
	}
	at := p.view.Cursor
	report := fmt.Sprintf("%s · file %d/%d", p.file().Path(), at.File+1, len(p.view.Files))
	if at.Hunk >= 0 {
		report += fmt.Sprintf(" · hunk %d/%d", at.Hunk+1, len(p.file().Hunks))
	}
	return report
}
