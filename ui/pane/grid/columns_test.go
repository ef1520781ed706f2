package grid

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"workbench/kernel/tabular"
)

func TestTheCursorsColumnIsInSightAndLoaded(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var shape tabular.Shape
		c := newColumns()
		widths := rapid.SliceOfN(rapid.IntRange(0, 60), 1, 30).Draw(t, "widths")
		for i := range widths {
			key := fmt.Sprint(i)
			kind := rapid.SampledFrom([]tabular.Kind{tabular.Number, "text"}).Draw(t, "kind")
			shape.Columns = append(shape.Columns, tabular.Column{Key: key, Levels: []string{key}, Kind: kind})
			if rapid.Bool().Draw(t, "pinned") {
				c.pinned = append(c.pinned, key)
			}
		}
		c.set(shape)
		c.arrange()
		for i, width := range widths {
			c.formats[fmt.Sprint(i)] = format{width: width}
		}
		for range 10 {
			room, cursor := rapid.IntRange(12, 200).Draw(t, "room"), rapid.IntRange(0, len(widths)-1).Draw(t, "cursor")
			c.place(room, cursor, func(string) string { return "" })
			require.True(t, slices.ContainsFunc(c.inSight, func(s slot) bool { return s.at == cursor }))
			for _, slot := range c.inSight {
				require.Contains(t, c.nearSight(), slot.Key)
				room -= slot.width
			}
			require.GreaterOrEqual(t, room, 0)
		}
	})
}

func TestFloatsLineUpAndNoneRoundsToZero(t *testing.T) {
	column := tabular.Column{Kind: tabular.Float}
	cells := tabular.Cells{Texts: []string{"2.0", "-3.14159265", "1e-09", "0.0002", "1e+20", "inf"}}
	f := format{}.fitting(column, cells)
	var written []string
	for _, text := range cells.Texts {
		written = append(written, f.write(column, tabular.Cell{Text: text}))
	}
	require.Equal(t, []string{"2.0000", "-3.1416", "1.0e-09", "0.0002", "1.0e+20", "inf"}, written)
}
