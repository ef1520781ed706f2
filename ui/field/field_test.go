package field

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "workbench/cmd/testkit/seeded"
	"workbench/themes"
	"workbench/ui/render"
)

// Whatever is done to a paste, its characters (here, capitals) never come to count as typed.
func TestPastedTextNeverBecomesTyped(t *testing.T) {
	motions := rapid.SampledFrom([]Motion{Left, Right, Unindent, LineStart, LineEnd, RestOfLine, WordLeft, WordRight, SpaceLeft})
	rapid.Check(t, func(t *rapid.T) {
		var f Field
		r := render.New(themes.Monochrome())
		t.Repeat(map[string]func(*rapid.T){
			"type":    func(t *rapid.T) { f.Type(rapid.SampledFrom([]string{"a", " ", "漢", "e\u0301", "\t"}).Draw(t, "key")) },
			"paste":   func(t *rapid.T) { f.Paste(strings.Repeat("P Q\r\n", rapid.SampledFrom([]int{1, 20}).Draw(t, "lines"))) },
			"move":    func(t *rapid.T) { f.Move(motions.Draw(t, "motion")) },
			"delete":  func(t *rapid.T) { f.Delete(motions.Draw(t, "motion")) },
			"kill":    func(t *rapid.T) { f.Kill(motions.Draw(t, "motion")) },
			"rows":    func(t *rapid.T) { f.MoveRows(rapid.SampledFrom([]int{-1, 1}).Draw(t, "by")) },
			"editor":  func(*rapid.T) { f.Rewrite("x" + f.Text() + "y") },
			"yank":    func(*rapid.T) { f.Yank() },
			"newline": func(*rapid.T) { f.Newline(true) },
			"unfold":  func(*rapid.T) { f.Unfold() },
			"undo":    func(*rapid.T) { f.Undo() },
			"redo":    func(*rapid.T) { f.Redo() },
			"": func(t *rapid.T) {
				typed := []byte(f.Text())
				for _, span := range f.Pasted() {
					clear(typed[span.Start:span.End])
				}
				require.False(t, strings.ContainsAny(string(typed), "PQ"))
				require.True(t, utf8.ValidString(f.Text()[:f.Cursor()]))
				rows, x, y := f.Show(r, Look{Width: 12, MaxRows: 3, Prose: true})
				require.True(t, x >= 0 && x < 12 && y >= 0 && y < len(rows))
			},
		})
	})
}

func TestWholeCharactersMoveAndGo(t *testing.T) {
	for _, char := range []string{"漢", "e\u0301", "👩‍👩‍👧", "🇯🇵"} {
		var f Field
		f.Type(char + char + "x")
		f.Move(Left)
		f.Delete(Left)
		require.Equal(t, char+"x", f.Text())
	}
}

func TestHistoryStepsByWhatWasTyped(t *testing.T) {
	var f Field
	var h History
	h.Add(Entry{Text: "git log"})
	h.Add(Entry{Text: "ls"})
	h.Extend([]Entry{{Text: "ls"}, {Text: "git add"}})
	f.Type("git")
	var seen []string
	for _, by := range []int{1, 1, 1, -1, -1} {
		h.Step(&f, by)
		seen = append(seen, f.Text())
	}
	require.Equal(t, []string{"git log", "git add", "git add", "git log", "git"}, seen)
}
