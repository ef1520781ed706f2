package surroundings

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"workbench/kernel"
	"workbench/transcript"
)

const (
	// kernelPatience is how long a prompt waits for an idle kernel's answer.
	kernelPatience = 2 * time.Second
	mostVariables  = 40
)

// variables names those that visible code mentions and no hidden code does, with their types and shapes.
// It never has their values.
func (s Surroundings) variables(ctx context.Context, snapshot *transcript.Snapshot) string {
	for _, b := range snapshot.Blocks {
		if b.Kind == transcript.Code && b.State == transcript.Running {
			return "" // the kernel would answer only after it
		}
	}
	found := mentionsIn(snapshot)
	if len(found.last) == 0 {
		return ""
	}
	variables, answered := s.askKernel(ctx)
	if !answered || len(variables) == 0 {
		return ""
	}
	return describe(found.visible(variables))
}

// askKernel gives up on a slow kernel without cancelling its request, which would interrupt it.
func (s Surroundings) askKernel(ctx context.Context) (_ []kernel.Variable, answered bool) {
	answer := make(chan []kernel.Variable, 1)
	go func() {
		variables, _ := s.Variables(context.WithoutCancel(ctx)) // a kernel that cannot list them has none to tell of
		answer <- variables
	}()
	select {
	case variables := <-answer:
		return variables, true
	case <-time.After(kernelPatience):
	case <-ctx.Done():
	}
	return nil, false
}

// mentions are the words of the code that has run.
type mentions struct {
	// last is the place of the last cell that has each.
	last   map[string]int
	hidden map[string]bool
}

func mentionsIn(snapshot *transcript.Snapshot) mentions {
	found := mentions{map[string]int{}, map[string]bool{}}
	separates := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for i, cell := range snapshot.Blocks {
		if cell.Kind != transcript.Code && cell.Meta.Ran == "" {
			continue
		}
		source := cell.Text
		if cell.Kind != transcript.Code && (cell.Original == nil || cell.Withheld) {
			source = cell.Meta.Ran
		}
		for word := range strings.FieldsFuncSeq(source, separates) {
			found.last[word] = i
			found.hidden[word] = found.hidden[word] || cell.Withheld
		}
	}
	return found
}

func (m mentions) mayName(variable string) bool {
	_, mentioned := m.last[variable]
	return mentioned && !m.hidden[variable]
}

// MayName tells the variables that the model may hear of: visible code names them, and no hidden code does.
func MayName(snapshot *transcript.Snapshot) func(variable string) bool {
	return mentionsIn(snapshot).mayName
}

// visible keeps the variables that only visible cells name, the one named last at the end.
func (m mentions) visible(variables []kernel.Variable) []kernel.Variable {
	variables = slices.DeleteFunc(variables, func(v kernel.Variable) bool { return !m.mayName(v.Name) })
	slices.SortStableFunc(variables, func(a, b kernel.Variable) int { return m.last[a.Name] - m.last[b.Name] })
	return variables
}

func describe(variables []kernel.Variable) string {
	var items []string
	for _, v := range variables[max(0, len(variables)-mostVariables):] {
		words := strings.Fields(fmt.Sprintf("%.60s: %.40s %.40s", v.Name, v.Type, v.Shape))
		items = append(items, transcript.Inert(strings.Join(words, " ")))
	}
	slices.Sort(items) // so that the note changes only when a variable does
	if more := len(variables) - mostVariables; more > 0 {
		items = append(items, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(items, "; ")
}
