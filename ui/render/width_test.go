package render

import (
	"testing"
	"unicode"

	"workbench/transcript/vt"
)

func TestAProgramsScreenAndTheRendererAgreeOnEachCharactersWidth(t *testing.T) {
	screen := vt.New(10, 2)
	for char := rune(0xa0); char < 0x20000; char++ {
		if !unicode.IsGraphic(char) {
			continue
		}
		_, _ = screen.Write([]byte("\r\x1b[K" + string(char)))
		if cells, _ := screen.Cursor(); cells != Width(string(char)) {
			t.Errorf("%U takes %d cells on a program's screen, and %d when drawn", char, cells, Width(string(char)))
		}
	}
}
