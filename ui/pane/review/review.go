// Package review is the pane of /diff and /review: the changed files, their lines, and the notes on them.
package review

import (
	"cmp"
	"slices"

	"workbench/app"
	"workbench/transcript"
	"workbench/transcript/diff"
	"workbench/ui/diffview"
	"workbench/ui/field"
	"workbench/ui/keys"
	"workbench/ui/pane"
	"workbench/ui/render"
)

// Pane is a pane.Pane.
type Pane struct {
	screen            *pane.Screen
	table, searchKeys *keys.Table

	review *app.Review
	view   *diffview.View
	files  pane.List
	// notes are by the row that they stand under. comments counts the user's, in this scope or not.
	notes              map[diffview.Position][]app.ReviewNote
	comments, findings int
	// busy is set while the review is being changed or loaded again.
	busy bool

	searching bool
	query     field.Field
	// origin is where the cursor was when the search began.
	origin diffview.Position
}

// AllKeys are the pane's tables, for the palette and the reference.
func AllKeys(s *pane.Screen) keys.Tables {
	p := newPane(s)
	return keys.Tables{p.table, p.searchKeys}
}

func newPane(s *pane.Screen) *Pane {
	p := &Pane{screen: s, view: diffview.New(nil)}
	p.table, p.searchKeys = p.keyTable(), p.searchTable()
	return p
}

// Open shows a review full-screen: at a file, or with no path at its first note or change.
func Open(s *pane.Screen, r *app.Review, path string) {
	p := newPane(s)
	p.show(r)
	if file, found := p.fileIndex(path); found {
		p.view.ShowFile(file)
	} else if len(p.notes) > 0 {
		p.view.Cursor = diffview.Heading(0)
		p.nextNote(1)
	}
	s.Layout.Show(p, pane.FullScreen)
}

// show takes another state of the changes, and keeps the cursor near the line that it was on.
func (p *Pane) show(r *app.Review) {
	var at app.ReviewPlace
	if p.hasFiles() {
		at = p.placeInNewVersion()
	}
	old := p.view
	p.review, p.view = r, diffview.New(r.Files)
	p.view.HasCursor, p.view.Notes = true, p.noteLines
	p.view.OneColumn, p.view.Query = old.OneColumn, old.Query
	p.placeNotes()
	if !p.hasFiles() {
		return
	}
	file, found := p.fileIndex(at.Path)
	p.view.FitLike(old)
	if found {
		p.view.Jump(p.view.Nearest(file, at.Line, false))
	} else {
		p.view.ShowFile(min(file, len(r.Files)-1))
	}
	p.origin = p.view.Cursor
}

func (p *Pane) hasFiles() bool   { return len(p.view.Files) > 0 }
func (p *Pane) file() *diff.File { return p.view.Files[p.view.Cursor.File] }

// fileIndex is where a path is, or would be.
func (p *Pane) fileIndex(path string) (int, bool) {
	return slices.BinarySearchFunc(p.view.Files, path, func(f *diff.File, path string) int { return cmp.Compare(f.Path(), path) })
}

// placeInNewVersion is the cursor's line on disk. For a removed line it is the next one.
func (p *Pane) placeInNewVersion() app.ReviewPlace {
	line, _ := p.view.LineAt(p.view.Cursor)
	return app.ReviewPlace{Path: p.file().Path(), Line: line.New}
}

// update makes a change, if there is one, off the screen's goroutine, and then shows a scope as it is.
func (p *Pane) update(scope string, change func() error, done string) {
	type result struct {
		review *app.Review
		err    error
	}
	if p.busy {
		return
	}
	s := p.screen
	p.busy = true
	pane.InBackground(s, func() result {
		var changeErr error
		if change != nil {
			changeErr = change()
		}
		r, err := s.Session.Reviews.Load(s.Context, scope)
		return result{r, cmp.Or(changeErr, err)}
	}, func(r result) {
		p.busy = false
		if r.review == nil {
			s.Layout.Close(p)
		} else {
			p.show(r.review)
		}
		if r.err != nil {
			s.Say("%v", r.err)
		} else if done != "" {
			s.Say("%s", done)
		}
	})
}

// Keys are the search's while its query is being typed.
func (p *Pane) Keys() keys.Tables {
	if p.searching {
		return keys.Tables{p.searchKeys}
	}
	return keys.Tables{p.table}
}

func (p *Pane) Hint() string {
	hints := "{review-next-hunk} hunk · {review-next-file} file · {review-revert} revert · {review-comment} comment · {review-edit} edit · " +
		"{review-search} search · {review-scope} turn or session · {palette} keys · {review-close} leave"
	if p.findings > 0 {
		hints = "{review-next-note} finding · " + hints
	}
	if p.comments > 0 {
		hints = "{review-send} send · " + hints
	}
	return p.screen.Keys.Hint(hints)
}

func (p *Pane) Focus() {}

// Entry is the query, while it is being typed.
func (p *Pane) Entry() *pane.Entry {
	if !p.searching {
		return nil
	}
	return &pane.Entry{Field: &p.query, Mark: render.Styled("  / ", p.screen.Renderer.Theme.Warning), Edited: p.searchFromOrigin}
}

func (p *Pane) close() {
	p.screen.Layout.Close(p)
	if p.comments > 0 {
		p.screen.Say("/diff keeps %s that you have not sent", transcript.Count(p.comments, "comment"))
	}
}
