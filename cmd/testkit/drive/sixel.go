package drive

import (
	"image"
	"regexp"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/sixel"
	"github.com/stretchr/testify/require"
)

// placedSixel matches a move of the cursor, a request for colours, and an image.
var placedSixel = regexp.MustCompile("\x1b\\[(\\d+);(\\d+)H\x1b\\[\\?[0-9;]+S\x1bP[0-9;]*q([^\x1b]*)\x1b\\\\")

// sixelRepeat matches a run of pixels. The decoder drops those that follow one, unless something parts them.
var sixelRepeat = regexp.MustCompile(`!\d+.`)

// Sixel is an image that the program sent, and the cell of its corner.
type Sixel struct {
	image.Image
	Cell image.Point
}

// OfferSixel answers as a sixel terminal with Picture's cells does. The program asks at its first image.
func (s *Screen) OfferSixel() {
	s.t.Helper()
	s.Until("the question about pictures", func(string) bool { return strings.Contains(s.Raw(), ansi.RequestNameVersion) })
	s.Type("\x1b[6;" + strconv.Itoa(cellHeight) + ";" + strconv.Itoa(cellWidth) + "t\x1b[?62;4;22c")
}

// Sixels returns the images of the last frame that had any.
func (s *Screen) Sixels() (sent []Sixel) {
	s.t.Helper()
	var last [][]string
	for frame := range strings.SplitSeq(s.Raw(), ansi.SaveCursor) {
		if found := placedSixel.FindAllStringSubmatch(frame, -1); found != nil {
			last = found
		}
	}
	for _, match := range last {
		row, _ := strconv.Atoi(match[1]) // both are digits
		column, _ := strconv.Atoi(match[2])
		picture, err := new(sixel.Decoder).Decode(strings.NewReader(sixelRepeat.ReplaceAllString(match[3], "$0\n")))
		require.NoError(s.t, err)
		sent = append(sent, Sixel{picture, image.Pt(column-1, row-1)})
	}
	return sent
}
