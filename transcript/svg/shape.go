package svg

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg" // for image.Decode
	"slices"
	"strings"

	"github.com/fyne-io/oksvg"
	"github.com/srwiley/rasterx"
	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"
	"golang.org/x/image/math/fixed"

	"workbench/transcript"
)

// outline is a shape's path, in the target's pixels.
func outline(e *element, c context) (path rasterx.Path) {
	var cursor oksvg.PathCursor
	_ = cursor.CompilePath(strings.ReplaceAll(pathData(e, c), "E", "e")) // a browser, too, draws it up to its fault
	cursor.AddTo(&rasterx.MatrixAdder{Adder: &path, M: c.matrix})
	return path
}

func pathData(e *element, c context) string {
	switch e.name {
	case "path":
		return e.attributes["d"]
	case "polyline":
		return "M" + e.attributes["points"]
	case "polygon":
		return "M" + e.attributes["points"] + "Z"
	case "line":
		from, to := c.point(e, "x1", "y1"), c.point(e, "x2", "y2")
		return fmt.Sprintf("M%f %fL%f %f", from.x, from.y, to.x, to.y)
	case "rect":
		at, size := c.point(e, "x", "y"), c.point(e, "width", "height")
		return fmt.Sprintf("M%f %fh%fv%fh%fZ", at.x, at.y, size.x, size.y, -size.x)
	case "circle", "ellipse":
		centre, radius := c.point(e, "cx", "cy"), cmp.Or(c.point(e, "rx", "ry"), c.point(e, "r", "r"))
		if radius.x > 0 && radius.y > 0 {
			arc := fmt.Sprintf("A%f %f 0 1 0 ", radius.x, radius.y)
			left, right := fmt.Sprintf("%f %f", centre.x-radius.x, centre.y), fmt.Sprintf("%f %f", centre.x+radius.x, centre.y)
			return "M" + left + arc + right + arc + left + "Z"
		}
	}
	return ""
}

func (d *drawing) paint(path rasterx.Path, c context) {
	if len(path) == 0 || c.property("visibility") == "hidden" {
		return
	}
	scanner := rasterx.NewScannerGV(1, 1, c.target, c.target.Rect)
	if ink := d.ink(c, "fill", "black", path); ink != nil {
		filler := rasterx.NewFiller(1, 1, scanner)
		filler.Clear()
		path.AddTo(filler)
		filler.SetColor(ink)
		filler.Draw()
	}
	width := min(numberOr(c.property("stroke-width"), 1)*c.scale(), maxSide)
	if ink := d.ink(c, "stroke", "none", path); ink != nil && width > 0 {
		dashes := numbers(c.property("stroke-dasharray"))
		for i := range dashes {
			dashes[i] = max(dashes[i]*c.scale(), 1)
		}
		lineCap := rasterx.ButtCap
		if c.property("stroke-linecap") == "round" {
			lineCap = rasterx.RoundCap
		}
		dasher := rasterx.NewDasher(1, 1, scanner)
		dasher.Clear()
		dasher.SetStroke(fixed.Int26_6(width*64), fixed.I(4), lineCap, lineCap, rasterx.RoundGap, rasterx.Round, dashes, 0)
		path.AddTo(dasher)
		dasher.SetColor(ink)
		dasher.Draw()
	}
}

// ink is what fills or strokes a path: a colour, a rasterx.ColorFunc, or nil.
func (d *drawing) ink(c context, kind, otherwise string, path rasterx.Path) any {
	value := cmp.Or(c.property(kind), otherwise)
	opacity := min(max(c.opacity*numberOr(c.property(kind+"-opacity"), 1), 0), 1)
	if value == "currentColor" {
		value = cmp.Or(c.property("color"), "black")
	}
	if source := d.referredTo(value); source != nil && strings.HasPrefix(value, "url") {
		return gradient(source, path, c, opacity)
	}
	if solid, ok := parseColor(value); ok {
		solid.A = uint8(float64(solid.A) * opacity)
		return solid
	}
	return nil
}

func parseColor(text string) (color.NRGBA, bool) {
	if v := numbers(text); strings.HasPrefix(text, "rgba(") && len(v) == 4 {
		return color.NRGBA{uint8(v[0]), uint8(v[1]), uint8(v[2]), uint8(v[3] * 0xff)}, true
	}
	parsed, err := oksvg.ParseSVGColor(text)
	if err != nil || parsed == nil {
		return color.NRGBA{}, false
	}
	return color.NRGBAModel.Convert(parsed).(color.NRGBA), true
}

// gradient runs straight across the path's box, as in a colour bar. A pattern is left empty.
func gradient(source *element, path rasterx.Path, c context, opacity float64) any {
	at := func(name string, otherwise float64) float64 { return numberOr(source.attributes[name], otherwise) }
	g := rasterx.Gradient{Points: [5]float64{at("x1", 0), at("y1", 0), at("x2", 1), at("y2", 0)}, Matrix: rasterx.Identity}
	for _, stop := range source.children {
		if solid, ok := parseColor(stop.attributes["stop-color"]); ok {
			g.Stops = append(g.Stops, rasterx.GradStop{
				StopColor: solid, Offset: length(stop.attributes["offset"], 1), Opacity: numberOr(stop.attributes["stop-opacity"], 1),
			})
		}
	}
	if g.Stops == nil {
		return nil
	}
	box := extentOf(c, path)
	g.Bounds.X, g.Bounds.Y = float64(box.Min.X), float64(box.Min.Y)
	g.Bounds.W, g.Bounds.H = float64(box.Dx()), float64(box.Dy())
	return g.GetColorFunction(opacity)
}

func extentOf(c context, paths ...rasterx.Path) image.Rectangle {
	scanner := rasterx.NewScannerGV(1, 1, c.target, c.target.Rect)
	scanner.Clear()
	slices.Concat(paths...).AddTo(rasterx.NewFiller(1, 1, scanner))
	box := scanner.GetPathExtent()
	if box.Empty() {
		return image.Rectangle{}
	}
	return image.Rect(box.Min.X.Floor(), box.Min.Y.Floor(), box.Max.X.Ceil(), box.Max.Y.Ceil())
}

// embedded draws a picture whose data is in its address.
func embedded(e *element, c context) {
	_, encoded, _ := strings.Cut(e.attributes["href"], ";base64,")
	data, _ := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(encoded), ""))
	header, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil || header.Width*header.Height > transcript.MaxPixels {
		return
	}
	picture, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return
	}
	own := point{float64(header.Width), float64(header.Height)}
	size := cmp.Or(c.point(e, "width", "height"), own)
	m := c.matrix.Scale(size.x/own.x, size.y/own.y)
	draw.NearestNeighbor.Transform(c.target, f64.Aff3{m.A, m.C, m.E, m.B, m.D, m.F}, picture, picture.Bounds(), draw.Over, nil)
}
