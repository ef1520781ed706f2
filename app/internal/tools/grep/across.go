package grep

import (
	"bytes"
	"strings"
)

// mostAcross is how much of a file a match across lines is looked for in.
const mostAcross = 16 << 20

func (s *searcher) fileAcrossLines(path string, limit int) []Line {
	var text []byte
	for chunk := range s.reader.Chunks(path) {
		text = append(text, chunk...)
		if len(text) > mostAcross {
			break
		}
	}
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	return s.LinesAcross(strings.ReplaceAll(string(text), "\r\n", "\n"), limit)
}

// LinesAcross returns the first lines that hold any part of a match in the whole text.
func (p *Pattern) LinesAcross(text string, limit int) []Line {
	var lines []Line
	matches := p.FindAllStringIndex(text, -1)
	number, start := 0, 0
	for line := range strings.Lines(text) {
		number++
		for len(matches) > 0 && matches[0][1] <= start && matches[0][0] < start {
			matches = matches[1:]
		}
		if len(matches) == 0 || len(lines) == limit {
			break
		}
		start += len(line)
		if matches[0][0] < start {
			lines = append(lines, Line{number, strings.TrimSuffix(line, "\n")})
		}
	}
	return lines
}
