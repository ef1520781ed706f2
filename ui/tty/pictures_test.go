package tty

import (
	"image"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/ui/render"
)

func TestChoosingAProtocol(t *testing.T) {
	for _, c := range []struct {
		setting string
		outer   outerTerminal
		answers abilities
		want    protocol
	}{
		{"auto", outerTerminal{}, abilities{}, byBlocks},
		{"auto", outerTerminal{}, abilities{name: "Konsole 24.12", sixel: true}, bySixel},
		{"auto", outerTerminal{}, abilities{name: "iTerm2 3.5", sixel: true}, byITerm},
		{"auto", outerTerminal{}, abilities{name: "ghostty 1.1"}, byKitty},
		{"auto", outerTerminal{inTmux: true}, abilities{sixel: true}, byBlocks},
		{"iterm", outerTerminal{inTmux: true, tmuxHasSixel: true}, abilities{sixel: true}, bySixel},
		{"blocks", outerTerminal{name: "xterm-kitty"}, abilities{}, byBlocks},
	} {
		assert.Equal(t, c.want, c.outer.choose(c.setting, c.answers), "%+v", c)
	}
}

func TestALargeSixelGoesInTilesOfWholeBands(t *testing.T) {
	picture := &render.Picture{Image: image.NewGray(image.Rect(0, 0, 4, 4)), Columns: 120, Rows: 60}
	tiles := cut{picture, image.Rect(10, 1, 120, 60), image.Pt(10, 17), bySixel}.encode()
	require.Len(t, tiles, 4)
	assert.Contains(t, tiles[0].sequence, `"1;1;1000;918`)
	assert.Contains(t, tiles[3].sequence, `"1;1;100;84`)
	assert.Equal(t, image.Pt(100, 54), tiles[3].offset)
	assert.False(t, strings.HasSuffix(tiles[3].sequence, "-\x1b\\"), "a last line break could scroll the screen")
}
