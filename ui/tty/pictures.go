package tty

import (
	"context"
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

// pictures sends images by kitty's protocol with Unicode placeholders. Those are ordinary cells, so
// they scroll, fold and pass through tmux like text.
type pictures struct {
	asked, supported bool
	sent             int
}

// Picture is a render.Graphics.
func (t *Terminal) Picture(picture image.Image, columns, rows int) []render.Line {
	p := &t.pictures
	if !p.asked {
		p.asked = true
		p.supported = t.Colors() >= 256 && HasPlaceholders(t.front)
	}
	if !p.supported || max(columns, rows) > maxPlaceholderCells {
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

// PictureGeneration rises each time the picture numbers start over, after which older placeholders must be made again.
func (t *Terminal) PictureGeneration() int { return t.pictures.sent / pictureIDs }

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

// HasPlaceholders reports whether the terminal shows pictures. It goes by name: other terminals answer the protocol's query, and then draw no placeholder.
func HasPlaceholders(front Front) bool {
	name := front.Getenv("TERM")
	if inTmux(front) {
		ctx, cancel := context.WithTimeout(context.Background(), helperTimeout)
		defer cancel()
		name, _ = front.Output(ctx, "tmux", "display", "-p", "#{?allow-passthrough,#{client_termname},}")
	}
	return strings.Contains(name, "kitty") || strings.Contains(name, "ghostty")
}
