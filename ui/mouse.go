package ui

import (
	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"workbench/ui/canvas"
)

// wheelRows is how far one notch of the wheel scrolls.
const wheelRows = 3

// mouse turns the state of the buttons into presses, drags and releases.
type mouse struct {
	last *tcell.EventMouse
	// dragging is the target of the button that is down.
	dragging canvas.Target
}

// MouseHandler sends the mouse to a full-screen program, or to whatever the last frame drew under it.
func (w *workspace) MouseHandler() func(tview.MouseAction, *tcell.EventMouse, func(tview.Primitive)) (bool, tview.Primitive) {
	return func(_ tview.MouseAction, event *tcell.EventMouse, _ func(tview.Primitive)) (bool, tview.Primitive) {
		// tview calls once for each action that it reads into one event.
		if event != w.mouse.last {
			w.pacer.noteInput()
			if !w.console.Mouse(event) {
				w.mouse.send(&w.Canvas, event)
			}
			w.mouse.last = event
		}
		return true, nil
	}
}

func (m *mouse) send(c *canvas.Canvas, event *tcell.EventMouse) {
	x, y := event.Position()
	buttons := event.Buttons()
	isDown := buttons&tcell.Button1 != 0
	wasDown := m.last != nil && m.last.Buttons()&tcell.Button1 != 0
	switch {
	case buttons&(tcell.WheelUp|tcell.WheelDown) != 0:
		rows := wheelRows
		if buttons&tcell.WheelUp != 0 {
			rows = -rows
		}
		if target, ok := c.TargetAt(x, y, true); ok {
			target.Wheel(rows)
		}
	case isDown && !wasDown:
		m.dragging, _ = c.TargetAt(x, y, false)
		if m.dragging.Press != nil {
			m.dragging.Press(x, y)
		}
	case isDown && m.dragging.Drag != nil:
		m.dragging.Drag(x, y)
	case !isDown:
		if m.dragging.Release != nil {
			m.dragging.Release()
		}
		m.dragging = canvas.Target{}
	}
}
