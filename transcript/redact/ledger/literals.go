package ledger

import (
	"strings"
	"unicode"

	"workbench/transcript"
)

// literals lists the strings in a cell or a command, and the values that it gives to variables of
// the environment. It reads no one language: a kernel or a shell may speak any.
func literals(input *transcript.Block) (found []string) {
	text := input.Text
	for at := 0; at < len(text); at++ {
		switch c := text[at]; {
		case c == '\\':
			at++
		case c == '#' && (at == 0 || text[at-1] <= ' '):
			at += len(firstLine(text[at:]))
		case c == '"' || c == '\'' || c == '`' && input.Kind == transcript.Code:
			content, length := quoted(text[at:], input.Kind == transcript.Shell)
			expands := c == '"' && input.Kind == transcript.Shell || c == '`' || at > 0 && text[at-1]|0x20 == 'f'
			found = append(found, pieces(content, expands)...)
			at += length - 1
		case c == '=' && isExport(text[:at], input.Kind):
			found = append(found, pieces(bareWord(text[at+1:]), true)...)
		case c == '<' && input.Kind == transcript.Shell && strings.HasPrefix(text[at:], "<<"):
			found = append(found, hereValues(text[at:])...)
			at++
		}
	}
	return append(found, setValues(text)...)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// quoted reads the string that text begins with. A lone apostrophe begins none.
func quoted(text string, inShell bool) (content string, length int) {
	quote := text[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text, triple) && !inShell {
		quote = triple
	} else if !inShell && quote != "`" {
		text = firstLine(text)
	}
	for at := len(quote); at < len(text); at++ {
		if strings.HasPrefix(text[at:], quote) {
			return text[len(quote):at], at + len(quote)
		}
		if text[at] == '\\' && (!inShell || quote != "'") {
			at++
		}
	}
	return "", 1
}

// pieces lists what a string will print: each line, as written and without its escapes, but nothing that is filled in.
func pieces(content string, expands bool) (found []string) {
	unescape := strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`, `\$`, `$`, `\!`, `!`, `\ `, ` `, `\n`, "\n", `\t`, "\t")
	if expands {
		content = withoutExpansions(content)
	}
	for _, text := range []string{content, unescape.Replace(content)} {
		for line := range strings.Lines(text) {
			// A rule of dashes is in many files, and tells nothing.
			if strings.ContainsFunc(line, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
				found = append(found, strings.TrimSpace(line))
			}
		}
	}
	return found
}

// withoutExpansions puts a line break in the place of each $NAME, $(…) and {…}.
func withoutExpansions(content string) string {
	var out strings.Builder
	for at := 0; at < len(content); at++ {
		rest := content[at:]
		length := 0
		switch {
		case rest[0] == '\\' && len(rest) > 1:
			out.WriteString(rest[:2])
			at++
			continue
		case rest[0] == '{', strings.HasPrefix(rest, "${"), strings.HasPrefix(rest, "$("):
			length = strings.IndexAny(rest, "})") + 1
			if length == 0 {
				length = len(rest)
			}
		case rest[0] == '$':
			length = len(rest) - len(strings.TrimLeftFunc(rest[1:], inName))
		}
		if length == 0 {
			out.WriteByte(rest[0])
		} else {
			out.WriteByte('\n')
			at += length - 1
		}
	}
	return out.String()
}

func inName(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// isExport reports whether text ends with the name in a shell's NAME=value, in a command or in a cell's escape to one.
func isExport(text string, kind transcript.Kind) bool {
	const reach = 200
	text = text[max(0, len(text)-reach):]
	line := strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:])
	before := strings.TrimRightFunc(line, inName)
	isShell := kind == transcript.Shell || strings.HasPrefix(line, "%") || strings.HasPrefix(line, "!") || strings.HasPrefix(line, "export ")
	return isShell && len(before) < len(line) && !strings.HasSuffix(before, "-")
}

// bareWord is the word that text begins with, up to any quote.
func bareWord(text string) string {
	for at := 0; at < len(text); at++ {
		if text[at] == '\\' {
			at++
		} else if strings.IndexByte(" \t\r\n;&|<>\"'`", text[at]) >= 0 {
			return text[:at]
		}
	}
	return text
}

// hereValues lists the lines of the here-document that text begins with.
func hereValues(text string) (found []string) {
	end := bareWord(strings.TrimLeft(text, "<- '\""))
	_, body, _ := strings.Cut(text, "\n")
	body, _, closed := strings.Cut(body, "\n"+end)
	if !closed || end == "" {
		return nil
	}
	return pieces(body, false)
}

// setValues reads the exports that have no equals sign: set -gx NAME value.
func setValues(text string) (found []string) {
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		isFish := len(words) == 4 && words[0] == "set" && strings.HasPrefix(words[1], "-") && strings.Contains(words[1], "x")
		if isFish || len(words) == 3 && (words[0] == "%env" || words[0] == "setenv") {
			found = append(found, pieces(bareWord(words[len(words)-1]), true)...)
		}
	}
	return found
}
