package ui

import (
	"context"
	"fmt"
	"strings"

	"workbench/app"
	"workbench/app/config"
	"workbench/themes"
	"workbench/ui/pane"
	"workbench/ui/render"
)

// styler keeps a screen's renderer in step with the theme and the terminal.
type styler struct {
	terminal Terminal
	// ready is called when the renderer has more to show.
	ready func()
	// What the renderer in use was made for.
	themeName         string
	pictureGeneration int
}

// update starts a new renderer when the theme has changed, or what the old one cached is of no use.
func (st *styler) update(s *pane.Screen, newLog bool) {
	name := s.Session.Settings().Theme
	if strings.EqualFold(name, themes.Auto) || name == "" {
		name = themes.For(st.terminal.DarkBackground())
	}
	cell, generation := st.terminal.UsePictures(s.Session.Settings().Images)
	switch {
	case name != st.themeName:
		s.Canvas.NoColor = st.terminal.Colors() == 0
		s.Renderer = render.New(loadTheme(s.Session, name, st.terminal.Colors()))
	case newLog || generation != st.pictureGeneration:
		s.Renderer = render.New(s.Renderer.Theme)
	default:
		return
	}
	st.themeName = name
	st.pictureGeneration = generation
	s.Renderer.Ready = st.ready
	s.Renderer.Cell = cell
	s.Renderer.Graphics = st.terminal.Picture
}

func loadTheme(session *app.Session, name string, colors int) *themes.Theme {
	theme, err := themes.Load(name, config.ThemesDir())
	if err != nil {
		session.Warn(err)
	}
	if colors == 0 {
		return themes.Monochrome()
	}
	// The nearest of 16 colours to a soft palette is mostly grey.
	if err != nil || colors < 256 {
		theme, _ = themes.Load(themes.Terminal, "") // built in
	}
	return theme
}

// Commands are the slash commands that belong to the screen, for app.Options.
func Commands(s *app.Session) []app.Command {
	names := func([]string) []string { return append([]string{themes.Auto}, themes.Names(config.ThemesDir())...) }
	return []app.Command{{
		Name: "theme", Group: "Other", Usage: "[NAME]", Help: "Show or change the theme", Complete: names,
		Run: func(_ context.Context, name string) (string, error) {
			if name == "" {
				return fmt.Sprintf("The theme is %s. There are %s.", s.Settings().Theme, strings.Join(names(nil), ", ")), nil
			}
			if _, err := themes.Load(name, config.ThemesDir()); err != nil && name != themes.Auto {
				return "", err
			}
			return fmt.Sprintf("The theme is %s. /config save keeps it.", name), s.Set("theme", name)
		},
	}}
}
