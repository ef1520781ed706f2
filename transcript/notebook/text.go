package notebook

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"workbench/transcript"
)

const hiddenRemark = "hidden from the model"

// Document writes exchanges as markdown, with its images inside.
func Document(groups []transcript.Group) []byte {
	var sections []string
	for _, group := range groups {
		for _, b := range group {
			if b.Private || b.Hidden {
				sections = append(sections, "*("+hiddenRemark+")*")
			}
			if section := documentSection(b); section != "" {
				sections = append(sections, section)
			}
		}
		if head := group.Head(); head.Exit != 0 {
			sections = append(sections, fmt.Sprintf("*exit %d*", head.Exit))
		}
	}
	return []byte(transcript.Inert(strings.ReplaceAll(strings.Join(sections, "\n\n"), "\r\n", "\n")) + "\n")
}

func documentSection(b *transcript.Block) string {
	switch b.Kind {
	case transcript.Thinking:
		return ""
	case transcript.Note, transcript.Reply, transcript.Display:
		return strings.TrimSpace(b.Text)
	case transcript.Prompt:
		return prefixed("> ", b.Text)
	case transcript.Code:
		return fenced(strings.ToLower(b.Meta.Language), b.Text)
	case transcript.Shell:
		return fenced("sh", b.Text)
	case transcript.ToolCall:
		return fenced("text", b.Meta.Name+" "+b.Text)
	case transcript.Attachment:
		return fenced("text", b.Meta.Name+"\n"+b.Text)
	case transcript.Image:
		return fmt.Sprintf("![image](data:%s;base64,%s)", b.Meta.MIME, base64.StdEncoding.EncodeToString(b.Meta.Data))
	}
	return fenced("text", b.Plain())
}

// Script writes the cells as Python in the percent format, which editors and jupytext read as cells.
// Whatever would not run as a script is a comment. So are the conversation and the notes.
func Script(groups []transcript.Group) []byte {
	var cells []string
	for _, group := range withModelCells(groups) {
		head := group.Head()
		title := "# %%"
		if head.Private || head.Hidden {
			title += " " + hiddenRemark
		}
		switch {
		case head.Kind == transcript.Code && head.State == transcript.Done && !strings.HasPrefix(head.Text, "%%") &&
			(head.Meta.Language == "" || head.Meta.Language == "python"):
			cells = append(cells, title+"\n"+withoutMagics(head.Text))
		case head.Kind == transcript.Code:
			cells = append(cells, strings.TrimSpace(title+" "+string(head.State))+"\n"+prefixed("# ", head.Text))
		case head.Kind == transcript.Shell:
			cells = append(cells, title+"\n"+prefixed("# ", "!"+head.Text))
		case head.Kind.IsInput():
			text := documentSection(head)
			for child := range group.Children() {
				if child.Head().Kind == transcript.Reply {
					text += "\n\n" + documentSection(child.Head())
				}
			}
			cells = append(cells, title+" [markdown]\n"+prefixed("# ", text))
		}
	}
	return []byte(strings.Join(cells, "\n\n") + "\n")
}

// ipythonLine matches a magic or a command, alone or assigned, and a request for help.
var ipythonLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\w[\w.]*\s*=\s*)?(%%?\w|![^=])|^\?|^[\w.]+\?\??\s*$`)
})

// withoutMagics makes comments of IPython's own lines, where they stand outside any string or block.
func withoutMagics(code string) string {
	split := strings.Split(code, "\n")
	quotes := 0
	for i, line := range split {
		if quotes%2 == 0 && ipythonLine().MatchString(line) {
			split[i] = "# " + line
		}
		quotes += strings.Count(line, `"""`) + strings.Count(line, "'''")
	}
	return strings.Join(split, "\n")
}

// prefixed puts a prefix before each line. No character in the text can end a line but the newline.
func prefixed(prefix, text string) string {
	return prefix + strings.ReplaceAll(transcript.Inert(strings.TrimRight(text, "\n")), "\n", "\n"+prefix)
}
