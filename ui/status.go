package ui

import (
	"fmt"
	"slices"
	"time"

	"workbench/app"
	"workbench/modes"
	"workbench/transcript"
	"workbench/ui/canvas"
	"workbench/ui/console"
	"workbench/ui/pane"
	"workbench/ui/render"
	"workbench/ui/view"
)

const (
	// Below allModesWidth the status bar names only the mode in front.
	allModesWidth = 72
	minDirWidth   = 10
	// The context's share turns to a warning at nearlyFull percent.
	nearlyFull = 80
)

// statusBar is the last row: the modes, the directory, and facts about the session.
type statusBar struct {
	screen     *pane.Screen
	console    *console.Router
	contextUse func() app.ContextUse
	switchMode func(modes.Name)
}

func (b statusBar) draw(area canvas.Rect) {
	s := b.screen
	theme := s.Renderer.Theme
	for i, mode := range modes.All {
		name := string(mode)
		if mode == modes.Shell {
			_, label := s.Session.FrontShell()
			name = view.ShellName(label)
		}
		tab, target := render.Styled(" "+name+" ", theme.Muted), mode
		if mode == s.Mode {
			tab.Style = view.ModeStyle(theme, mode).Reverse(true)
			target = modes.All[(i+1)%len(modes.All)]
		} else if s.Canvas.Area.W < allModesWidth {
			continue
		}
		s.Canvas.OnClick(area.CutLeft(s.Canvas.Draw(area, tab)), func() { b.switchMode(target) })
	}
	area.CutLeft(1)
	area.CutRight(1)
	facts := b.facts()
	for len(facts) > 1 && joinFacts(facts, render.Span{Text: " · "}).Width()+minDirWidth+2 > area.W {
		facts = facts[:len(facts)-1]
	}
	right := joinFacts(facts, render.Styled(" · ", theme.Rule)).Truncate(area.W)
	s.Canvas.DrawRight(area, right...)
	area.CutRight(right.Width() + 2)
	s.Canvas.Draw(area, render.Styled(pane.ShortPath(s.Session.Dir(), area.W), theme.Muted))
}

// facts are in order of importance: a narrow bar drops the last.
func (b statusBar) facts() []render.Span {
	s := b.screen
	theme := s.Renderer.Theme
	permissions := s.Session.Permissions()
	if permissions.ArmedFor > 0 { // the label counts down
		s.RedrawIn(time.Second / 4)
	}
	facts := []render.Span{render.Styled(permissions.Label(), theme.Warning)}
	if s.Session.Private() {
		facts = append(facts, render.Styled("private", theme.Warning))
	}
	if b.console.FullScreen() != nil {
		facts = append(facts, render.Styled(s.Keys.Key(console.SwitchAction)+" workspace", theme.Muted))
	}
	model := s.Session.ModelLabel()
	if model == "" {
		model = "no model"
	}
	facts = append(facts, render.Styled(model, theme.Muted))
	if use := b.contextUse(); use.Window > 0 && s.Session.ModelLabel() != "" {
		percent := 100 * use.Tokens / use.Window
		share := render.Styled(fmt.Sprintf("%d%% of %s", percent, transcript.Abbreviate(use.Window)), theme.Muted)
		if percent >= nearlyFull {
			share.Style = theme.Warning
		}
		facts = append(facts, share)
		if use.Cost > 0 {
			facts = append(facts, render.Styled(fmt.Sprintf("$%.2f", max(use.Cost, 0.01)), theme.Muted))
		}
	}
	facts = append(facts, render.Styled(s.Session.KernelLabel(), theme.Muted))
	return slices.DeleteFunc(facts, func(fact render.Span) bool { return fact.Text == "" })
}

func joinFacts(facts []render.Span, separator render.Span) render.Line {
	var line render.Line
	for _, fact := range facts {
		line = append(line, separator, fact)
	}
	return line[1:]
}
