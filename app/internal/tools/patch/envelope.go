package patch

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The marks of OpenAI's patch format.
const (
	beginPatch = "*** Begin Patch"
	endPatch   = "*** End Patch"
	addFile    = "*** Add File:"
	updateFile = "*** Update File:"
	deleteFile = "*** Delete File:"
	moveTo     = "*** Move to:"
	endOfFile  = "*** End of File"
)

// envelopeIn returns the index of the line at which a patch in OpenAI's format begins, or -1.
func envelopeIn(lines []string) int {
	for i, line := range lines {
		switch {
		case strings.TrimSpace(line) == beginPatch, hasAnyPrefix(line, addFile, updateFile, deleteFile):
			return i
		case hasAnyPrefix(line, "--- ", "diff --git "):
			return -1
		}
	}
	return -1
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// envelope reads OpenAI's format, in which hunks have no line numbers and come in the file's order.
type envelope struct {
	files []File
	// blanks counts empty lines, which are content only if more of it follows.
	blanks int
	ended  bool
}

func parseEnvelope(lines []string, start int) ([]File, error) {
	var e envelope
	for i, line := range lines[start:] {
		if err := e.read(line); err != nil {
			return nil, fmt.Errorf("line %d of the patch: %w", start+i+1, err)
		}
	}
	switch {
	case !e.ended:
		return nil, fmt.Errorf("the patch may be cut off: its last line must be %q", endPatch)
	case len(e.files) == 0:
		return nil, fmt.Errorf("the patch names no file with %q, %q or %q", updateFile, addFile, deleteFile)
	}
	for i := range e.files {
		file := &e.files[i]
		file.hunks = slices.DeleteFunc(file.hunks, func(h hunk) bool { return len(h.lines) == 0 })
		if file.From == file.To && !file.HasHunks() {
			return nil, fmt.Errorf("the update of %s has no hunk", file.To)
		}
	}
	return e.files, nil
}

func (e *envelope) read(line string) error {
	mark := strings.TrimRight(line, " \t")
	_, name, _ := strings.Cut(mark, ":")
	name = strings.TrimSpace(name)
	switch {
	case line == "":
		e.blanks++
		return nil
	case hasAnyPrefix(line, addFile, updateFile, deleteFile, moveTo) && name == "":
		return errors.New("the file has no name")
	case strings.HasPrefix(line, addFile):
		// To delete a file and add it again is to write it anew.
		if last := len(e.files) - 1; last >= 0 && e.files[last].From == name && e.files[last].To == "" {
			e.files = e.files[:last]
		}
		e.open(File{To: name, Whole: true})
	case strings.HasPrefix(line, updateFile):
		e.open(File{From: name, To: name, inOrder: true})
	case strings.HasPrefix(line, deleteFile):
		e.open(File{From: name})
	case mark == endPatch:
		e.ended = true
	case strings.TrimSpace(line) == beginPatch:
		e.ended = false
	case e.ended && !hasAnyPrefix(line, "+", "-", "@@"): // the end of a fence or a here-document
	case len(e.files) == 0 || e.ended:
		return fmt.Errorf("%.80q is outside any file: begin one with %q, %q or %q", line, updateFile, addFile, deleteFile)
	case strings.HasPrefix(line, moveTo) && e.files[len(e.files)-1].inOrder:
		e.files[len(e.files)-1].To = name
	default:
		return e.readContent(&e.files[len(e.files)-1], line)
	}
	e.blanks = 0
	return nil
}

func (e *envelope) open(file File) {
	e.files = append(e.files, file)
	e.ended = false
}

func (e *envelope) readContent(file *File, line string) error {
	blanks := e.blanks
	e.blanks = 0
	isEnd := strings.TrimSpace(line) == endOfFile
	switch {
	case file.Whole && (isEnd || strings.HasPrefix(line, "@@")):
		return nil
	case file.Whole && line[0] != '+':
		return fmt.Errorf("%.80q does not begin with +, as each line of a new file must", line)
	case !file.Whole && !file.inOrder:
		return fmt.Errorf("no lines may follow %q", deleteFile)
	}
	startsHunk := strings.HasPrefix(line, "@@")
	if len(file.hunks) == 0 || startsHunk && len(file.hunks[len(file.hunks)-1].lines) > 0 {
		file.hunks = append(file.hunks, hunk{start: -1})
	}
	h := &file.hunks[len(file.hunks)-1]
	switch {
	case startsHunk:
		h.readHeader(line)
	case isEnd:
		h.atEnd = true
	case line[0] == '\\' && len(h.lines) > 0:
		h.lines[len(h.lines)-1].noEnd = true
	case strings.Contains(" +-", line[:1]):
		blank := hunkLine{sign: ' '}
		if file.Whole {
			blank.sign = '+'
		}
		if len(h.lines) > 0 {
			h.lines = append(h.lines, slices.Repeat([]hunkLine{blank}, blanks)...)
		}
		h.lines = append(h.lines, hunkLine{sign: line[0], text: line[1:]})
	default:
		return fmt.Errorf("%.80q does not begin with a space, + or -, as each line of a hunk must", line)
	}
	return nil
}

// readHeader takes "@@ LINE" as a line above the hunk, and understands a unified diff's header too.
func (h *hunk) readHeader(line string) {
	if _, err := fmt.Sscanf(line, "@@ -%d", &h.start); err == nil {
		return
	}
	if anchor := strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(line[2:]), "@@")); anchor != "" {
		h.anchors = append(h.anchors, anchor)
	}
}
