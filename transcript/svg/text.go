package svg

import (
	"cmp"
	"strings"
	"sync"

	"github.com/srwiley/rasterx"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// glyphSize is the size at which outlines are read, before they are scaled.
const glyphSize = 256

var typeface = sync.OnceValue(func() *sfnt.Font {
	face, _ := sfnt.Parse(goregular.TTF) // it is built in
	return face
})

// run is text in one style, at an offset from the start of its line.
type run struct {
	context
	glyphs rasterx.Path
	offset point
}

// line is the runs that share an anchor.
type line struct {
	start, pen point
	runs       []run
}

func (d *drawing) text(e *element, c context) {
	var l line
	d.collect(&l, e, c)
	d.finish(&l)
}

func (d *drawing) collect(l *line, e *element, c context) {
	at := c.point(e, "x", "y")
	if e.attributes["x"] != "" {
		d.finish(l)
		l.start.x = at.x
	}
	if e.attributes["y"] != "" {
		l.pen.y = at.y - l.start.y
	}
	l.pen.x += length(e.attributes["dx"], c.fontSize)
	l.pen.y += length(e.attributes["dy"], c.fontSize)
	for _, child := range e.children {
		words := asDrawn(child.text)
		if child.name == "tspan" || child.name == "a" {
			d.collect(l, child, c.styled(child))
		} else if words != "" {
			if l.runs == nil {
				words = strings.TrimPrefix(words, " ")
			}
			glyphs, advance := shape(words)
			l.runs = append(l.runs, run{c, glyphs, l.pen})
			l.pen.x += advance * c.fontSize / glyphSize
		}
	}
}

// finish draws a line, and starts the next at the same height.
func (d *drawing) finish(l *line) {
	for _, r := range l.runs {
		at := point{l.start.x + r.offset.x, l.start.y + r.offset.y}
		switch r.property("text-anchor") {
		case "middle":
			at.x -= l.pen.x / 2
		case "end":
			at.x -= l.pen.x
		}
		switch cmp.Or(r.property("dominant-baseline"), r.property("alignment-baseline")) {
		case "middle", "central":
			at.y += r.fontSize / 3
		case "hanging":
			at.y += r.fontSize * 3 / 4
		}
		var path rasterx.Path
		scale := r.fontSize / glyphSize
		r.glyphs.AddTo(&rasterx.MatrixAdder{Adder: &path, M: r.moved(at).matrix.Scale(scale, scale)})
		d.paint(path, r.context)
	}
	*l = line{start: point{y: l.start.y + l.pen.y}}
}

// shape returns the outline of some text at glyphSize, and its width.
func shape(text string) (path rasterx.Path, width float64) {
	var buffer sfnt.Buffer
	var pen fixed.Point26_6
	for _, r := range text {
		// A character that the font lacks has glyph 0, a box.
		glyph, _ := typeface().GlyphIndex(&buffer, r)
		segments, _ := typeface().LoadGlyph(&buffer, glyph, fixed.I(glyphSize), nil)
		for _, s := range segments {
			switch s.Op {
			case sfnt.SegmentOpMoveTo:
				path.Start(s.Args[0].Add(pen))
			case sfnt.SegmentOpLineTo:
				path.Line(s.Args[0].Add(pen))
			case sfnt.SegmentOpQuadTo:
				path.QuadBezier(s.Args[0].Add(pen), s.Args[1].Add(pen))
			case sfnt.SegmentOpCubeTo:
				path.CubeBezier(s.Args[0].Add(pen), s.Args[1].Add(pen), s.Args[2].Add(pen))
			}
		}
		advance, _ := typeface().GlyphAdvance(&buffer, glyph, fixed.I(glyphSize), font.HintingNone)
		pen.X += advance
	}
	return path, float64(pen.X) / 64
}
