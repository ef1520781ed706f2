package grid

import (
	"fmt"
	"slices"
	"strings"

	"workbench/app"
	"workbench/kernel/tabular"
	"workbench/modes"
)

// rearrange never changes the old lists, which requests on their way still read.
func (p *Pane) rearrange(filters []tabular.Filter, sorts []tabular.Sort) {
	p.arrangement = tabular.Arrangement{Filters: filters, Sorts: sorts}
	p.goToRow(0)
	p.anchor = nil
	p.failure = nil
	p.uncounted = false
}

func (p *Pane) sortPosition(key string) int {
	return slices.IndexFunc(p.arrangement.Sorts, func(sort tabular.Sort) bool { return sort.Column == key })
}

// cycled is sorts with the next state of a column: up, down, and not sorted.
func cycled(sorts []tabular.Sort, key string) []tabular.Sort {
	sorts = slices.Clone(sorts)
	switch at := slices.IndexFunc(sorts, func(sort tabular.Sort) bool { return sort.Column == key }); {
	case at < 0:
		return append(sorts, tabular.Sort{Column: key})
	case sorts[at].Descending:
		return slices.Delete(sorts, at, at+1)
	default:
		sorts[at].Descending = true
		return sorts
	}
}

func (p *Pane) sortAlone() {
	key := p.column().Key
	own := slices.DeleteFunc(slices.Clone(p.arrangement.Sorts), func(sort tabular.Sort) bool { return sort.Column != key })
	p.rearrange(p.arrangement.Filters, cycled(own, key))
}

func (p *Pane) sortAlso() {
	p.rearrange(p.arrangement.Filters, cycled(p.arrangement.Sorts, p.column().Key))
}

// sortMark follows the name of a sorted column.
func (p *Pane) sortMark(key string) string {
	switch at := p.sortPosition(key); {
	case at < 0:
		return ""
	case p.arrangement.Sorts[at].Descending:
		return " ↓"
	}
	return " ↑"
}

func (p *Pane) addFilter(filter tabular.Filter) {
	if !slices.Contains(p.arrangement.Filters, filter) {
		p.rearrange(append(slices.Clone(p.arrangement.Filters), filter), p.arrangement.Sorts)
	}
}

func (p *Pane) filterSame() {
	column := p.column()
	p.readCell(func(cell tabular.Cell) {
		filter, err := tabular.Matching(column, cell)
		if err != nil {
			p.screen.Say("%v", err)
			return
		}
		p.addFilter(filter)
	})
}

func (p *Pane) undo() {
	if filters := p.arrangement.Filters; len(filters) > 0 {
		p.rearrange(filters[:len(filters)-1], p.arrangement.Sorts)
	} else if len(p.arrangement.Sorts) > 0 {
		p.rearrange(nil, nil)
	}
}

// describeArrangement lists the filters and sorts whose columns the table has.
func (p *Pane) describeArrangement() string {
	var parts []string
	for _, filter := range p.arrangement.Filters {
		if column, found := p.columns.find(filter.Column); found {
			parts = append(parts, fmt.Sprintf("%s %s", column.Name(), filter.Condition()))
		}
	}
	for _, sort := range p.arrangement.Sorts {
		if column, found := p.columns.find(sort.Column); found {
			parts = append(parts, column.Name()+p.sortMark(sort.Column))
		}
	}
	return tabular.OneLine(strings.Join(parts, " · "))
}

func (p *Pane) composeCode() {
	request := p.request()
	request.Code = true
	p.ask("reading", request, func(reply tabular.Reply) {
		p.compose(app.Input{Mode: modes.Code, Text: reply.Code, Literal: true})
	})
}

// compose disturbs no typing that began while the kernel was busy.
func (p *Pane) compose(in app.Input) {
	if p.hasKeyboard {
		p.screen.Composer.Compose(in)
	} else {
		p.screen.Composer.Offer(in)
	}
}
