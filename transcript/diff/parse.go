package diff

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

var hunkHeader = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@`)
})

// Parse reads a unified diff whose names have no prefix. Nothing is dropped: a line that belongs to no
// file becomes the Remark of a File with no name.
func Parse(text string) (files []*File) {
	for lines := splitLines(text); len(lines) > 0; {
		if len(lines) < 2 || !strings.HasPrefix(lines[0], "--- ") || !strings.HasPrefix(lines[1], "+++ ") {
			files = append(files, &File{Remark: strings.TrimSuffix(lines[0], "\n"), Unread: true})
			lines = lines[1:]
			continue
		}
		f := &File{Old: named(lines[0]), New: named(lines[1])}
		files, lines = append(files, f), lines[2:]
		for len(lines) > 0 {
			header := hunkHeader().FindStringSubmatch(lines[0])
			if header == nil {
				break
			}
			lines = f.parseHunk(Hunk{Old: parseRange(header[1], header[2]), New: parseRange(header[3], header[4])}, lines[1:])
		}
	}
	return files
}

func named(header string) Version {
	if name := strings.TrimSuffix(header[len("--- "):], "\n"); name != noFile {
		return Version{Path: name}
	}
	return Version{}
}

// parseRange takes numbers that hunkHeader has checked.
func parseRange(first, count string) Range {
	from, _ := strconv.Atoi(first)
	size, err := strconv.Atoi(count)
	if err != nil {
		size = 1
	}
	if size > 0 {
		from--
	}
	return Range{from, from + size}
}

// parseHunk returns the lines after the hunk.
func (f *File) parseHunk(h Hunk, lines []string) []string {
	old, new := h.Old.From, h.New.From
	for len(lines) > 0 && (old < h.Old.To || new < h.New.To) && strings.ContainsAny(lines[0][:1], " +-") {
		line := Line{Kind: Kind(lines[0][0]), Old: old + 1, New: new + 1, Index: len(f.NewLines)}
		text := lines[0][1:]
		lines = lines[1:]
		if len(lines) > 0 && strings.HasPrefix(lines[0], `\ `) {
			text, lines = strings.TrimSuffix(text, "\n"), lines[1:]
		}
		switch line.Kind {
		case Removed:
			line.Index = len(f.OldLines)
			f.Removed++
		case Added:
			f.Added++
		}
		if line.Kind != Added {
			f.OldLines = append(f.OldLines, text)
			old++
		}
		if line.Kind != Removed {
			f.NewLines = append(f.NewLines, text)
			new++
		}
		h.Lines = append(h.Lines, line)
	}
	if len(h.Lines) > 0 {
		f.Hunks = append(f.Hunks, h)
	}
	return lines
}
