// Package diff compares versions of files, and reads and writes unified diffs.
package diff

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"
)

const contextLines = 3

// Version is a file at one moment. The zero value is no file.
type Version struct {
	// Path has slashes, and starts from the top of the project.
	Path string
	// Text is a file's bytes, or a link's target.
	Text string
	Mode fs.FileMode
}

// Exists reports whether there is a file.
func (v Version) Exists() bool { return v.Path != "" }

// IsBinary reports whether the file has no lines to show.
func (v Version) IsBinary() bool { return strings.Contains(v.Text, "\x00") }

// File is the change to one file. It is not altered once it is shared.
type File struct {
	Old, New Version
	// OldLines and NewLines keep their line ends. A parsed diff has only those that it shows.
	OldLines, NewLines []string
	Hunks              []Hunk
	Added, Removed     int
	// Remark is what the user should know besides the lines.
	Remark string
	// Unread is set if the contents are not known, and Remark then says why.
	Unread bool
}

// Hunk is changes that lie close together, with the lines around them.
type Hunk struct {
	// Old and New count from 0.
	Old, New Range
	Lines    []Line
}

// Kind is a line's first character in a unified diff.
type Kind byte

// The kinds of line.
const (
	Same    Kind = ' '
	Removed Kind = '-'
	Added   Kind = '+'
)

// Line is one line of a hunk.
type Line struct {
	Kind Kind
	// Old and New are its numbers, from 1. On a side that lacks it, that is the next line's.
	Old, New int
	// Index is its place in OldLines if it is Removed, and else in NewLines.
	Index int
}

// Compare finds the change from one version to another.
func Compare(old, new Version) *File {
	f := &File{Old: old, New: new}
	if f.IsBinary() {
		return f
	}
	f.OldLines, f.NewLines = splitLines(old.Text), splitLines(new.Text)
	for rest := edits(f.OldLines, f.NewLines); len(rest) > 0; {
		count := 1
		for count < len(rest) && rest[count].old.From-rest[count-1].old.To <= 2*contextLines {
			count++
		}
		f.addHunk(rest[:count])
		rest = rest[count:]
	}
	return f
}

func (f *File) addHunk(group []edit) {
	first, last := group[0], group[len(group)-1]
	lead, tail := min(contextLines, first.old.From), min(contextLines, len(f.OldLines)-last.old.To)
	h := Hunk{Old: Range{first.old.From - lead, last.old.To + tail}, New: Range{first.new.From - lead, last.new.To + tail}}
	old, new := h.Old.From, h.New.From
	sameUntil := func(end int) {
		for ; old < end; old, new = old+1, new+1 {
			h.Lines = append(h.Lines, Line{Same, old + 1, new + 1, new})
		}
	}
	for _, e := range group {
		sameUntil(e.old.From)
		for ; old < e.old.To; old++ {
			h.Lines = append(h.Lines, Line{Removed, old + 1, new + 1, old})
		}
		for ; new < e.new.To; new++ {
			h.Lines = append(h.Lines, Line{Added, old + 1, new + 1, new})
		}
		f.Removed += e.old.size()
		f.Added += e.new.size()
	}
	sameUntil(h.Old.To)
	f.Hunks = append(f.Hunks, h)
}

// Path is the file's name now, or its last.
func (f *File) Path() string { return cmp.Or(f.New.Path, f.Old.Path) }

// IsBinary reports whether either version is.
func (f *File) IsBinary() bool { return f.Old.IsBinary() || f.New.IsBinary() }

// IsRenamed reports whether the file has another name.
func (f *File) IsRenamed() bool { return f.Old.Exists() && f.New.Exists() && f.Old.Path != f.New.Path }

// Differs reports whether git would see a change, or the contents are not known.
func (f *File) Differs() bool {
	return f.Unread || f.Old.Path != f.New.Path || f.Old.Text != f.New.Text || gitMode(f.Old) != gitMode(f.New)
}

// Text is a line with its line end.
func (f *File) Text(l Line) string {
	if l.Kind == Removed {
		return f.OldLines[l.Index]
	}
	return f.NewLines[l.Index]
}

// Without is the new text with one hunk taken back. The file must come from Compare.
func (f *File) Without(h Hunk) string {
	return strings.Join(slices.Concat(f.NewLines[:h.New.From], f.OldLines[h.Old.From:h.Old.To], f.NewLines[h.New.To:]), "")
}

// Changed is a hunk's old and new lines without the unchanged ones at its ends.
func (h Hunk) Changed() (old, new Range) {
	lead, tail := 0, 0
	for h.Lines[lead].Kind == Same {
		lead++
	}
	for h.Lines[len(h.Lines)-1-tail].Kind == Same {
		tail++
	}
	return Range{h.Old.From + lead, h.Old.To - tail}, Range{h.New.From + lead, h.New.To - tail}
}

// Status lists what has become of the file, besides its lines.
func (f *File) Status() (words []string) {
	switch {
	case !f.Old.Exists():
		words = append(words, "new")
	case !f.New.Exists():
		words = append(words, "deleted")
	case f.IsRenamed():
		words = append(words, "was "+f.Old.Path)
	}
	if mode := gitMode(f.New); f.New.Exists() && mode != gitMode(f.Old) && (f.Old.Exists() || mode != plainMode) {
		words = append(words, map[string]string{plainMode: "now a plain file", executableMode: "executable", linkMode: "link"}[mode])
	}
	if f.IsBinary() {
		words = append(words, "binary")
	}
	return words
}
