package diffview

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gdamore/tcell/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "workbench/cmd/testkit/seeded"
	"workbench/themes"
	"workbench/transcript/diff"
	"workbench/ui/canvas"
	"workbench/ui/render"
)

func change(path, old, new string) *diff.File {
	return diff.Compare(diff.Version{Path: path, Text: old}, diff.Version{Path: path, Text: new})
}

// frame draws a view, and returns its rows.
func frame(v *View, renderer *render.Renderer, width, height int) (rows []string) {
	screen := tcell.NewSimulationScreen("")
	_ = screen.Init() // it is in memory
	defer screen.Fini()
	screen.SetSize(width, height)
	var c canvas.Canvas
	c.Begin(width, height)
	v.Draw(&c, renderer, c.Area)
	c.Flush(screen)
	for y := range height {
		var row strings.Builder
		for x := range width {
			text, _, _ := screen.Get(x, y)
			row.WriteString(text)
		}
		rows = append(rows, strings.TrimRight(row.String(), " ─"))
	}
	return rows
}

func TestOneColumnAndTwo(t *testing.T) {
	renderer := render.New(themes.Monochrome())
	v := New([]*diff.File{change("f", "a\n\tb\nc", "a\n\tB\x1b\r\nmore\nc\n")})
	assert.Equal(t, []string{
		"f +3 -2", "  1   a", "  2 -     b", "  3 - c", "      no newline at the end", "  2 +     B␛␍", "  3 + more", "  4 + c",
	}, frame(v, renderer, 40, 8))
	assert.Equal(t, fmt.Sprintf("%-60s│  2 +     B␛␍", "  2 -     b"), frame(v, renderer, 121, 8)[2])
}

func TestALongLineWrapsAndScrolls(t *testing.T) {
	renderer := render.New(themes.Monochrome())
	v := New([]*diff.File{change("f", "", strings.Repeat("x", 1000)+"END\n")})
	frame(v, renderer, 40, 5)
	assert.Equal(t, 27, v.Below())
	v.Scroll(1000)
	assert.Contains(t, frame(v, renderer, 40, 5)[4], "END")
	assert.Zero(t, v.Below())
}

func TestTheCursorStaysInSight(t *testing.T) {
	renderer := render.New(themes.Monochrome())
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "b\n", "c\n", "\n", "日本\n", strings.Repeat("long ", 20) + "\n"}), 0, 30),
		func(lines []string) string { return strings.Join(lines, "") })
	rapid.Check(t, func(t *rapid.T) {
		v := New([]*diff.File{change("f", text.Draw(t, "f"), text.Draw(t, "f2")), change("g", text.Draw(t, "g"), text.Draw(t, "g2"))})
		v.HasCursor, v.Query = true, "c"
		width := rapid.SampledFrom([]int{30, 80, 160}).Draw(t, "width")
		frame(v, renderer, width, 12)
		moves := []func(int){v.Move, v.Move, v.NextHunk, func(by int) { v.Find(by) }, func(int) { v.Jump(v.End()) }}
		for range 8 {
			moves[rapid.IntRange(0, len(moves)-1).Draw(t, "move")](rapid.SampledFrom([]int{-1, 1}).Draw(t, "by"))
			require.Contains(t, strings.Join(frame(v, renderer, width, 12), "\n"), "█")
		}

		// Going down and going up pass the same rows.
		var down []Position
		for at, more := Heading(0), true; more; at, more = v.step(at, 1) {
			down = append(down, at)
		}
		for i := len(down) - 1; i > 0; i-- {
			before, _ := v.step(down[i], -1)
			require.Equal(t, down[i-1], before)
		}
	})
}

// The comparing is done before a view opens, and off the screen's goroutine.
func BenchmarkOpenAndScroll(b *testing.B) {
	theme, err := themes.Load(themes.For(true), "")
	require.NoError(b, err)
	renderer := render.New(theme)
	for _, lines := range []int{50, 50_000} {
		var old, new strings.Builder
		for i := range lines / 2 {
			fmt.Fprintf(&old, "total_%d = price * %d\n", i, i)
			fmt.Fprintf(&new, "total_%d = cost * %d\n", i, i)
		}
		b.Run(fmt.Sprint("compare/", lines), func(b *testing.B) {
			for b.Loop() {
				change("f.py", old.String(), new.String())
			}
		})
		files := []*diff.File{change("f.py", old.String(), new.String())}
		var c canvas.Canvas
		draw := func(v *View) {
			c.Begin(160, 24)
			v.Draw(&c, renderer, c.Area)
		}
		b.Run(fmt.Sprint("open/", lines), func(b *testing.B) {
			for b.Loop() {
				draw(New(files))
			}
		})
		b.Run(fmt.Sprint("scroll/", lines), func(b *testing.B) {
			v := New(files)
			draw(v)
			v.Jump(v.End())
			for by := -1; b.Loop(); by = -by {
				v.Scroll(by)
				draw(v)
			}
		})
	}
}
