package composer

import (
	"github.com/gdamore/tcell/v2"

	"workbench/ui/keys"
	"workbench/ui/vi"
)

func (c *Composer) usesVi() bool { return c.screen.Session.Settings().Editing == "vi" }

// commanding reports whether characters are vi's commands, and not text.
func (c *Composer) commanding() bool { return c.usesVi() && c.vi.Mode() != vi.Insert }

func (c *Composer) viTable() *keys.Table {
	busy := func() bool { return c.usesVi() && !c.vi.Resting() }
	leave := func() {
		c.ClosePopup()
		c.vi.Escape()
	}
	return &keys.Table{Title: "Composer, with vi editing", Actions: []keys.Action{
		keys.New("vi-normal", "esc", "Go to vi's normal mode", leave).Only(busy),
		keys.New("vi-redo", "ctrl-R", "Redo, in vi's normal mode", c.vi.Redo).Only(c.commanding),
		keys.New("vi-left", "backspace", "Move back, in vi's normal mode", func() { c.vi.Key("h") }).Only(c.commanding),
	}}
}

// ViKey takes a character that is a command of vi, and reports whether it did.
func (c *Composer) ViKey(key *tcell.EventKey, name string, others keys.Tables) bool {
	if !c.usesVi() || key.Key() != tcell.KeyRune {
		return false
	}
	// An esc with a key close behind it arrives as that key with alt.
	if key.Modifiers() == tcell.ModAlt && !others.Binds(name) {
		c.ClosePopup()
		c.vi.Escape()
	} else if !keys.IsText(key) || !c.commanding() {
		return false
	}
	if c.vi.Resting() && key.Rune() == '/' {
		c.searchHistory()
		return true
	}
	c.vi.Key(string(key.Rune()))
	c.Edited()
	return true
}

// CursorStyle tells vi's modes apart.
func (c *Composer) CursorStyle() tcell.CursorStyle {
	switch {
	case !c.usesVi():
		return tcell.CursorStyleDefault
	case c.commanding():
		return tcell.CursorStyleSteadyBlock
	}
	return tcell.CursorStyleSteadyBar
}
