package config

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"workbench/kernel/sys/textfile"
)

// setInText writes one setting into a file's text, and leaves all else as it is.
func setInText(text string, k key, literal string) string {
	text = unfold(text, k)
	parent := k[:len(k)-1]
	var last, firstHeader *statement // last is the one to add the setting after
	for _, s := range statements(text) {
		switch {
		case s.header && firstHeader == nil:
			firstHeader = &s
		case s.err == nil && !s.header && slices.Equal(s.key, k):
			return text[:s.start] + assignmentText(s.section, k, literal) + text[s.end:]
		}
		if s.err == nil && parent.within(s.section) && s.key.within(parent) {
			last = &s
		}
	}
	switch {
	case last != nil:
		return endLine(text[:last.next]) + assignmentText(last.section, k, literal) + "\n" + text[last.next:]
	case len(parent) > 0:
		if strings.TrimSpace(text) != "" {
			text = strings.TrimRight(text, "\n") + "\n\n"
		}
		return text + "[" + parent.String() + "]\n" + assignmentText(parent, k, literal) + "\n"
	case firstHeader != nil:
		// The comments just above a header belong to it.
		at := strings.LastIndex(text[:firstHeader.start], "\n\n") + 1
		if at > 0 {
			at++
		}
		return text[:at] + assignmentText(nil, k, literal) + "\n\n" + text[at:]
	}
	return endLine(text) + assignmentText(nil, k, literal) + "\n"
}

// removeFromText takes a setting or a whole section out of a file's text. Lines of comment stay.
func removeFromText(text string, k key) string {
	text = unfold(text, k)
	for _, s := range slices.Backward(statements(text)) {
		if s.err == nil && s.key.within(k) {
			before := strings.TrimRight(text[:s.start], " \t")
			if s.header && strings.HasSuffix(before, "\n\n") { // the blank line that set the section apart
				before = before[:len(before)-1]
			}
			text = before + text[s.next:]
		}
	}
	return text
}

// unfold rewrites the inline table that holds k, to which nothing can be added, as one line for each value.
func unfold(text string, k key) string {
	for _, s := range slices.Backward(statements(text)) {
		if _, inline := s.raw.(map[string]any); inline && s.err == nil && !s.header && k.within(s.key) {
			var lines []string
			leaves(s.key, s.raw, func(k key, raw any) { lines = append(lines, assignmentText(s.section, k, Literal(raw))) })
			text = text[:s.start] + strings.Join(lines, "\n") + text[s.end:]
		}
	}
	return text
}

func assignmentText(section, k key, literal string) string {
	return k[len(section):].String() + " = " + literal
}

func endLine(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

// EnsureFile writes the template to a settings file that does not exist yet.
func EnsureFile(path string) error {
	if _, err := os.Stat(path); !textfile.Missing(err) {
		return err
	}
	return textfile.Update(path, func(string) (string, error) { return Template("") })
}

// Reset moves a settings file to a backup beside it, and writes the template in its place.
// It returns the backup's path, which is empty if there was no file.
func Reset(path string) (backup string, err error) {
	if _, err := os.Lstat(path); err == nil {
		reserved, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+time.Now().Format(".2006-01-02-")+"*.bak")
		if err != nil {
			return "", err
		}
		backup = reserved.Name()
		_ = reserved.Close() // only its name is wanted
		if err := os.Rename(path, backup); err != nil {
			return "", errors.Join(err, os.Remove(backup))
		}
	}
	return backup, EnsureFile(path)
}
