package tty

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// MaxPaste is the most bytes in one paste.
const MaxPaste = 16 << 20

const (
	esc        = 0x1b
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
	// versionAnswer starts the terminal's name.
	versionAnswer = "\x1bP>|"
	// maxSequence is longer than any key or answer. What runs on past it is no sequence.
	maxSequence = 256
	// pasteKey is a private-use character that no keyboard has.
	pasteKey = 0x10FFFD
)

// Modifiers, as the kitty keyboard protocol writes them.
const (
	plain = 1
	alt   = 3
	hyper = 17
)

// encodeKey writes a key in the one form that is never the start of something else.
func encodeKey(key rune, modifiers int) []byte {
	return fmt.Appendf(nil, "\x1b[%d;%du", key, modifiers)
}

// sink takes what the filter finds.
type sink interface {
	keys([]byte)
	paste(Paste)
	background(dark bool)
	// answer takes what the terminal says of its name, its features or its cells.
	answer(string)
}

// filter splits a terminal's input into whole keys, pastes and answers.
type filter struct {
	held    []byte // the start of a sequence, or a paste so far
	pasting bool
	tooLong bool
	// afterEscape is set when the last thing passed on was an ESC that nothing followed in time.
	afterEscape bool
}

// undecided reports whether what is held could be a key by itself.
func (f *filter) undecided() bool { return len(f.held) > 0 && !f.pasting }

func (f *filter) feed(chunk []byte, out sink) {
	switch {
	case len(f.held) == 1 && f.held[0] == esc && !f.pasting && len(chunk) > 0 && !bytes.ContainsAny(chunk[:1], "[O]") &&
		!bytes.HasPrefix(chunk, []byte(versionAnswer[1:])):
		f.giveUp(out) // Alt comes with its key in one piece, so this was esc, then a key
	case f.afterEscape && bytes.HasPrefix(chunk, []byte("[<")):
		f.held = []byte{esc} // the rest of a mouse report, very late
	}
	searched := max(len(f.held)-len(pasteEnd), 0)
	f.held, f.afterEscape = append(f.held, chunk...), false
	for len(f.held) > 0 {
		var size int
		if f.pasting {
			size = f.takePaste(searched, out)
		} else {
			size = f.take(out)
		}
		if size == 0 {
			return
		}
		f.held, searched = f.held[size:], 0
	}
	f.held = nil
}

func (f *filter) takePaste(searched int, out sink) int {
	end := bytes.Index(f.held[searched:], []byte(pasteEnd))
	if end < 0 {
		if len(f.held) > MaxPaste+len(pasteEnd) {
			f.held, f.tooLong = bytes.Clone(f.held[len(f.held)-len(pasteEnd):]), true
		}
		return 0
	}
	end += searched
	if f.tooLong || end > MaxPaste {
		out.paste(Paste{TooLong: true})
	} else {
		out.paste(Paste{Text: strings.ToValidUTF8(string(f.held[:end]), "\uFFFD")})
	}
	f.pasting, f.tooLong = false, false
	return end + len(pasteEnd)
}

// take passes on the first thing held, and returns its size, or 0 if it is not whole yet.
func (f *filter) take(out sink) int {
	data := f.held
	if data[0] != esc {
		size := bytes.IndexByte(data, esc)
		if size < 0 {
			size = len(data)
		}
		out.keys(data[:size])
		return size
	}
	switch {
	case len(data) == 1:
		return 0
	case data[1] == esc || data[1] >= utf8.RuneSelf:
		out.keys(encodeKey(esc, plain))
		return 1
	case data[1] == '[':
		return f.takeCSI(out)
	case data[1] == 'O':
		if len(data) < 3 {
			return 0
		}
		out.keys(data[:3])
		return 3
	case data[1] == ']' && len(data) == 2, len(data) < len(versionAnswer) && strings.HasPrefix(versionAnswer, string(data)):
		return 0
	case data[1] == ']' && data[2] >= '0' && data[2] <= '9', bytes.HasPrefix(data, []byte(versionAnswer)):
		return f.takeAnswer(out)
	case data[1] > ' ' && data[1] < 0x7f:
		out.keys(encodeKey(rune(data[1]), alt))
	default:
		out.keys(data[:2])
	}
	return 2
}

func (f *filter) takeCSI(out sink) int {
	end := bytes.IndexFunc(f.held[2:], func(r rune) bool { return r < ' ' || r > '?' })
	if end < 0 {
		return f.awaitMore()
	}
	end += 2
	if f.held[end] < '@' || f.held[end] > '~' {
		return end // broken off
	}
	switch sequence, final := f.held[:end+1], f.held[end]; {
	case string(sequence) == pasteStart:
		f.pasting = true
	case sequence[2] == '?' && final == 'S': // says how many colours a sixel may have
	case sequence[2] == '?' && final == 'c', final == 't':
		out.answer(string(sequence))
	default:
		out.keys(sequence)
	}
	return end + 1
}

func (f *filter) takeAnswer(out sink) int {
	end := bytes.IndexAny(f.held[1:], "\a\x1b") + 1
	if end == 0 || f.held[end] == esc && end+1 == len(f.held) {
		return f.awaitMore()
	}
	if bytes.HasPrefix(f.held, []byte(versionAnswer)) {
		out.answer(string(f.held[:end]))
	}
	if value, ok := strings.CutPrefix(string(f.held[2:end]), "11;"); ok {
		if color := ansi.XParseColor(value); color != nil {
			r, g, b, _ := color.RGBA()
			out.background(299*r+587*g+114*b < 1000*0x8000)
		}
	}
	if f.held[end] == esc {
		return end + 2
	}
	return end + 1
}

func (f *filter) awaitMore() int {
	if len(f.held) > maxSequence {
		return len(f.held)
	}
	return 0
}

// giveUp decides that no more of a sequence is coming.
func (f *filter) giveUp(out sink) {
	switch len(f.held) {
	case 1:
		out.keys(encodeKey(esc, plain))
	case 2:
		out.keys(encodeKey(rune(f.held[1]), alt))
	}
	f.held, f.afterEscape = nil, len(f.held) == 1
}
