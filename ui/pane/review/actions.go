package review

import (
	"errors"

	"workbench/app"
	"workbench/ui/diffview"
	"workbench/ui/keys"
)

var errNotRedone = errors.New("it was not brought back: the transcript says why")

func (p *Pane) keyTable() *keys.Table {
	move := func(by int) { p.view.Move(by) }
	page := func(by int) { p.view.Page(by) }
	nextHunk := func(by int) { p.view.NextHunk(by) }
	actions := []keys.Action{
		keys.Step("review-up", "up k", "Go up a line", move, -1),
		keys.Step("review-down", "down j", "Go down a line", move, 1),
		keys.Step("review-page-up", "pgup b", "Go up a page", page, -1),
		keys.Step("review-page-down", "pgdn space", "Go down a page", page, 1),
		keys.New("review-start", "g home", "Go to the start", func() { p.view.Jump(diffview.Heading(0)) }),
		keys.New("review-end", "G end", "Go to the end", func() { p.view.Jump(p.view.End()) }),
		keys.Step("review-previous-hunk", "[ K shift-up", "Go to the hunk before", nextHunk, -1),
		keys.Step("review-next-hunk", "] J shift-down", "Go to the next hunk", nextHunk, 1),
		keys.Step("review-previous-file", "shift-tab left {", "Go to the file before", p.nextFile, -1),
		keys.Step("review-next-file", "tab right }", "Go to the next file", p.nextFile, 1),
		keys.Step("review-previous-note", "F", "Go to the finding or comment before", p.nextNote, -1),
		keys.Step("review-next-note", "f", "Go to the next finding or comment", p.nextNote, 1),
		keys.New("review-search", "/", "Search the diff", p.startSearch),
		keys.Step("review-previous-match", "N", "Go to the previous match", p.nextMatch, -1),
		keys.Step("review-next-match", "n", "Go to the next match", p.nextMatch, 1),
		keys.New("review-revert", "r", "Revert the hunk, or on a file's name the file", p.revertHunk),
		keys.New("review-revert-file", "R", "Revert the file", p.revertFile),
		keys.New("review-comment", "c", "Write or change a comment on the line", p.comment),
		keys.New("review-edit", "e", "Open the editor at the line", p.edit),
		keys.New("review-columns", "v", "Switch between one column and two, where there is room", p.toggleColumns),
	}
	for i, action := range actions {
		actions[i] = action.Only(p.hasFiles)
	}
	return &keys.Table{Title: "Review", Actions: append(actions,
		keys.New("review-redo", "u", "Bring back what was last reverted, as /redo does", p.redo),
		keys.New("review-send", "s", "Send the comments to the model", p.sendComments),
		keys.New("review-scope", "t", "Switch between the last turn and the session", func() { p.update(p.review.OtherScope(), nil, "") }),
		keys.New("review-close", "esc q", "Leave the review", p.close),
	)}
}

func (p *Pane) searchTable() *keys.Table {
	return &keys.Table{Title: "Search in a review", TakesText: true, Actions: []keys.Action{
		keys.New("review-search-accept", "enter", "Stay on the match", func() { p.searching = false }),
		keys.New("review-search-cancel", "esc ctrl-C", "Go back to where the search began", p.cancelSearch),
	}}
}

func (p *Pane) nextFile(by int) {
	count := len(p.view.Files)
	p.view.ShowFile((p.view.Cursor.File + by + count) % count)
}

func (p *Pane) toggleColumns() {
	p.view.OneColumn = !p.view.OneColumn
	p.view.Reveal()
}

func (p *Pane) startSearch() {
	p.searching, p.origin = true, p.view.Cursor
	p.query.Set("", nil)
	p.view.Query = ""
}

func (p *Pane) cancelSearch() {
	p.query.Set("", nil)
	p.searchFromOrigin()
	p.searching = false
}

func (p *Pane) searchFromOrigin() {
	if p.hasFiles() {
		p.view.Query = p.query.Text()
		p.view.Jump(p.origin)
		p.nextMatch(0)
	}
}

func (p *Pane) nextMatch(by int) {
	if p.view.Query != "" && !p.view.Find(by) {
		p.screen.Say("no match for %q", p.view.Query)
	}
}

func (p *Pane) revertHunk() {
	if p.view.Cursor.Hunk < 0 {
		p.revertFile()
		return
	}
	reviews, r := p.screen.Session.Reviews, p.review
	f := p.file()
	hunk := f.Hunks[p.view.Cursor.Hunk]
	p.update(r.Scope, func() error { return reviews.RevertHunk(r, f, hunk) }, p.reverted("a hunk of "+f.Path()))
}

func (p *Pane) revertFile() {
	reviews, r := p.screen.Session.Reviews, p.review
	f := p.file()
	p.update(r.Scope, func() error { return reviews.RevertFile(r, f) }, p.reverted(f.Path()))
}

func (p *Pane) reverted(what string) string {
	return "Reverted " + what + " · " + p.screen.Keys.Key("review-redo") + " or /redo brings it back"
}

func (p *Pane) redo() {
	s := p.screen
	if !s.Session.Undo.CanRedo() {
		s.Say("There is nothing to bring back")
		return
	}
	p.update(p.review.Scope, func() error {
		if !s.Client.Run(s.Context, app.Input{Text: "/redo"}).OK() {
			return errNotRedone
		}
		return nil
	}, "Brought back")
}

func (p *Pane) edit() {
	at := p.placeInNewVersion()
	if !p.file().New.Exists() {
		p.screen.Say("%s has been deleted", at.Path)
		return
	}
	err := p.screen.Desktop.Edit(p.review.Locate(at.Path), at.Line)
	p.update(p.review.Scope, func() error { return err }, "")
}
