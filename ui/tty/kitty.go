package tty

import (
	"image"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/kitty"
	"github.com/gdamore/tcell/v2"

	"workbench/ui/render"
)

const (
	// A placeholder names its picture by its colour. The first 16 are sent in a form that has no number.
	firstPictureID = 16
	pictureIDs     = 256 - firstPictureID
	// maxPlaceholderCells is how many rows or columns the protocol's marks can number.
	maxPlaceholderCells = 297
	// maxCellPixels bounds what is sent for a picture far larger than its cells.
	maxCellPixels = 20
)

// placeholders sends an image by kitty's protocol, and returns the Unicode placeholders that show it.
// Those are ordinary cells, so they scroll, fold and pass through tmux like text.
func (t *Terminal) placeholders(picture image.Image, columns, rows int) []render.Line {
	p := &t.pictures
	if max(columns, rows) > maxPlaceholderCells {
		return nil
	}
	id := firstPictureID + p.sent%pictureIDs
	size := picture.Bounds().Size()
	width := min(size.X, columns*maxCellPixels)
	var sequence strings.Builder
	err := kitty.EncodeGraphics(&sequence, render.OnWhite(picture, width, max(size.Y*width/size.X, 1)), &kitty.Options{
		Action: kitty.TransmitAndPut, Transmission: kitty.Direct, Format: kitty.PNG, Quiet: 2,
		ID: id, Columns: columns, Rows: rows, VirtualPlacement: true, Chunk: true, ChunkFormatter: t.throughTmux,
	})
	if err != nil {
		return nil
	}
	t.send(sequence.String())
	p.sent++
	lines := make([]render.Line, rows)
	for y := range lines {
		var cells strings.Builder
		for x := range columns {
			cells.WriteString(string([]rune{kitty.Placeholder, kitty.Diacritic(y), kitty.Diacritic(x)}))
		}
		lines[y] = render.Line{render.Styled(cells.String(), tcell.StyleDefault.Foreground(tcell.PaletteColor(id)))}
	}
	return lines
}

// forgetPictures is the sequence that frees the terminal's copies.
func (t *Terminal) forgetPictures() string {
	var sequence strings.Builder
	for i := range min(t.pictures.sent, pictureIDs) {
		options := kitty.Options{Action: kitty.Delete, Delete: kitty.DeleteID, DeleteResources: true, ID: firstPictureID + i, Quiet: 2}
		sequence.WriteString(t.throughTmux(ansi.KittyGraphics(nil, options.Options()...)))
	}
	return sequence.String()
}

func (t *Terminal) throughTmux(sequence string) string {
	if inTmux(t.front) {
		return ansi.TmuxPassthrough(sequence)
	}
	return sequence
}
