package drive

import (
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"workbench/cmd/testkit/need"
	"workbench/transcript/vt"
)

// The cell of DejaVu Sans Mono at this size, in pixels.
const (
	fontSize              = 16.6
	cellWidth, cellHeight = 10, 20
	baseline, margin      = 15, 12
	fontDir               = "/usr/share/fonts/truetype/dejavu" // Debian's fonts-dejavu-core
)

// Picture saves the screen as a PNG, on a dark or a light terminal that shows sixel.
func (s *Screen) Picture(path string, dark bool) {
	s.t.Helper()
	regular := s.face("DejaVuSansMono.ttf")
	bold := s.face("DejaVuSansMono-Bold.ttf")
	symbols := s.face("DejaVuSans.ttf")
	ink, paper := color.Color(color.RGBA{0x24, 0x29, 0x33, 0xff}), color.Color(color.RGBA{0xfc, 0xfc, 0xfa, 0xff})
	if dark {
		ink, paper = color.RGBA{0xd8, 0xdc, 0xe6, 0xff}, color.RGBA{0x1b, 0x1e, 0x27, 0xff}
	}
	var picture *image.RGBA
	s.Look(func(screen *vt.Screen) {
		cols, rows := screen.Size()
		picture = image.NewRGBA(image.Rect(-margin, -margin, cols*cellWidth+margin, rows*cellHeight+margin))
		fill := func(area image.Rectangle, c color.Color) {
			draw.Draw(picture, area, image.NewUniform(c), image.Point{}, draw.Src)
		}
		fill(picture.Rect, paper)
		for i := range cols * rows {
			x, y := i%cols, i/cols
			cell, area := screen.Cell(x, y), image.Rect(x*cellWidth, y*cellHeight, (x+1)*cellWidth, (y+1)*cellHeight)
			fg, bg := paint(cell.Style.Fg, ink), paint(cell.Style.Bg, paper)
			if cell.Style.Attrs&vt.Reverse != 0 {
				fg, bg = bg, fg
			}
			r, g, b, _ := fg.RGBA()
			if cell.Style.Attrs&vt.Faint != 0 {
				fg = color.NRGBA64{uint16(r), uint16(g), uint16(b), 0x9000}
			}
			if cell.Width == 0 {
				continue
			}
			fill(area, bg)
			if cell.Text == "▀" {
				area.Max.Y -= cellHeight / 2
				fill(area, fg)
				continue
			}
			face := regular
			if cell.Style.Attrs&vt.Bold != 0 {
				face = bold
			}
			if _, ok := face.GlyphAdvance([]rune(cell.Text)[0]); !ok {
				face = symbols
			}
			drawer := font.Drawer{Dst: picture, Src: image.NewUniform(fg), Face: face, Dot: fixed.P(area.Min.X, area.Min.Y+baseline)}
			drawer.DrawString(cell.Text)
			if cell.Style.Attrs&vt.Underline != 0 {
				fill(image.Rect(area.Min.X, area.Max.Y-2, area.Max.X, area.Max.Y-1), fg)
			}
		}
		x, y := screen.Cursor()
		if !screen.Modes().CursorHidden {
			fill(image.Rect(x*cellWidth, y*cellHeight, x*cellWidth+2, (y+1)*cellHeight), ink)
		}
	})
	for _, sent := range s.Sixels() {
		corner := image.Pt(sent.Cell.X*cellWidth, sent.Cell.Y*cellHeight)
		draw.Draw(picture, sent.Bounds().Add(corner), sent, image.Point{}, draw.Over)
	}
	file, err := os.Create(path)
	require.NoError(s.t, err)
	require.NoError(s.t, png.Encode(file, picture))
	require.NoError(s.t, file.Close())
}

func (s *Screen) face(name string) font.Face {
	data, err := os.ReadFile(filepath.Join(fontDir, name))
	if err != nil {
		need.Missing(s.t, name)
	}
	parsed, err := opentype.Parse(data)
	require.NoError(s.t, err)
	face, err := opentype.NewFace(parsed, &opentype.FaceOptions{Size: fontSize, DPI: 72})
	require.NoError(s.t, err)
	return face
}

func paint(c vt.Color, otherwise color.Color) color.Color {
	// As most terminals now show the first eight; the standard's are hard to read.
	soft := []uint32{0x3b4252, 0xe06c75, 0x6fae62, 0xd0a040, 0x5c9be6, 0xb878d6, 0x46aab8, 0xc8ccd4}
	if index, ok := c.Index(); ok && index < 16 {
		rgb := soft[index%8]
		return color.RGBA{uint8(rgb >> 16), uint8(rgb >> 8), uint8(rgb), 0xff}
	} else if ok {
		return ansi.IndexedColor(index)
	}
	if r, g, b, ok := c.RGB(); ok {
		return color.RGBA{r, g, b, 0xff}
	}
	return otherwise
}
