package svg

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func drawn(t *testing.T, body string) image.Image {
	data, err := PNG(`<?xml version="1.0" encoding="utf-8"?><svg width="50" height="50" viewBox="0 0 100 100">` + body + `</svg>`)
	require.NoError(t, err)
	picture, err := png.Decode(bytes.NewReader(data))
	require.NoError(t, err)
	require.Equal(t, image.Rect(0, 0, 100, 100), picture.Bounds())
	return picture
}

// inked is the box around all that is not white.
func inked(picture image.Image) (box image.Rectangle) {
	for y := range 100 {
		for x := range 100 {
			if color.GrayModel.Convert(picture.At(x, y)).(color.Gray).Y < 0xf0 {
				box = box.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return box
}

func TestShapesLandWhereTheyShould(t *testing.T) {
	for body, want := range map[string]image.Rectangle{
		`<rect x="10" y="20" width="30%" height="5"/>`:                                                        image.Rect(10, 20, 40, 25),
		`<circle cx="50" cy="50" r="10"/>`:                                                                    image.Rect(40, 40, 60, 60),
		`<g transform="translate(10) scale(2)"><line x2="10" y1="5" y2="5" style="stroke: red"/></g>`:         image.Rect(10, 9, 30, 11),
		`<defs><path id="p" d="M0 0h5v5H0z"/></defs><use xlink:href="#p" x="7" y="8"/>`:                       image.Rect(7, 8, 12, 13),
		`<rect width="99" height="99" clip-path="url(#c)"/><clipPath id="c"><path d="M5 5h9v9z"/></clipPath>`: image.Rect(5, 5, 14, 14),
		`<rect width="9" height="9" fill="none"/><image href="file:///etc/passwd"/><title>x</title>`:          {},
	} {
		assert.Equal(t, want, inked(drawn(t, body)), body)
	}
}

func TestTextIsDrawnAtItsAnchor(t *testing.T) {
	box := inked(drawn(t, `<text x="50" y="40" font-size="20" text-anchor="middle">H<tspan>HH</tspan></text>`))
	assert.InDelta(t, 100, box.Min.X+box.Max.X, 2)
	assert.InDelta(t, 40, box.Max.Y, 1)
	assert.InDelta(t, 15, box.Dy(), 2)
}

func TestBadInputIsAnError(t *testing.T) {
	for _, source := range []string{"", "<p>x</p>", "<svg><g>", `<svg><g id="a"><use href="#a"/><use href="#a"/></g></svg>`, strings.Repeat("<svg>", 500)} {
		_, err := PNG(source)
		assert.Error(t, err, source)
	}
}
