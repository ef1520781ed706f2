package diffview

import (
	"cmp"
	"path"
	"strings"

	"github.com/gdamore/tcell/v2"

	"workbench/transcript"
	"workbench/transcript/diff"
	"workbench/ui/render"
)

const (
	// A version is laid out in pages of pageLines, each when first seen.
	pageLines = 400
	// Past mostCached entries, a cache starts afresh.
	mostCached = 500
	tab        = "    "
)

type caches struct {
	pages map[pageKey]*page
	words map[Position][]diff.Range
}

type pageKey struct {
	file, number, width int
	old                 bool
}

// page is consecutive lines of a version, so that they are highlighted in their context.
type page struct {
	text   string
	layout *render.Layout
	// starts has where each line begins in the text, and then its end.
	starts []int
}

func (v *View) page(key pageKey) *page {
	if p := v.pages[key]; p != nil {
		return p
	}
	f := v.Files[key.file]
	lines := f.NewLines
	if key.old {
		lines = f.OldLines
	}
	p := &page{}
	var text strings.Builder
	for _, line := range lines[key.number*pageLines : min((key.number+1)*pageLines, len(lines))] {
		p.starts = append(p.starts, text.Len())
		text.WriteString(shown(f, line))
		text.WriteByte('\n')
	}
	p.starts, p.text = append(p.starts, text.Len()), text.String()
	language := strings.ToLower(cmp.Or(strings.TrimPrefix(path.Ext(f.Path()), "."), path.Base(f.Path())))
	p.layout = v.renderer.Text(p.text, key.width, render.Format{Language: language, Words: true})
	if v.pages == nil || len(v.pages) > mostCached {
		v.pages = map[pageKey]*page{}
	}
	v.pages[key] = p
	return p
}

// shown is a line as it is drawn. A carriage return shows unless it is the usual line end of both versions.
func shown(f *diff.File, line string) string {
	usesCRLF := func(lines []string) bool { return len(lines) == 0 || strings.HasSuffix(lines[0], "\r\n") }
	line = strings.TrimSuffix(line, "\n")
	if usesCRLF(f.OldLines) && usesCRLF(f.NewLines) {
		line = strings.TrimSuffix(line, "\r")
	}
	return transcript.Inert(strings.ReplaceAll(line, "\t", tab))
}

// code is one line of a version, wrapped.
type code struct {
	diff.Line
	page *page
	// text is its bytes in the page, and rows its lines in the page's layout.
	text, rows diff.Range
	// unended is set for a last line without a line end, where that is news.
	unended bool
}

func (v *View) code(at Position, width int) code {
	l := v.hunk(at).Lines[at.Line]
	p := v.page(pageKey{file: at.File, number: l.Index / pageLines, width: width, old: l.Kind == diff.Removed})
	c := code{Line: l, page: p, text: diff.Range{From: p.starts[l.Index%pageLines], To: p.starts[l.Index%pageLines+1] - 1}}
	c.rows = diff.Range{From: p.layout.LineAt(c.text.From), To: p.layout.LineAt(c.text.To) + 1}
	c.unended = l.Kind != diff.Same && !strings.HasSuffix(v.Files[at.File].Text(l), "\n") && v.Files[at.File].New.Mode.IsRegular()
	return c
}

func (c code) height() int {
	if c.unended {
		return c.rows.To - c.rows.From + 1
	}
	return c.rows.To - c.rows.From
}

// styled is one of the lines that the code takes, with its changed words and the query marked.
func (v *View) styled(at Position, c code, i int) render.Line {
	theme := v.renderer.Theme
	if c.rows.From+i == c.rows.To {
		return render.Line{render.Styled("no newline at the end", theme.Muted.Italic(true))}
	}
	line := c.page.layout.Line(c.rows.From + i)
	tint, wordTint := v.tints(c.Kind)
	line = line.Restyle(c.text.From, c.text.To, func(s tcell.Style) tcell.Style { return s.Background(tint) })
	for _, word := range v.changedWords(at) {
		line = line.Restyle(c.text.From+word.From, c.text.From+word.To, func(s tcell.Style) tcell.Style {
			return s.Background(wordTint).Bold(true).Underline(!wordTint.Valid())
		})
	}
	if v.Query == "" {
		return line
	}
	found := theme.Match
	if v.rowOf(at) == v.rowOf(v.Cursor) {
		found = theme.Current
	}
	text := transcript.Block{Text: c.page.text[c.text.From:c.text.To]}
	for _, match := range text.Find(v.Query) {
		line = line.Restyle(c.text.From+match.Start, c.text.From+match.End, func(tcell.Style) tcell.Style { return found })
	}
	return line
}

func (v *View) tints(kind diff.Kind) (line, word tcell.Color) {
	theme := v.renderer.Theme
	switch kind {
	case diff.Added:
		return theme.Added.Line, theme.Added.Word
	case diff.Removed:
		return theme.Removed.Line, theme.Removed.Word
	}
	return tcell.ColorDefault, tcell.ColorDefault
}

func (v *View) changedWords(at Position) []diff.Range {
	if words, known := v.words[at]; known {
		return words
	}
	f, h := v.Files[at.File], v.hunk(at)
	partner, found := h.Partner(at.Line)
	if !found {
		return nil
	}
	if v.words == nil || len(v.words) > mostCached {
		v.words = map[Position][]diff.Range{}
	}
	old, new := Position{at.File, at.Hunk, min(at.Line, partner)}, Position{at.File, at.Hunk, max(at.Line, partner)}
	v.words[old], v.words[new] = diff.Words(shown(f, v.textAt(old)), shown(f, v.textAt(new)))
	return v.words[at]
}

// matcher looks for a query as the browser does: case matters only if it has a capital.
func matcher(query string) func(string) bool {
	if query != strings.ToLower(query) {
		return func(text string) bool { return strings.Contains(text, query) }
	}
	return func(text string) bool { return strings.Contains(strings.ToLower(text), query) }
}
