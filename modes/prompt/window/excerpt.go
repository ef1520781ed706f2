package window

import (
	"fmt"
	"hash/crc32"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"workbench/transcript"
)

const (
	// bytesPerToken turns a budget into a length. It is cautious, since output is dense.
	bytesPerToken = 3
	unlimited     = math.MaxInt
	outputBytes   = 40 << 10
	resultBytes   = 120 << 10
	// leastBytes is the shortest that a block is ever cut.
	leastBytes = 200
)

// limit is the most of one block that goes into a request.
type limit struct{ lines, bytes int }

// excerpt is a block's text as the model gets it.
type excerpt struct {
	text   string
	tokens int
	// label follows the name in the block's tags. The text never holds it, so cannot close them.
	label string
}

func (s Spec) limitFor(kind transcript.Kind) limit {
	quarter := s.Model.Facts.Window / 4 * bytesPerToken
	switch kind {
	case transcript.Output, transcript.Error, transcript.Display:
		return limit{max(s.MaxLines, 2), min(outputBytes, quarter)}
	case transcript.Result:
		return limit{unlimited, min(resultBytes, 2*quarter)}
	case transcript.Attachment:
		return limit{unlimited, 2 * quarter}
	}
	return limit{unlimited, unlimited}
}

func (v *view) excerpt(b *transcript.Block, most limit) excerpt {
	c := v.clean(b)
	if c.limit == most {
		return c.excerpt
	}
	text := clip(c.text, most, b.ID)
	if b.Kind == transcript.ToolCall && text != c.text {
		text = encode(map[string]string{"shortened": text})
	}
	label := "-" + strconv.Itoa(int(b.ID))
	for strings.Contains(text, label+">") {
		label = fmt.Sprintf("-%d-%x", b.ID, crc32.ChecksumIEEE([]byte(label+text)))
	}
	c.limit, c.excerpt = most, excerpt{text, Tokens(text), label}
	return c.excerpt
}

// clip keeps the head and the tail of a long text, and says how to get the rest.
func clip(text string, most limit, id transcript.ID) string {
	if len(text) <= most.bytes && (most.lines == unlimited || countLines(text) <= most.lines) {
		return text
	}
	start := head(text, limit{most.lines / 2, most.bytes / 2})
	end := tail(text[len(start):], limit{most.lines - most.lines/2, most.bytes / 2})
	cut := text[len(start) : len(text)-len(end)]
	return fmt.Sprintf("%s\n[… %d lines (%d bytes) cut; read_block id=%d offset=%d has them …]\n%s",
		strings.TrimSuffix(start, "\n"), countLines(cut), len(cut), id, len(start), end)
}

func countLines(text string) int { return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1 }

// head is the start of text within a limit, in whole lines unless that would waste half of it.
func head(text string, most limit) string {
	text, short := cutAt(text, most.bytes), len(text) <= most.bytes
	end, lines := 0, 0
	for line := range strings.Lines(text) {
		lines++
		if lines > most.lines || !short && !strings.HasSuffix(line, "\n") && end > len(line) {
			break
		}
		end += len(line)
	}
	return text[:end]
}

// tail is the counterpart of head.
func tail(text string, most limit) string {
	floor := max(0, len(text)-most.bytes)
	for floor < len(text) && !utf8.RuneStart(text[floor]) {
		floor++
	}
	start := len(text)
	for lines := 0; lines < most.lines && start > floor; lines++ {
		newline := strings.LastIndexByte(text[floor:start-1], '\n')
		if newline < 0 && floor > 0 && len(text)-start > start-floor {
			break
		}
		start = floor + newline + 1
	}
	return text[start:]
}

// cutAt is the longest start of text that has at most n bytes and ends on a whole character.
func cutAt(text string, n int) string {
	if n >= len(text) {
		return text
	}
	for n > 0 && !utf8.RuneStart(text[n]) {
		n--
	}
	return text[:n]
}

// Tokens estimates the tokens in text. Words take about one for four letters, digits and signs more,
// and other scripts about one for each character.
func Tokens(text string) int {
	twelfths := 0
	for i := range len(text) {
		twelfths += int(tokenWeight[text[i]])
	}
	return (twelfths + 11) / 12
}

var tokenWeight = func() (table [256]uint8) {
	for c := range table {
		switch {
		case c >= utf8.RuneSelf:
			table[c] = 4
		case c == ' ':
			table[c] = 2
		case c|0x20 >= 'a' && c|0x20 <= 'z':
			table[c] = 3
		default:
			table[c] = 6
		}
	}
	return table
}()
