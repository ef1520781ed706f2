package svg

import (
	"image"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/srwiley/rasterx"
)

type point struct{ x, y float64 }

// context is what an element inherits.
type context struct {
	target   *image.RGBA
	matrix   rasterx.Matrix2D
	viewport point
	opacity  float64
	fontSize float64
	depth    int
	// The element, and the context that it stands in.
	element *element
	outer   *context
}

// styled is the context within an element.
func (c context) styled(e *element) context {
	inner := c
	inner.element, inner.outer = e, &c
	inner.matrix = transformed(c.matrix, e.attributes["transform"])
	inner.opacity *= numberOr(e.attributes["opacity"], 1)
	for _, text := range append(strings.Fields(e.attributes["font"]), e.attributes["font-size"]) {
		isWeight := len(text) == 3 && strings.HasSuffix(text, "00")
		if size := length(text, c.fontSize); size > 0 && !isWeight {
			inner.fontSize = size
		}
	}
	return inner
}

// property is the nearest value that an element has or inherits.
func (c context) property(name string) string {
	for at := &c; at.element != nil; at = at.outer {
		if value := at.element.attributes[name]; value != "" && value != "inherit" {
			return value
		}
	}
	return ""
}

func (c context) moved(by point) context {
	c.matrix = c.matrix.Translate(by.x, by.y)
	return c
}

// fitting centres an element's viewBox in a size.
func (c context) fitting(e *element, size point) context {
	box := numbers(e.attributes["viewBox"])
	if len(box) != 4 || box[2] <= 0 || box[3] <= 0 {
		return c
	}
	scale := min(size.x/box[2], size.y/box[3])
	c.matrix = c.matrix.Translate((size.x-box[2]*scale)/2, (size.y-box[3]*scale)/2).Scale(scale, scale).Translate(-box[0], -box[1])
	c.viewport = point{box[2], box[3]}
	return c
}

func (c context) point(e *element, x, y string) point {
	return point{length(e.attributes[x], c.viewport.x), length(e.attributes[y], c.viewport.y)}
}

var number = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?`) })

func numbers(text string) (values []float64) {
	for _, digits := range number().FindAllString(text, -1) {
		if value, err := strconv.ParseFloat(digits, 64); err == nil {
			values = append(values, value)
		}
	}
	return values
}

func numberOr(text string, otherwise float64) float64 {
	if numbers(text) == nil {
		return otherwise
	}
	return length(text, 1)
}

// length is in pixels. Percentages and ems are of whole.
func length(text string, whole float64) float64 {
	values := numbers(text)
	if values == nil {
		return 0
	}
	const inch = 96.0
	switch text[len(strings.TrimRight(text, "%ceimnptx")):] {
	case "%":
		return values[0] * whole / 100
	case "em":
		return values[0] * whole
	case "pt":
		return values[0] * inch / 72
	case "in":
		return values[0] * inch
	case "cm":
		return values[0] * inch / 2.54
	case "mm":
		return values[0] * inch / 25.4
	}
	return values[0]
}

func transformed(m rasterx.Matrix2D, list string) rasterx.Matrix2D {
	for step := range strings.SplitSeq(list, ")") {
		name, arguments, _ := strings.Cut(step, "(")
		given := numbers(arguments)
		var v [6]float64
		copy(v[:], given)
		angle := v[0] * math.Pi / 180
		switch strings.Trim(name, ", \t\r\n") {
		case "matrix":
			m = m.Mult(rasterx.Matrix2D{A: v[0], B: v[1], C: v[2], D: v[3], E: v[4], F: v[5]})
		case "translate":
			m = m.Translate(v[0], v[1])
		case "scale":
			if len(given) == 1 {
				v[1] = v[0]
			}
			m = m.Scale(v[0], v[1])
		case "rotate":
			m = m.Translate(v[1], v[2]).Rotate(angle).Translate(-v[1], -v[2])
		case "skewX":
			m = m.SkewX(angle)
		case "skewY":
			m = m.SkewY(angle)
		}
	}
	return m
}
