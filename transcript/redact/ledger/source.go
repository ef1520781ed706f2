package ledger

import (
	"slices"
	"strings"

	"workbench/transcript"
)

// droppedLine stands where a private line of source was.
const droppedLine = "[private line]"

// WithoutPrivateSource drops the lines of private and hidden inputs from the tracebacks, warnings and
// lists of history in a block's text, and counts them. The same line in a file is left alone.
func (v *View) WithoutPrivateSource(log *transcript.Log, b *transcript.Block, text string) (string, int) {
	isPrinted := slices.Contains([]transcript.Kind{transcript.Output, transcript.Error, transcript.Result, transcript.Display, transcript.Attachment}, b.Kind)
	if len(v.privateLines) == 0 || b.Withheld || !isPrinted {
		return text, 0
	}
	everywhere := b.Kind == transcript.Error || listsHistory(b.Meta.Name) || askedForHistory(log.Block(b.Parent))
	var out strings.Builder
	dropped := 0
	inFrame := false
	for line := range strings.Lines(text) {
		content := strings.TrimRight(line, " \t\r\n")
		inFrame = inFrame && continuesFrame(content)
		if start := v.privateStart(content, everywhere || inFrame); start >= 0 {
			line = content[:start] + droppedLine + line[len(content):]
			dropped++
		}
		inFrame = inFrame || opensFrame(content)
		out.WriteString(line)
	}
	return out.String(), dropped
}

// privateStart finds a private line after the numbers, arrows or time that may stand before it, or returns -1.
func (v *View) privateStart(line string, isSource bool) int {
	const reach = 60
	if !isSource {
		return -1
	}
	for at := range min(len(line), reach) {
		if (at == 0 || strings.IndexByte(" \t;:", line[at-1]) >= 0) && v.privateLines[strings.TrimRight(line[at:], " │")] {
			return at
		}
	}
	return -1
}

// opensFrame reports whether a line names a place in a cell, whose source follows.
func opensFrame(line string) bool {
	line = strings.TrimLeft(line, " |│")
	isWarning := strings.Contains(line, "Warning: ") && !strings.HasPrefix(line, "Warning")
	isFrame := strings.HasPrefix(line, `File "`) && strings.Contains(line, `", line `) || strings.HasPrefix(line, "Cell In[")
	isDebugger := strings.Contains(line, "> ") && strings.HasSuffix(line, "()") && strings.Contains(line, ")")
	return isWarning || isFrame || isDebugger || strings.Contains(line, "Traceback (most recent call last)")
}

func continuesFrame(line string) bool {
	return line == "" || strings.IndexByte(" \t-|0123456789", line[0]) >= 0 || line[0] >= 0x80
}

// askedForHistory reports whether an input or a call prints earlier inputs.
func askedForHistory(parent *transcript.Block) bool {
	if parent == nil || !isSource(parent) && parent.Kind != transcript.ToolCall {
		return false
	}
	return listsHistory(strings.ReplaceAll(parent.Text, `\n`, " ")) || parent.Kind == transcript.Code && strings.Contains(parent.Text, "??")
}

func listsHistory(source string) bool {
	words := strings.FieldsFunc(source, func(r rune) bool { return !inName(r) && r != '%' && r != '.' })
	return slices.ContainsFunc(words, func(word string) bool {
		isFile := strings.HasPrefix(word, ".") && strings.HasSuffix(word, "history") || word == "fish_history" || word == "HISTFILE"
		return isFile || slices.Contains([]string{"history", "%history", "%hist", "fc", "_ih", "inspect.getsource", "getsource", "%psource"}, word)
	})
}
