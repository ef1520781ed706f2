// Package field is a text being typed: its editing, its undo, and its history.
package field

import (
	"slices"
	"strings"

	"workbench/transcript"
)

const (
	// A paste with more lines or bytes than this shows as one chip until it is opened.
	foldLines = 12
	foldBytes = 2000
	// Undo keeps at most this many steps and bytes, but always the last step.
	undoSteps = 200
	undoBytes = 64 << 20
)

// Field is an editable text. The zero value is empty and ready.
type Field struct {
	state
	undone, redone []state
	// typingAt is where the last character went in, so that a word undoes as one.
	typingAt int
	// While inStep, all changes undo as one. stepSaved is set after the first of them.
	inStep, stepSaved bool
	killed            state
	shown             shown
}

type state struct {
	text   string
	cursor int
	pastes []paste // in order; replaced and never written to, since undo shares them
}

// paste is a stretch that the user did not type.
type paste struct {
	transcript.Span
	folded bool
}

// Text is the whole text.
func (f *Field) Text() string { return f.text }

// Cursor is the caret's offset in bytes.
func (f *Field) Cursor() int { return f.cursor }

// AtEnd reports whether the caret is after the last character.
func (f *Field) AtEnd() bool { return f.cursor == len(f.text) }

// Pasted lists the stretches that were not typed.
func (f *Field) Pasted() []transcript.Span {
	var spans []transcript.Span
	for _, p := range f.pastes {
		spans = append(spans, p.Span)
	}
	return spans
}

// Set replaces the whole text, as a step that can be undone.
func (f *Field) Set(text string, pasted []transcript.Span) {
	f.saveForUndo()
	f.state = state{text: text, cursor: len(text)}
	for _, span := range pasted {
		// They may come from a file, or be older than an edit of the text.
		span.End = min(span.End, len(text))
		if span.Start < span.End && span.Start >= f.pastesEnd() {
			f.pastes = append(f.pastes, paste{span, isLong(text[span.Start:span.End])})
		}
	}
}

func (f *Field) pastesEnd() int {
	if len(f.pastes) == 0 {
		return 0
	}
	return f.pastes[len(f.pastes)-1].End
}

// Rewrite takes the text back from an outside editor. What it kept of a paste is still a paste,
// and where that cannot be told, it counts as one.
func (f *Field) Rewrite(text string) {
	head, tail := 0, 0
	for head < min(len(text), len(f.text)) && text[head] == f.text[head] {
		head++
	}
	for tail < min(len(text), len(f.text))-head && text[len(text)-1-tail] == f.text[len(f.text)-1-tail] {
		tail++
	}
	f.Alter(head, len(f.text)-tail, text[head:len(text)-tail])
	f.Unfold()
	f.cursor = len(f.text)
}

// Type inserts what the user typed.
func (f *Field) Type(text string) {
	if f.cursor != f.typingAt || f.cursor == 0 || strings.TrimSpace(text) == "" {
		f.saveForUndo()
	}
	f.splice(f.cursor, f.cursor, text, false)
	f.typingAt = f.cursor
}

// Paste inserts text from elsewhere, with any kind of line end made a newline.
func (f *Field) Paste(text string) {
	f.saveForUndo()
	f.splice(f.cursor, f.cursor, strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), true)
}

// Replace swaps a range for text, and puts the caret after it.
func (f *Field) Replace(start, end int, text string) {
	if start < end || text != "" {
		f.saveForUndo()
		f.splice(start, end, text, false)
	}
}

// Alter is Replace for text that is made from what it replaces, and so is a paste if any of that was.
func (f *Field) Alter(start, end int, text string) {
	f.saveForUndo()
	f.splice(start, end, text, f.HasPaste(start, end))
	f.Unfold()
}

// Insert puts text at an offset, without folding it, and the caret after it.
func (f *Field) Insert(at int, text string, pasted bool) {
	f.saveForUndo()
	f.splice(at, at, text, pasted)
	f.Unfold()
}

// HasPaste reports whether any of a range was not typed.
func (f *Field) HasPaste(start, end int) bool {
	return slices.ContainsFunc(f.pastes, func(p paste) bool { return p.Start < end && p.End > start })
}

// BeginStep has all changes until EndStep undo as one.
func (f *Field) BeginStep() {
	f.inStep, f.stepSaved = true, false
	f.typingAt = -1
}

// EndStep is described with BeginStep.
func (f *Field) EndStep() { f.inStep, f.stepSaved = false, false }

// Unfold opens every folded paste for editing, and reports whether there was one.
func (f *Field) Unfold() bool {
	if !slices.ContainsFunc(f.pastes, func(p paste) bool { return p.folded }) {
		return false
	}
	f.pastes = slices.Clone(f.pastes)
	for i := range f.pastes {
		f.pastes[i].folded = false
	}
	return true
}

func isLong(text string) bool { return len(text) > foldBytes || strings.Count(text, "\n") > foldLines }

func (f *Field) splice(start, end int, text string, pasted bool) {
	var before, after []paste
	shift := len(text) - (end - start)
	for _, p := range f.pastes {
		whole := p.folded && (p.End <= start || p.Start >= end)
		if p.Start < start {
			before = append(before, paste{transcript.Span{Start: p.Start, End: min(p.End, start)}, whole})
		}
		if p.End > end {
			after = append(after, paste{transcript.Span{Start: max(p.Start, end) + shift, End: p.End + shift}, whole})
		}
	}
	if pasted && text != "" {
		before = append(before, paste{transcript.Span{Start: start, End: start + len(text)}, isLong(text)})
	}
	f.state = state{f.text[:start] + text + f.text[end:], start + len(text), append(before, after...)}
}

func (f *Field) saveForUndo() {
	if f.stepSaved {
		return
	}
	f.stepSaved = f.inStep
	f.undone = append(f.undone, f.state)
	f.redone = nil
	f.typingAt = -1
	size := 0
	for i := len(f.undone) - 2; i >= 0; i-- {
		size += len(f.undone[i].text)
		if size > undoBytes || len(f.undone)-i > undoSteps {
			f.undone = slices.Delete(f.undone, 0, i+1)
			break
		}
	}
}

// Undo takes back the last step.
func (f *Field) Undo() { f.restore(&f.undone, &f.redone) }

// Redo repeats the last step undone.
func (f *Field) Redo() { f.restore(&f.redone, &f.undone) }

func (f *Field) restore(from, to *[]state) {
	if last := len(*from) - 1; last >= 0 {
		*to = append(*to, f.state)
		f.state, *from = (*from)[last], (*from)[:last]
		f.typingAt = -1
		f.stepSaved = false
	}
}
