// Package grid is the pane that shows a table in the kernel, a page at a time.
package grid

import (
	"slices"

	"workbench/kernel/tabular"
	"workbench/ui/keys"
	"workbench/ui/pane"
)

// Pane is a pane.Pane. Keys change what it is to show, and each Draw asks the kernel for what that lacks.
type Pane struct {
	screen *pane.Screen
	source tabular.Source
	tables keyTables
	// hasKeyboard is as of the last frame.
	hasKeyboard bool

	// arrangement is what the user has asked for. The page may still be in an earlier one.
	arrangement tabular.Arrangement
	loader
	columns columns

	cursor place
	// top is the first row in sight, and height how many rows are.
	top, height int
	// seeksEnd is set while the cursor waits for the rows to be counted.
	seeksEnd bool
	// anchor is the other corner of the selection, or nil.
	anchor    *place
	wholeRows bool

	entry   *entry
	query   string
	profile profile
	opened  *openCell
}

// place is a row, and a position among the columns that show.
type place struct{ row, column int }

// Open shows a table full-screen, and gives it the keyboard.
func Open(s *pane.Screen, source tabular.Source) { newPane(s, source).show(pane.FullScreen) }

func newPane(s *pane.Screen, source tabular.Source) *Pane {
	p := &Pane{screen: s, source: source, loader: newLoader(), columns: newColumns()}
	p.tables = p.newKeys()
	return p
}

func (p *Pane) show(where pane.Place) {
	layout := p.screen.Layout
	if replaced, isGrid := layout.Shown(where).(*Pane); isGrid {
		replaced.close()
	}
	layout.Show(p, where)
	layout.Focus(p)
}

func (p *Pane) close() {
	p.screen.Layout.Close(p)
	p.release()
}

func (p *Pane) toggleFullScreen() {
	where := pane.FullScreen
	if p.screen.Layout.Shown(pane.FullScreen) == p {
		where = pane.Split
	}
	p.screen.Layout.Close(p)
	p.show(where)
}

// back leaves the nearest thing: the selection, the profile, or the grid.
func (p *Pane) back() {
	switch {
	case p.anchor != nil:
		p.anchor = nil
	case p.profile.isOpen:
		p.profile.isOpen = false
	default:
		p.close()
	}
}

func (p *Pane) Focus() {}

// Keys are the line's while one is being typed, and the cell's while one is open.
func (p *Pane) Keys() keys.Tables {
	switch {
	case p.entry != nil:
		return keys.Tables{p.tables.entry}
	case p.opened != nil:
		return keys.Tables{p.tables.cell}
	}
	return keys.Tables{p.tables.grid}
}

func (p *Pane) Hint() string {
	hints := "{grid-sort} sort · {grid-filter} filter · {grid-search} search · {grid-profile} profile · {grid-column} column · " +
		"{grid-code} code · {grid-select} select · {grid-pin} pin · {grid-hide} hide · {grid-split} split · {palette} keys · {grid-back} leave"
	switch {
	case p.opened != nil:
		hints = "{cell-copy} copy · {cell-close} back"
	case p.anchor != nil:
		hints = "{grid-copy} copy · {grid-attach} attach to a prompt · {grid-back} deselect"
	case len(p.arrangement.Filters)+len(p.arrangement.Sorts) > 0:
		hints = "{grid-undo} take back · " + hints
	}
	return p.screen.Keys.Hint(hints)
}

func (p *Pane) column() tabular.Column { return p.columns.shown[p.cursor.column] }

func (p *Pane) hasColumns() bool { return len(p.columns.shown) > 0 }

func (p *Pane) hasCells() bool { return p.hasColumns() && p.rows != 0 }

func (p *Pane) moveRow(by int) { p.goToRow(p.cursor.row + by) }

func (p *Pane) goToRow(row int) {
	p.seeksEnd = false
	p.cursor.row = p.nearestRow(row)
}

func (p *Pane) nearestRow(row int) int {
	if p.rows != tabular.Unknown {
		row = min(row, p.rows-1)
	}
	return max(row, 0)
}

func (p *Pane) goToEnd() {
	if p.rows == tabular.Unknown {
		p.seeksEnd = true
		p.uncounted = false
		return
	}
	p.goToRow(p.rows - 1)
}

// scroll moves the rows and the cursor together.
func (p *Pane) scroll(by int) {
	p.top += by
	p.moveRow(by)
}

func (p *Pane) moveColumn(by int) {
	p.cursor.column = max(min(p.cursor.column+by, len(p.columns.shown)-1), 0)
}

// goToColumn moves to a column if it shows, and else keeps the cursor among those that do.
func (p *Pane) goToColumn(key string) {
	if at := slices.IndexFunc(p.columns.shown, func(c tabular.Column) bool { return c.Key == key }); at >= 0 {
		p.cursor.column = at
	}
	p.moveColumn(0)
}

// changeColumns keeps the cursor on its column through a change to which ones show.
func (p *Pane) changeColumns(change func()) {
	key := ""
	if p.hasColumns() {
		key = p.column().Key
	}
	before := p.columns.shown
	change()
	p.columns.arrange()
	if !slices.Equal(keysOf(before), keysOf(p.columns.shown)) {
		p.anchor = nil
	}
	if key == "" {
		p.cursor.column = p.columns.frozen
	}
	p.goToColumn(key)
}
