package scenarios

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi/sixel"
	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
)

var (
	sixelSequence = regexp.MustCompile("\x1bP0;1q([^\x1b]*)\x1b\\\\")
	iTermSequence = regexp.MustCompile("\x1b]1337;File=([^:]*):([^\a]*)\a")
)

// awaitSixel waits until the last picture sent has a size, and returns it.
func awaitSixel(t *testing.T, s *drive.Screen, size image.Point) (picture image.Image) {
	s.Until("a sixel of "+size.String(), func(string) bool {
		sent := sixelSequence.FindAllStringSubmatch(s.Raw(), -1)
		if sent == nil {
			return false
		}
		var err error
		picture, err = new(sixel.Decoder).Decode(strings.NewReader(sent[len(sent)-1][1]))
		require.NoError(t, err)
		return picture.Bounds().Size() == size
	})
	return picture
}

func TestPicturesGoBySixelWhereTheTerminalOffersIt(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write("red.png", redSquare(t))
	s := h.StartSized(80, 24, "-p")
	run(s, 0, "what is @red.png")
	s.WaitFor("▀▀▀▀▀▀▀▀")
	require.Contains(t, s.Raw(), "\x1b[c")
	s.Type("\x1b[6;18;9t\x1b[?62;4;22c")
	red, green, _, _ := awaitSixel(t, s, image.Pt(8*9, 4*18)).At(5, 5).RGBA()
	require.Equal(t, [2]uint32{0xffff, 0}, [2]uint32{red, green})
	s.WaitGone("▀")

	s.Key("F4")
	awaitSixel(t, s, image.Pt(40*9, 20*18))
	s.Key("esc")
	awaitSixel(t, s, image.Pt(8*9, 4*18))

	s.Submit("/set images blocks")
	s.WaitFor("▀▀▀▀▀▀▀▀")
}

func TestPicturesGoByITermsProtocolWhereTheNameSaysSo(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	h.Write("red.png", redSquare(t))
	s := h.Start("-p")
	run(s, 0, "what is @red.png")
	s.WaitFor("▀▀▀▀▀▀▀▀")
	s.Type("\x1bP>|WezTerm 20240203\x1b\\")
	s.Until("a picture", func(string) bool { return iTermSequence.MatchString(s.Raw()) })
	sent := iTermSequence.FindStringSubmatch(s.Raw())
	require.Subset(t, strings.Split(sent[1], ";"), []string{"inline=1", "width=8", "height=4"})
	data, err := base64.StdEncoding.DecodeString(sent[2])
	require.NoError(t, err)
	_, err = png.Decode(bytes.NewReader(data))
	require.NoError(t, err)
}
