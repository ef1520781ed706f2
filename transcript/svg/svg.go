// Package svg draws the part of SVG that plots and diagrams use: shapes, text, embedded pictures and
// rectangular clips. It has no filters, masks or style sheets, and never loads a file or an address.
package svg

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"math"
	"strings"
	"time"

	"github.com/srwiley/rasterx"
	"golang.org/x/image/draw"
)

const (
	// A drawing has twice its stated size, to stay sharp when zoomed, up to maxSide.
	sharpness = 2
	maxSide   = 2000

	maxSource  = 16 << 20
	maxNesting = 100
	timeLimit  = 5 * time.Second
)

var errTooComplex = errors.New("it is too complex")

// element is a tag, or without a name, a piece of text.
type element struct {
	name, text string
	attributes map[string]string
	children   []*element
}

// PNG draws an SVG on white.
func PNG(source string) (data []byte, err error) {
	// The libraries under it trust their numbers.
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("it is damaged: %v", fault)
		}
	}()
	if len(source) > maxSource {
		return nil, fmt.Errorf("it is over %d MB", maxSource>>20)
	}
	d := &drawing{byID: map[string]*element{}, deadline: time.Now().Add(timeLimit)}
	root, err := d.parse(source)
	if err != nil {
		return nil, err
	}
	size := sizeOf(root)
	scale := min(sharpness, maxSide/max(size.x, size.y))
	bounds := image.Rect(0, 0, max(int(size.x*scale), 1), max(int(size.y*scale), 1))
	picture := image.NewRGBA(bounds)
	draw.Draw(picture, bounds, image.White, image.Point{}, draw.Src)
	top := context{target: picture, matrix: rasterx.Identity.Scale(scale, scale), viewport: size, opacity: 1, fontSize: 16}
	d.children(root, top.styled(root).fitting(root, size))
	if d.err != nil {
		return nil, d.err
	}
	var out bytes.Buffer
	err = png.Encode(&out, picture)
	return out.Bytes(), err
}

func sizeOf(root *element) point {
	size := point{length(root.attributes["width"], 0), length(root.attributes["height"], 0)}
	box := numbers(root.attributes["viewBox"])
	switch {
	case size.x > 0 && size.y > 0:
		return size
	case len(box) == 4 && box[2] > 0 && box[3] > 0:
		width := cmp.Or(max(size.x, 0), max(box[2], 300))
		return point{width, width * box[3] / box[2]}
	}
	return point{300, 150} // as in a browser
}

type drawing struct {
	byID     map[string]*element
	deadline time.Time
	err      error
}

func newDecoder(source string) *xml.Decoder {
	decoder := xml.NewDecoder(strings.NewReader(source))
	decoder.Strict, decoder.Entity = false, xml.HTMLEntity
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil } // it is decoded already
	return decoder
}

func (d *drawing) parse(source string) (*element, error) {
	decoder := newDecoder(source)
	open := []*element{{}}
	for len(open) <= maxNesting {
		token, err := decoder.Token()
		if err != nil {
			return nil, fmt.Errorf("it is not SVG: %w", err)
		}
		parent := open[len(open)-1]
		switch t := token.(type) {
		case xml.StartElement:
			e := newElement(t)
			d.byID["#"+e.attributes["id"]] = e
			parent.children = append(parent.children, e)
			open = append(open, e)
		case xml.CharData:
			parent.children = append(parent.children, &element{text: string(t)})
		case xml.EndElement:
			open = open[:len(open)-1]
			if len(open) == 1 && parent.name == "svg" {
				return parent, nil
			}
		}
	}
	return nil, errTooComplex
}

func newElement(tag xml.StartElement) *element {
	e := &element{name: tag.Name.Local, attributes: map[string]string{}}
	for _, attribute := range tag.Attr {
		e.attributes[attribute.Name.Local] = strings.TrimSpace(attribute.Value)
	}
	for declaration := range strings.SplitSeq(e.attributes["style"], ";") {
		if name, value, ok := strings.Cut(declaration, ":"); ok {
			e.attributes[strings.TrimSpace(name)] = strings.TrimSpace(value)
		}
	}
	return e
}

// referredTo finds the element that #id or url(#id) names.
func (d *drawing) referredTo(reference string) *element {
	return d.byID[strings.Trim(strings.TrimPrefix(reference, "url"), `()"' `)]
}

func (d *drawing) children(e *element, c context) {
	for _, child := range e.children {
		d.element(child, c)
	}
}

func (d *drawing) element(e *element, c context) {
	c.depth++
	if c.depth > maxNesting || time.Now().After(d.deadline) {
		d.err = errTooComplex
	}
	if d.err != nil || e.name == "" || e.attributes["display"] == "none" {
		return
	}
	c = d.clipped(e, c.styled(e))
	corner := c.point(e, "x", "y")
	switch e.name {
	case "g", "a", "switch":
		d.children(e, c)
	case "svg":
		size := c.point(e, "width", "height")
		d.children(e, c.moved(corner).fitting(e, point{cmp.Or(size.x, c.viewport.x), cmp.Or(size.y, c.viewport.y)}))
	case "use":
		if used := d.referredTo(e.attributes["href"]); used != nil && used.name == "symbol" {
			d.element(&element{name: "g", children: used.children}, c.moved(corner))
		} else if used != nil {
			d.element(used, c.moved(corner))
		}
	case "text":
		d.text(e, c)
	case "image":
		embedded(e, c.moved(corner))
	default:
		d.paint(outline(e, c), c)
	}
}

// clipped narrows the target to the box around an element's clip path.
func (d *drawing) clipped(e *element, c context) context {
	clip := d.referredTo(e.attributes["clip-path"])
	if clip == nil || clip.attributes["clipPathUnits"] == "objectBoundingBox" {
		return c
	}
	var paths []rasterx.Path
	for _, shape := range clip.children {
		paths = append(paths, outline(shape, c.styled(clip).styled(shape)))
	}
	if box := extentOf(c, paths...); !box.Empty() {
		c.target = c.target.SubImage(box).(*image.RGBA)
	}
	return c
}

func (c context) scale() float64 {
	return math.Sqrt(math.Abs(c.matrix.A*c.matrix.D - c.matrix.B*c.matrix.C))
}
