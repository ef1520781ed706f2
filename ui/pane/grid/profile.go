package grid

import (
	"fmt"
	"slices"
	"strings"

	"workbench/kernel/tabular"
	"workbench/ui/canvas"
	"workbench/ui/render"
)

const (
	// The profile stands beside the rows if the pane has besideWidth, and else below them.
	profileWidth = 38
	besideWidth  = 76
	profileRows  = 12
)

// profile is the panel that sums up the cursor's column.
type profile struct {
	isOpen bool
	// asked is the request that found or failure answers.
	asked   tabular.Request
	found   *tabular.Profile
	failure error
}

func (p *Pane) lacksProfile() bool {
	asked := p.profile.asked
	return p.profile.isOpen && p.hasColumns() && (asked.Profile != p.column().Key || !p.isCurrent(asked))
}

func (p *Pane) profileJob() *job {
	request := p.request()
	request.Profile = p.column().Key
	answer := func(found *tabular.Profile, failure error) {
		p.profile = profile{isOpen: p.profile.isOpen, asked: request, found: found, failure: failure}
	}
	return &job{
		request: request, doing: "profiling",
		done:   func(reply tabular.Reply) { answer(reply.Profile, nil) },
		failed: func(err error) { answer(nil, err) },
	}
}

// drawProfile takes its room from an area.
func (p *Pane) drawProfile(area *canvas.Rect) {
	s, theme := p.screen, p.screen.Renderer.Theme
	var panel canvas.Rect
	if area.W >= besideWidth {
		panel = area.CutRight(profileWidth)
		s.Canvas.Fill(panel.CutLeft(1), "│", theme.Rule)
	} else {
		panel = area.CutBottom(min(area.H*2/3, profileRows+6))
		s.DrawRule(panel.CutTop(1), nil)
	}
	panel.CutLeft(1)
	panel.CutRight(1)
	for _, line := range p.profileLines(panel.W) {
		s.Canvas.Draw(panel.CutTop(1), line.Truncate(panel.W)...)
	}
}

func (p *Pane) profileLines(width int) []render.Line {
	theme, column := p.screen.Renderer.Theme, p.column()
	lines := []render.Line{{bold(tabular.OneLine(column.Name()))}, {render.Styled(column.Type, theme.Muted)}, nil}
	found := p.profile.found
	switch {
	case p.profile.asked.Profile != column.Key:
		return lines
	case p.profile.failure != nil:
		return append(lines, p.wrapped(p.profile.failure.Error(), width)...)
	case found == nil:
		return lines
	}
	fact := func(name, value string) {
		lines = append(lines, render.Line{render.Styled(fmt.Sprintf("%-10s", name), theme.Muted), {Text: tabular.OneLine(value)}})
	}
	nulls := grouped(found.Nulls)
	if found.Nulls > 0 {
		nulls += fmt.Sprintf(" (%.3g%%)", 100*float64(found.Nulls)/float64(found.Rows))
	}
	fact("nulls", nulls)
	fact("distinct", grouped(found.Distinct))
	if found.Low+found.High != "" {
		fact("least", found.Low)
		fact("greatest", found.High)
	}
	if len(found.Bars) == 0 {
		return lines
	}
	caption := "commonest"
	if found.IsHistogram {
		caption = "histogram, by start of bin"
	}
	lines = append(lines, nil, render.Line{render.Styled(caption, theme.Muted)})
	return append(lines, p.chart(found, column, width)...)
}

func (p *Pane) chart(found *tabular.Profile, column tabular.Column, width int) []render.Line {
	theme := p.screen.Renderer.Theme
	labels := barLabels(found, column)
	labelWidth, most := 0, 1
	for i, bar := range found.Bars {
		labelWidth = max(labelWidth, min(render.Width(labels[i]), width/2))
		most = max(most, bar.Count)
	}
	countWidth := len(grouped(most))
	barWidth := max(width-labelWidth-countWidth-2, 1)
	lines := make([]render.Line, len(found.Bars))
	for i, bar := range found.Bars {
		lines[i] = slices.Concat(
			aligned(render.Line{{Text: labels[i]}}, labelWidth, column.IsNumeric()),
			aligned(render.Line{render.Styled(" "+barText(bar.Count, most, barWidth), theme.Code)}, barWidth+1, false),
			aligned(render.Line{render.Styled(grouped(bar.Count), theme.Muted)}, countWidth+1, true),
		)
	}
	return lines
}

// barLabels cuts the times of a histogram to the day or the minute, if that still tells them apart.
func barLabels(found *tabular.Profile, column tabular.Column) []string {
	labels := make([]string, len(found.Bars))
	for i, bar := range found.Bars {
		labels[i] = tabular.OneLine(bar.Label)
	}
	if !found.IsHistogram || column.Kind != tabular.Time {
		return labels
	}
	for _, length := range []int{len("2006-01-02"), len("2006-01-02 15:04")} {
		short := make([]string, len(labels))
		for i, label := range labels {
			short[i] = label[:min(length, len(label))]
		}
		if len(slices.Compact(slices.Clone(short))) == len(labels) {
			return short
		}
	}
	return labels
}

// barText is a bar in half cells. It is empty only for a count of zero.
func barText(count, most, width int) string {
	halves := (count*width*2 + most - 1) / most
	return strings.Repeat("━", halves/2) + strings.Repeat("╸", halves%2)
}
