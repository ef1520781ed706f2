package canvas

import (
	"image"
	"testing"

	"github.com/gdamore/tcell/v2"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "workbench/cmd/testkit/seeded"
	"workbench/ui/render"
)

func TestPatchesAreJustWhatShowsOfAPicture(t *testing.T) {
	screen := tcell.NewSimulationScreen("")
	require.NoError(t, screen.Init())
	defer screen.Fini()
	picture := &render.Picture{Columns: 12, Rows: 8}
	lines := picture.Lines()
	var c Canvas
	rapid.Check(t, func(t *rapid.T) {
		number := func(name string) int { return rapid.IntRange(0, 14).Draw(t, name) }
		pane := Rect{number("x"), 0, number("width"), 15}
		corner := image.Pt(pane.X, number("y")-7)
		dialog := Rect{number("x"), number("y"), number("width"), number("height")}
		c.Begin(30, 15)
		for y, line := range lines {
			c.Draw(pane.Row(corner.Y+y), line...)
		}
		c.Fill(dialog, " ", tcell.StyleDefault)
		c.Flush(screen)
		for y := range 15 {
			for x := range 30 {
				var want, got []image.Point
				if cell := image.Pt(x, y).Sub(corner); pane.Contains(x, y) && !dialog.Contains(x, y) && cell.In(image.Rect(0, 0, 12, 8)) {
					want = append(want, cell)
				}
				for _, p := range c.Patches() {
					if p.Area().Contains(x, y) {
						got = append(got, image.Pt(x, y).Sub(p.At).Add(p.Crop.Min))
					}
				}
				require.Equal(t, want, got)
			}
		}
		require.LessOrEqual(t, len(c.Patches()), 4)
	})
}
