package notebook

import (
	"regexp"
	"strings"
	"sync"

	"workbench/transcript"
)

// Script writes the cells as Python in the percent format, which editors and jupytext read as cells.
// Whatever would not run as a script is a comment. So are the conversation and the notes.
func Script(groups []transcript.Group) []byte {
	var script strings.Builder
	gap := ""
	for _, group := range withModelCells(groups) {
		cell := scriptCell(group)
		if cell == "" {
			continue
		}
		// A loaded cell brings the blank lines that followed it, and the first may lack a title.
		loaded := asLoaded(group.Head(), cell)
		if script.Len() > 0 && !cellTitle().MatchString(loaded) {
			loaded = cell
		}
		script.WriteString(gap + loaded)
		gap = ""
		if !strings.HasSuffix(loaded, "\n") {
			gap = "\n\n"
		}
	}
	if gap != "" {
		script.WriteString("\n")
	}
	return []byte(script.String())
}

func scriptCell(group transcript.Group) string {
	head := group.Head()
	title := func(words string) string {
		if head.Private || head.Hidden {
			words = hiddenRemark + " " + words
		}
		return strings.TrimSpace("# %% "+words) + "\n"
	}
	switch {
	case head.Kind == transcript.Code && head.State == transcript.Done && !strings.HasPrefix(head.Text, "%%") &&
		(head.Meta.Language == "" || head.Meta.Language == "python"):
		return title("") + withoutMagics(strings.TrimRight(head.Text, "\n"))
	case head.Kind == transcript.Code:
		return title(string(head.State)) + prefixed("# ", head.Text)
	case head.Kind == transcript.Shell:
		return title("") + prefixed("# ", "!"+head.Text)
	case head.IsRawNote():
		return title("[raw]") + prefixed("# ", head.Text)
	case head.Kind == transcript.Note:
		return title("[markdown]") + prefixed("# ", head.Text)
	case head.Kind == transcript.Prompt:
		text := documentSection(head)
		for child := range group.Children() {
			if child.Head().Kind == transcript.Reply {
				text += "\n\n" + documentSection(child.Head())
			}
		}
		return title("[markdown]") + prefixed("# ", text)
	}
	return ""
}

// ipythonLine matches a magic or a command, alone or assigned, and a request for help.
var ipythonLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\w[\w.]*\s*=\s*)?(%%?\w|![^=])|^\?|^[\w.]+\?\??\s*$`)
})

// withoutMagics makes comments of IPython's own lines, where they stand outside any string or block.
func withoutMagics(code string) string {
	split := strings.Split(code, "\n")
	open := ""
	for i, line := range split {
		if open == "" && ipythonLine().MatchString(line) {
			split[i] = "# " + line
		}
		open = openQuote(open, line)
	}
	return strings.Join(split, "\n")
}

// openQuote is the triple quote that is open after a line of Python, given the one before it.
func openQuote(open, line string) string {
	for at := 0; at < len(line); at++ {
		switch rest := line[at:]; {
		case open != "" && rest[0] == '\\':
			at++
		case open != "" && strings.HasPrefix(rest, open):
			at += len(open) - 1
			open = ""
		case open != "":
		case rest[0] == '#':
			return ""
		case strings.HasPrefix(rest, `"""`) || strings.HasPrefix(rest, `'''`):
			open = rest[:3]
			at += 2
		case rest[0] == '"' || rest[0] == '\'':
			open = rest[:1]
		}
	}
	if len(open) == 1 {
		return ""
	}
	return open
}

var cellTitle = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^# ?%%+(\s|$)`) })

// ReadScript reads Python in the percent format. A script without titles is one cell.
func ReadScript(text string) *Imported {
	imported := &Imported{Log: transcript.NewLog(), Language: "python"}
	for _, cell := range scriptCells(text) {
		head := scriptBlock(strings.ReplaceAll(cell.content, "\r\n", "\n"))
		if head.Text == "" {
			continue
		}
		head.Meta.Origin = &transcript.Origin{}
		remember(head.Meta.Origin, scriptCell(transcript.Group{&head}), cell.whole)
		imported.Log.Add(head)
	}
	return imported
}

// scriptPart is a cell's title and lines. Its whole also has the empty cells beside it.
type scriptPart struct{ content, whole string }

func scriptCells(text string) (cells []scriptPart) {
	starts := []int{0}
	at, open := 0, ""
	for line := range strings.Lines(text) {
		if open == "" && at > 0 && cellTitle().MatchString(line) {
			starts = append(starts, at)
		}
		open = openQuote(open, line)
		at += len(line)
	}
	starts = append(starts, len(text))
	from := 0
	for i := 1; i < len(starts); i++ {
		if content := text[starts[i-1]:starts[i]]; scriptBlock(content).Text != "" {
			cells = append(cells, scriptPart{content, text[from:starts[i]]})
			from = starts[i]
		}
	}
	if len(cells) > 0 {
		cells[len(cells)-1].whole += text[from:]
	}
	return cells
}

func scriptBlock(cell string) transcript.Block {
	title := ""
	if cellTitle().MatchString(cell) {
		title, cell, _ = strings.Cut(cell, "\n")
	}
	title = strings.ToLower(title)
	b := transcript.Block{Kind: transcript.Note, Private: strings.Contains(title, hiddenRemark)}
	switch {
	case strings.Contains(title, "[markdown]") || strings.Contains(title, "[md]"):
		cell = uncommented(cell)
	case strings.Contains(title, "[raw]"):
		cell = uncommented(cell)
		b.Meta.Language = transcript.RawNote
	default:
		b.Kind = transcript.Code
		b.Meta.Language = "python"
	}
	b.Text = strings.TrimLeft(strings.TrimRight(cell, " \t\r\n"), "\n")
	return b
}

// uncommented is the text of a cell that is written as comments, or as one long string.
func uncommented(cell string) string {
	cell = strings.TrimSpace(cell)
	for _, quote := range []string{`"""`, `'''`} {
		if inner, opens := strings.CutPrefix(strings.TrimPrefix(cell, "r"), quote); opens {
			return strings.TrimSuffix(inner, quote)
		}
	}
	var text strings.Builder
	for line := range strings.Lines(cell) {
		text.WriteString(strings.TrimPrefix(strings.TrimPrefix(line, "#"), " "))
	}
	return text.String()
}
