package prompt

import (
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"workbench/transcript"
)

// Sigil is the character that opens a reference.
type Sigil byte

// The kinds of reference.
const (
	Value   Sigil = '$' // $`expression`
	Command Sigil = '!' // !`command`
	File    Sigil = '@' // @path or @"path with spaces"
)

// Reference is a part of a prompt that stands for something to attach.
type Reference struct {
	// Span is all of it, with the sigil and the delimiters.
	transcript.Span
	Sigil Sigil
	// Body is the expression, command or path.
	Body string
}

// References finds the references in a prompt, in order. One counts only at the start of a word and
// outside code spans and fences, and only if the user typed its sigil and its delimiters.
// pasted is in order.
func References(text string, pasted []transcript.Span) []Reference {
	p := referenceParser{text: text, pasted: pasted, unclosed: map[int]bool{}}
	var found []Reference
	for at := 0; at < len(text); {
		i := strings.IndexAny(text[at:], "$!@`")
		if i < 0 {
			break
		}
		at += i
		if end := p.pasteEnd(at); end > at {
			at = end
		} else if text[at] == '`' {
			_, at = p.codeSpan(at)
		} else if ref, ok := p.reference(at); ok {
			found, at = append(found, ref), ref.End
		} else {
			at++
		}
	}
	return found
}

type referenceParser struct {
	text     string
	pasted   []transcript.Span
	unclosed map[int]bool // the lengths of backtick runs that are known to have no partner ahead
}

// pasteEnd is the end of the paste that holds a position, or the position itself.
func (p *referenceParser) pasteEnd(at int) int {
	i := sort.Search(len(p.pasted), func(i int) bool { return p.pasted[i].End > at })
	if i < len(p.pasted) && p.pasted[i].Start <= at {
		return p.pasted[i].End
	}
	return at
}

func (p *referenceParser) typed(at int) bool { return p.pasteEnd(at) == at }

func (p *referenceParser) backticks(at int) int {
	return len(p.text[at:]) - len(strings.TrimLeft(p.text[at:], "`"))
}

// codeSpan reads from a run of backticks to the next typed run of the same length, as markdown does.
// Without one, it ends after the first run.
func (p *referenceParser) codeSpan(start int) (body string, end int) {
	n := p.backticks(start)
	for at := start + n; !p.unclosed[n]; {
		i := strings.IndexByte(p.text[at:], '`')
		if i < 0 {
			p.unclosed[n] = true
			break
		}
		at += i
		run := p.backticks(at)
		if run == n && p.typed(at) {
			return p.text[start+n : at], at + n
		}
		at += run
	}
	return "", start + n
}

func (p *referenceParser) reference(at int) (Reference, bool) {
	before, _ := utf8.DecodeLastRuneInString(p.text[:at])
	// Scripts without spaces have no start of a word to wait for.
	if at > 0 && before < utf8.RuneSelf && !unicode.IsSpace(before) && !strings.ContainsRune(`([{"'=:,*/+-<>`, before) {
		return Reference{}, false
	}
	ref, rest := Reference{Span: transcript.Span{Start: at}, Sigil: Sigil(p.text[at])}, p.text[at+1:]
	switch {
	case ref.Sigil != File && strings.HasPrefix(rest, "`") && p.typed(at+1):
		ref.Body, ref.End = p.codeSpan(at + 1)
		ref.Body = strings.TrimSpace(ref.Body)
	case ref.Sigil != File || before == '/':
	case strings.HasPrefix(rest, `"`):
		if end := strings.IndexAny(rest[1:], "\"\n"); end >= 0 && rest[1+end] == '"' {
			ref.Body, ref.End = rest[1:1+end], at+len(`@""`)+end
			after := p.text[ref.End:min(ref.End+32, len(p.text))]
			if lines := lineRange().FindString(after); strings.HasPrefix(after, lines) {
				ref.Body, ref.End = ref.Body+lines, ref.End+len(lines)
			}
		}
	default:
		if end := strings.IndexFunc(rest, endsPath); end >= 0 {
			rest = rest[:end]
		}
		ref.Body = strings.TrimRight(rest, ".,;:!?)]}'*")
		if rest == "." || rest == ".." {
			ref.Body = rest
		}
		ref.End = at + 1 + len(ref.Body)
	}
	return ref, ref.Body != ""
}

func endsPath(r rune) bool {
	return unicode.IsSpace(r) || r == '`' || r == '"' || r >= utf8.RuneSelf && unicode.IsPunct(r)
}
