// Package words tells a shell command from the prose around it.
package words

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// proseWords give away a sentence that happens to begin with a program's name, such as "make a plot".
const proseWords = "a an the this that these those it its them me my us our you your i we is are was were be do does did " +
	"to of in on for with from by about and or but not what which why how when where who please again some any every"

// verbs are programs that open a request as well as a command, such as "rm unused calc.py".
const verbs = "rm mv cp touch install who write kill link split join patch truncate shred strip convert import open cut look"

// Program is what one line of shell starts. It is empty for any other text, and for a line that reads as a sentence.
func Program(text string, isFile func(name string) bool) string {
	const longest = 1000
	text = strings.TrimSpace(text)
	if len(text) > longest || strings.Contains(text, "\n") || strings.HasSuffix(text, "?") {
		return ""
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return ""
	}
	prose := strings.Fields(proseWords)
	program := ""
	reads := false
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			program = cmp.Or(program, call.Args[0].Lit())
			isVerb := slices.Contains(strings.Fields(verbs), call.Args[0].Lit())
			reads = reads || slices.ContainsFunc(call.Args[1:], func(argument *syntax.Word) bool {
				word := argument.Lit()
				beforeObject := isVerb && argument != call.Args[len(call.Args)-1] && isPlain(word) && !isFile(word)
				return slices.Contains(prose, strings.ToLower(word)) || strings.HasSuffix(word, ",") || beforeObject
			})
		}
		return true
	})
	// yes is an answer to the model far more often than a program.
	if reads || program == "yes" {
		return ""
	}
	return program
}

func isPlain(word string) bool {
	return word != "" && !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) })
}

// Opener is the first word of text if that may open a sentence, as "Sure!" or "I'm" does.
func Opener(text string) string {
	word, _, _ := strings.Cut(text, " ")
	stem, _, _ := strings.Cut(strings.TrimRight(word, "!,.:"), "'")
	if !isPlain(stem) || !unicode.IsUpper([]rune(stem)[0]) {
		return ""
	}
	return word
}

// BareCommand takes off the fence, backticks or prompt sign that models add although told not to.
func BareCommand(reply string) string {
	reply = strings.ReplaceAll(reply, "\r\n", "\n")
	if _, fenced, found := strings.Cut(reply, "```"); found {
		reply, _, _ = strings.Cut(fenced, "```")
		if _, body, multiline := strings.Cut(reply, "\n"); multiline {
			reply = body
		}
	}
	reply = strings.TrimSpace(reply)
	if strings.Count(reply, "`") == 2 && reply[0] == '`' && reply[len(reply)-1] == '`' {
		reply = reply[1 : len(reply)-1]
	}
	return strings.TrimPrefix(reply, "$ ")
}
