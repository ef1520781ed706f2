package guidance

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"workbench/kernel/sys/textfile"
)

// Memory is the path of a markdown file whose notes go into every session.
type Memory string

// note is a line of the file with the indented lines under it. Headings are no notes.
type note struct {
	text       string
	start, end int
}

func parseNotes(lines []string) []note {
	var notes []note
	for i, line := range lines {
		text := strings.TrimSpace(line)
		switch {
		case text == "" || strings.HasPrefix(line, "#"):
		case len(notes) > 0 && (line[0] == ' ' || line[0] == '\t'):
			last := &notes[len(notes)-1]
			last.text, last.end = last.text+" "+text, i+1
		default:
			if bullet, rest, _ := strings.Cut(text, " "); bullet == "-" || bullet == "*" || bullet == "+" {
				text = strings.TrimSpace(rest)
			}
			notes = append(notes, note{text, i, i + 1})
		}
	}
	return notes
}

// Notes lists what is remembered.
func (m Memory) Notes() ([]string, error) {
	text, err := textfile.Read(string(m))
	if textfile.Missing(err) {
		return nil, nil
	}
	var texts []string
	for _, note := range parseNotes(strings.Split(text, "\n")) {
		texts = append(texts, note.text)
	}
	return texts, err
}

// Add appends a note, unless it is there already.
func (m Memory) Add(text string) error {
	text = strings.Join(strings.Fields(text), " ")
	if text == "" {
		return errors.New("there is nothing to remember")
	}
	return textfile.Update(string(m), func(file string) (string, error) {
		if slices.ContainsFunc(parseNotes(strings.Split(file, "\n")), func(n note) bool { return n.text == text }) {
			return file, nil
		}
		file = strings.TrimLeft(strings.TrimRight(file, "\n")+"\n- "+text+"\n", "\n")
		if len(file) > maxPromptFile {
			return "", fmt.Errorf("%s would pass the limit of %d KB", m, maxPromptFile>>10)
		}
		return file, nil
	})
}

// Remove takes out the note with a number, from 1, or the only one that holds some words. It returns that note.
func (m Memory) Remove(which string) (removed string, err error) {
	err = textfile.Update(string(m), func(file string) (string, error) {
		lines := strings.Split(file, "\n")
		number, notNumber := strconv.Atoi(which)
		var matches []note
		for i, note := range parseNotes(lines) {
			if i+1 == number || notNumber != nil && strings.Contains(strings.ToLower(note.text), strings.ToLower(which)) {
				matches = append(matches, note)
			}
		}
		if len(matches) != 1 {
			return "", fmt.Errorf("%d notes match %q; /memory lists their numbers", len(matches), which)
		}
		removed = matches[0].text
		return strings.Join(slices.Delete(lines, matches[0].start, matches[0].end), "\n"), nil
	})
	return removed, err
}
