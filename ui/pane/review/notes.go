package review

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"

	"workbench/app"
	"workbench/modes"
	"workbench/transcript"
	"workbench/transcript/diff"
	"workbench/ui/diffview"
	"workbench/ui/render"
)

// placeNotes puts each note under its line, or the nearest that the diff shows.
func (p *Pane) placeNotes() {
	p.notes = map[diffview.Position][]app.ReviewNote{}
	p.comments, p.findings = 0, 0
	for _, note := range p.screen.Session.Reviews.Notes() {
		file, shown := p.fileIndex(note.Path)
		if shown {
			at := p.view.Nearest(file, note.Line, note.Removed)
			p.notes[at] = append(p.notes[at], note)
		}
		if !note.Finding {
			p.comments++
		} else if shown {
			p.findings++
		}
	}
}

func (p *Pane) noteLines(at diffview.Position, width int) (lines []render.Line) {
	const indent, widest = 4, 100
	renderer := p.screen.Renderer
	for _, note := range p.notes[at] {
		label, style := "comment", renderer.Theme.Prompt
		if note.Finding {
			label, style = "finding", renderer.Theme.Warning
		}
		if line, _ := p.view.LineAt(at); !note.Removed && note.Line != line.New {
			label += fmt.Sprintf(" at line %d", note.Line)
		}
		bar := render.Line{render.Blank(indent), render.Styled("│ ", style)}
		text := renderer.Text(label+": "+note.Text, min(width-bar.Width()-1, widest), render.Format{Words: true})
		for i := range text.Len() {
			lines = append(lines, slices.Concat(bar, text.Line(i).Restyle(0, len(label)+1, func(tcell.Style) tcell.Style { return style.Bold(true) })))
		}
	}
	return lines
}

// nextNote goes round the rows that have notes.
func (p *Pane) nextNote(by int) {
	rows := slices.SortedFunc(maps.Keys(p.notes), diffview.Position.Compare)
	if len(rows) == 0 {
		p.screen.Say("There are no findings or comments. /review asks the model for findings")
		return
	}
	i, onOne := slices.BinarySearchFunc(rows, p.view.Cursor, diffview.Position.Compare)
	if onOne || by < 0 {
		i += by
	}
	p.view.Jump(rows[(i+len(rows))%len(rows)])
}

// comment starts from the note that is there, so that a finding can be passed on as it is.
func (p *Pane) comment() {
	line, _ := p.view.LineAt(p.view.Cursor)
	at := app.ReviewPlace{Path: p.file().Path(), Line: line.New}
	if line.Kind == diff.Removed {
		at.Line, at.Removed = line.Old, true
	}
	question := modes.Question{Multiline: true}
	for _, row := range p.view.RowAtCursor() {
		for _, note := range p.notes[row] {
			if question.Initial == "" {
				at = note.Place
			}
			if note.Place == at {
				question.Initial += note.Text + "\n"
			}
		}
	}
	question.Initial = strings.TrimSpace(question.Initial)
	question.Title = "Comment on " + at.Path
	if at.Line > 0 {
		question.Title += fmt.Sprintf(":%d", at.Line)
	}
	p.screen.Dialogs.Ask(question, func(answer modes.Answer) {
		p.screen.Session.Reviews.Comment(p.review, at, answer.Text)
		p.placeNotes()
		if p.hasFiles() {
			p.view.Reveal()
		}
	})
}

func (p *Pane) sendComments() {
	s := p.screen
	prompt := s.Session.Reviews.TakeComments(p.review)
	if prompt == "" {
		s.Say("There are no comments to send: %s writes one", s.Keys.Key("review-comment"))
		return
	}
	s.Layout.Close(p)
	s.View.Follow()
	s.LastQueue = modes.Prompt
	// As pasted text, since a quoted line may look like a reference.
	s.Client.Submit(app.Input{Mode: modes.Prompt, Text: prompt, Literal: true, Pasted: []transcript.Span{{End: len(prompt)}}})
}
