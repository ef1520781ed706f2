package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"workbench/transcript/diff"
)

// Place is a line of a file, or with Line 0 the whole file.
type Place struct {
	Path string
	Line int
	// Removed is set if Line counts in the old version.
	Removed bool
}

// Note is a comment of the user's, or a finding of the model's.
type Note struct {
	Place
	Text    string
	Finding bool
	// code is the line's text, by which the note follows it.
	code string
}

// Notes lists the findings, and the comments that have not been sent.
func (rs *Reviews) Notes() []Note {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	return slices.Clone(rs.notes)
}

// Unsent counts the comments that have not been sent.
func (rs *Reviews) Unsent() int { return len(commentsIn(rs.Notes())) }

func commentsIn(notes []Note) []Note {
	return slices.DeleteFunc(slices.Clone(notes), func(n Note) bool { return n.Finding })
}

// scopeWithNotes is that of unsent comments, or of findings until the model changes a file. Else it is empty.
func (rs *Reviews) scopeWithNotes() string {
	lastChange := rs.opts.Undo.Journal().LastExchange()
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if slices.ContainsFunc(rs.notes, func(n Note) bool { return !n.Finding || lastChange <= rs.reviewedAt }) {
		return rs.notedScope
	}
	return ""
}

// Comment replaces the notes at a place with the user's own. Empty text only removes them.
func (rs *Reviews) Comment(r *Review, at Place, text string) {
	defer rs.saveComments(r)
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.notes = slices.DeleteFunc(rs.notes, func(n Note) bool { return n.Place == at })
	text = strings.TrimSpace(text)
	if text != "" {
		rs.notes = append(rs.notes, Note{Place: at, Text: text, code: r.codeAt(at)})
		rs.notedScope = r.Scope
	}
}

// TakeComments makes one prompt of the comments, and forgets all notes. It is empty if there are none.
func (rs *Reviews) TakeComments(r *Review) string {
	defer rs.saveComments(r)
	rs.mu.Lock()
	defer rs.mu.Unlock()
	comments := commentsIn(rs.notes)
	if len(comments) == 0 {
		return ""
	}
	rs.notes = nil
	slices.SortStableFunc(comments, func(a, b Note) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line)) })
	mayRead := rs.opts.MayRead()
	prompt := "Address my review comments:"
	for _, c := range comments {
		prompt += "\n\n" + c.Path
		if c.Line > 0 {
			prompt += fmt.Sprintf(":%d", c.Line)
		}
		if c.Removed {
			prompt += " (a removed line, by its old number)"
		}
		// A line that is cut could hide a secret from the search for them, so a long one is left out.
		const longestQuote = 300
		if c.code != "" && len(c.code) <= longestQuote && mayRead(r.Locate(c.Path)) {
			prompt += rs.quote(r, c)
		}
		prompt += "\n" + c.Text
	}
	return prompt
}

// quote is a comment's line, masked within its file, where the lines around it may give a secret away.
// It is empty if the line is gone.
func (rs *Reviews) quote(r *Review, comment Note) string {
	lines, _ := r.linesAt(comment.Place)
	line := nearestLine(lines, comment)
	if line == 0 {
		return ""
	}
	return "\n> " + strings.TrimSpace(rs.opts.Redactor().Lines(lines)[line-1])
}

// linesAt is the version of a file that a place counts in.
func (r *Review) linesAt(at Place) (lines []string, found bool) {
	i, found := slices.BinarySearchFunc(r.Files, at.Path, func(f *diff.File, path string) int { return cmp.Compare(f.Path(), path) })
	switch {
	case !found:
		return nil, false
	case at.Removed:
		return r.Files[i].OldLines, true
	}
	return r.Files[i].NewLines, true
}

func (r *Review) codeAt(at Place) string {
	if lines, _ := r.linesAt(at); at.Line > 0 && at.Line <= len(lines) {
		return strings.TrimSpace(lines[at.Line-1])
	}
	return ""
}

// moveNotes takes each note to the nearest line that reads as its own did. A finding goes with its line.
func (rs *Reviews) moveNotes(r *Review) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	var kept []Note
	for _, note := range rs.notes {
		lines, shown := r.linesAt(note.Place)
		line := nearestLine(lines, note)
		note.Line = cmp.Or(line, note.Line)
		if !note.Finding || !shown || line > 0 || note.code == "" {
			kept = append(kept, note)
		}
	}
	rs.notes = kept
}

func nearestLine(lines []string, note Note) int {
	for distance := 0; note.code != "" && distance < max(len(lines), note.Line); distance++ {
		for _, line := range []int{note.Line - distance, note.Line + distance} {
			if line > 0 && line <= len(lines) && strings.TrimSpace(lines[line-1]) == note.code {
				return line
			}
		}
	}
	return 0
}
