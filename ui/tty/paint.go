package tty

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/iterm2"
	"github.com/charmbracelet/x/ansi/sixel"
	"golang.org/x/image/draw"

	"workbench/modes"
	"workbench/ui/canvas"
	"workbench/ui/render"
)

const (
	// sixelBand is the height of one row of sixels.
	sixelBand = 6
	// maxSixelSide is the most pixels each way that xterm takes in one image.
	maxSixelSide = 1000
	// askForColors has xterm use 256 colours, where a VT340 has 16.
	askForColors = "\x1b[?1;3;256S"
)

// painter shows pictures by sixel or iTerm2's protocol. Those are not cells: each visible patch is
// sent again when it moves, and wiped by writing the cells under it. Encoding is too slow for a
// frame, so it is done in the background, one frame's worth at a time.
type painter struct {
	wanted, shown []canvas.Patch
	encoded       map[cut][]tile
	// finished is not nil while encoding goes on.
	finished chan map[cut][]tile
}

// cut is all that decides a patch's sequences, wherever on the screen it is.
type cut struct {
	picture  *render.Picture
	crop     image.Rectangle
	cell     image.Point
	protocol protocol
}

// tile is one image for the terminal, at so many cells from its patch's corner.
type tile struct {
	offset   image.Point
	sequence string
}

func (p *pictures) cutOf(patch canvas.Patch) cut {
	return cut{patch.Picture, patch.Crop, p.cell, p.protocol}
}

// Place says which parts of pictures the next Show is to paint.
func (t *Terminal) Place(patches []canvas.Patch) { t.pictures.painter.wanted = patches }

// showWithPictures sends the cells that changed, and then the pictures that did.
func (t *Terminal) showWithPictures() {
	p := &t.pictures.painter
	if len(p.wanted) == 0 && len(p.shown) == 0 {
		t.Screen.Show()
		return
	}
	ready := t.encodedPatches()
	for _, old := range p.shown {
		if !slices.Contains(ready, old) {
			t.wipe(old.Area(), ready)
		}
	}
	t.Screen.Show()
	var sequence strings.Builder
	for _, patch := range ready {
		if slices.Contains(p.shown, patch) {
			continue
		}
		for _, tile := range p.encoded[t.pictures.cutOf(patch)] {
			at := patch.At.Add(tile.offset)
			sequence.WriteString(ansi.CursorPosition(at.X+1, at.Y+1) + tile.sequence)
		}
	}
	p.shown = ready
	if sequence.Len() > 0 {
		t.send(ansi.SaveCursor + sequence.String() + ansi.RestoreCursor)
	}
}

// wipe has tcell write an area's cells again. It spares those that a patch is about to cover,
// or a scrolling picture would flicker. A patch may leave the foot of its last row bare.
func (t *Terminal) wipe(area canvas.Rect, next []canvas.Patch) {
	for y := area.Y; y < area.Y+area.H; y++ {
		for x := area.X; x < area.X+area.W; x++ {
			covers := func(patch canvas.Patch) bool { return patch.Area().Contains(x, y) && patch.Area().Contains(x, y+1) }
			if !slices.ContainsFunc(next, covers) {
				t.LockRegion(x, y, 1, 1, false) // unlocking marks a cell as changed
			}
		}
	}
}

// repaintPictures is for when the terminal may have lost them, or moved them with its text.
func (t *Terminal) repaintPictures() {
	p := &t.pictures
	for _, patch := range p.painter.shown {
		t.wipe(patch.Area(), nil)
	}
	p.painter.shown = nil
	if p.asked && !t.suspended.Load() {
		t.measureCell()
	}
}

// encodedPatches returns the wanted patches that can be sent now, and starts on the others.
func (t *Terminal) encodedPatches() (ready []canvas.Patch) {
	p := &t.pictures.painter
	select {
	case p.encoded = <-p.finished:
		p.finished = nil
	default:
	}
	next := map[cut][]tile{}
	for _, patch := range p.wanted {
		c := t.pictures.cutOf(patch)
		next[c] = p.encoded[c]
		if next[c] != nil {
			ready = append(ready, patch)
		}
	}
	if len(ready) == len(p.wanted) || p.finished != nil {
		return ready
	}
	finished := make(chan map[cut][]tile, 1)
	p.finished = finished
	go func() {
		for c, tiles := range next {
			if tiles == nil {
				next[c] = c.encode()
			}
		}
		finished <- next
		modes.Poke(t.changed)
	}()
	return ready
}

func (c cut) encode() (tiles []tile) {
	whole := render.OnWhite(c.picture.Image, c.picture.Columns*c.cell.X, c.picture.Rows*c.cell.Y)
	if c.protocol == byITerm {
		return []tile{{sequence: iTermImage(c.pixels(whole, c.crop), c.crop.Size())}}
	}
	// A multiple of six rows is whole bands, and so leaves no seam.
	step := image.Pt(maxSixelSide/c.cell.X, max(maxSixelSide/c.cell.Y/sixelBand, 1)*sixelBand)
	for y := c.crop.Min.Y; y < c.crop.Max.Y; y += step.Y {
		for x := c.crop.Min.X; x < c.crop.Max.X; x += step.X {
			cells := image.Rect(x, y, x+step.X, y+step.Y).Intersect(c.crop)
			tiles = append(tiles, tile{cells.Min.Sub(c.crop.Min), sixelImage(c.pixels(whole, cells))})
		}
	}
	return tiles
}

// pixels copies some cells of a picture to the origin, where the sixel encoder expects them.
func (c cut) pixels(whole image.Image, cells image.Rectangle) *image.RGBA {
	part := image.NewRGBA(image.Rect(0, 0, cells.Dx()*c.cell.X, cells.Dy()*c.cell.Y))
	draw.Draw(part, part.Rect, whole, image.Pt(cells.Min.X*c.cell.X, cells.Min.Y*c.cell.Y), draw.Src)
	return part
}

// sixelImage ends within the picture's cells: a band beyond them would cover text, or scroll the screen.
func sixelImage(picture *image.RGBA) string {
	picture.Rect.Max.Y -= picture.Rect.Dy() % sixelBand
	var data bytes.Buffer
	_ = new(sixel.Encoder).Encode(&data, picture) // a buffer takes it all
	const keepBackground = 1
	return askForColors + ansi.SixelGraphics(0, keepBackground, 0, bytes.TrimSuffix(data.Bytes(), []byte{sixel.LineBreak}))
}

func iTermImage(picture image.Image, cells image.Point) string {
	var data bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&data, picture) // it is not empty
	return ansi.ITerm2(iterm2.File{
		Inline: true, IgnoreAspectRatio: true, Width: iterm2.Cells(cells.X), Height: iterm2.Cells(cells.Y),
		Size: int64(data.Len()), Content: base64.StdEncoding.AppendEncode(nil, data.Bytes()),
	})
}
