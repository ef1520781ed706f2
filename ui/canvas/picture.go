package canvas

import (
	"image"
	"slices"

	"workbench/ui/render"
)

// Patch is a part of a picture that nothing covers.
type Patch struct {
	Picture *render.Picture
	// Crop is the part, in the picture's own cells.
	Crop image.Rectangle
	// At is the cell of the screen that shows Crop.Min.
	At image.Point
}

// Area is the cells of the screen that the patch takes.
func (p Patch) Area() Rect { return Rect{p.At.X, p.At.Y, p.Crop.Dx(), p.Crop.Dy()} }

// Patches are what shows of each picture in the frame last flushed. A pane's edge, or whatever was
// drawn over a picture, has taken its cells away.
func (c *Canvas) Patches() (patches []Patch) {
	for y, row := range c.cells {
		if !slices.ContainsFunc(c.shown[y], func(s stroke) bool { return s.shows != nil }) {
			continue
		}
		for x := 0; x < len(row); {
			first, start := row[x], x
			for x < len(row) && row[x].shows == first.shows && row[x].pictureX == first.pictureX {
				x++
			}
			if first.shows != nil {
				crop := image.Rect(start-first.pictureX, first.shows.Row, x-first.pictureX, first.shows.Row+1)
				patches = join(patches, Patch{first.shows.Picture, crop, image.Pt(start, y)})
			}
		}
	}
	return patches
}

// join adds a patch of one row, as a part of the one above if it continues that.
func join(patches []Patch, row Patch) []Patch {
	for i, p := range patches {
		below := Patch{p.Picture, image.Rect(p.Crop.Min.X, p.Crop.Max.Y, p.Crop.Max.X, p.Crop.Max.Y+1), p.At.Add(image.Pt(0, p.Crop.Dy()))}
		if below == row {
			patches[i].Crop.Max.Y++
			return patches
		}
	}
	return append(patches, row)
}
