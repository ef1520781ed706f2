// Package firstpage is the few dim lines that a new session shows until its first input.
package firstpage

import (
	"fmt"

	"workbench/app"
	"workbench/modes"
	"workbench/transcript"
	"workbench/ui/canvas"
	"workbench/ui/pane"
	"workbench/ui/render"
	"workbench/ui/view"
)

// mostRecent is how many past sessions are listed.
const mostRecent = 3

var examples = map[modes.Name]string{
	modes.Code:   "sum(n * n for n in range(10))",
	modes.Prompt: "what does this project do?",
	modes.Shell:  "git status --short",
}

// Page belongs to one screen.
type Page struct {
	screen *pane.Screen
	// log is the transcript that the page shows on, or nil once it has gone.
	log    *transcript.Log
	recent []app.PastSession
}

// New returns a page that does not show yet.
func New(s *pane.Screen) *Page { return &Page{screen: s} }

// Open shows the page, if the session is new.
func (p *Page) Open() {
	s := p.screen
	log := s.Session.Log()
	if log.Snapshot().Exchanges() > 0 {
		return
	}
	p.log = log
	pane.InBackground(s, func() []app.PastSession {
		recent, _ := s.Session.RecentSessions(mostRecent) // /sessions says why, if they cannot be read
		return recent
	}, func(recent []app.PastSession) { p.recent = recent })
}

// Close takes the page away for good.
func (p *Page) Close() { p.log = nil }

// Draw uses the rows of the transcript's area that its notices leave free.
func (p *Page) Draw(area canvas.Rect) {
	s := p.screen
	if p.log != s.Log || s.Snapshot.Exchanges() > 0 {
		p.Close()
		return
	}
	_, free, _ := s.View.Locate(0, 0, 0)
	area.CutTop(free - area.Y + 1)
	area.CutLeft(view.Gutter)
	lines := p.lines()
	for y, text := range lines[:min(len(lines), area.H)] {
		line := render.Line{render.Styled(text, s.Renderer.Theme.Muted)}
		s.Canvas.Draw(area.Row(y), line.Truncate(area.W-1)...)
	}
}

func (p *Page) lines() []string {
	s := p.screen
	var lines []string
	for _, mode := range modes.All {
		lines = append(lines, fmt.Sprintf("%-7s %-8s %s", s.ModeKey(mode), mode, examples[mode]))
	}
	if len(p.recent) > 0 {
		lines = append(lines, "", "Recent here · /resume opens one")
	}
	for _, past := range p.recent {
		lines = append(lines, fmt.Sprintf("%.6s  %-10s  %s", past.ID, past.LastUsed, past.Title))
	}
	return lines
}
