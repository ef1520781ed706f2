package ui

import (
	"time"

	"github.com/gdamore/tcell/v2"

	"workbench/ui/canvas"
	"workbench/ui/console"
	"workbench/ui/field"
	"workbench/ui/pane"
)

const (
	// chromeRows is the rule, a one-line composer and the status bar.
	chromeRows = 3
	// An image takes half the screen, or up to two thirds to reach legibleImageRows.
	legibleImageRows = 20
	maxImageRows     = 30
)

// Draw builds a frame from the bottom up. The transcript gets what is left.
func (w *workspace) Draw(screen tcell.Screen) {
	start := time.Now()
	w.refresh()
	w.RedrawAt = time.Time{}
	if w.terminal.LostCells() {
		w.Canvas.Forget()
	}
	w.Canvas.Begin(screen.Size())
	area := w.Canvas.Area
	w.View.Tall = (area.H - chromeRows) / 2
	w.Renderer.ImageRows = min(max(area.H/2, min(area.H*2/3, legibleImageRows), 3), maxImageRows)
	if w.Canvas.NoColor {
		w.Renderer.ImageRows = 0
	}
	w.status.draw(area.CutBottom(1))
	if program := w.console.FullScreen(); program != nil {
		screen.SetCursorStyle(w.console.DrawFullScreen(program, area))
	} else {
		screen.SetCursorStyle(w.cursorStyle())
		w.drawParts(area)
	}
	w.Canvas.Flush(screen)
	w.attention.update()
	w.terminal.Place(w.Canvas.Patches())
	w.pacer.frameDone(time.Since(start), w.RedrawAt)
}

func (w *workspace) cursorStyle() tcell.CursorStyle {
	if w.Typing() && !w.CommandInFront() {
		return w.composer.CursorStyle()
	}
	return tcell.CursorStyleDefault
}

func (w *workspace) drawParts(area canvas.Rect) {
	held := w.Session.Held()
	if !w.dialogs.Focused() {
		w.drawComposer(&area)
		w.DrawRule(area.CutBottom(1), w.ruleText(len(held)))
	}
	w.dialogs.Draw(&area)
	if !w.Typing() {
		w.composer.ClosePopup()
	}
	w.composer.DrawPopup(&area)
	w.drawQueue(&area, waiting(w.Activities), "waiting", w.Renderer.Theme.Muted)
	w.drawQueue(&area, held, "held", w.Renderer.Theme.Warning)
	w.View.Live = w.console.LiveBlock()
	w.View.Conversing = w.dialogs.AwaitsStdin()
	following := w.View.Following()
	w.layout.draw(area)
	if !w.layout.covering() {
		w.firstPage.Draw(w.layout.transcriptArea)
	}
	if w.View.Following() != following { // the end came into sight, after the rule said that there is more
		w.RedrawIn(0)
	}
	w.console.PlaceCursor()
}

func (w *workspace) drawComposer(area *canvas.Rect) {
	switch entry := w.layout.entry(); {
	case entry != nil:
		w.DrawField(area, entry.Field, pane.FieldLook{Look: field.Look{MaxRows: 1}, Mark: entry.Mark})
	case w.layout.focused != nil:
		w.composer.Draw(area, false, w.layout.focused.Hint())
	case w.CommandInFront():
		w.composer.Draw(area, false, "keys go to the command · "+w.Keys.Key(console.SwitchAction)+" or a mode key leaves it")
	default:
		w.composer.Draw(area, true, "")
	}
}
