// Package variables puts into words what the model's code did to the kernel's variables, and what
// undo does to them.
package variables

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"workbench/kernel"
	"workbench/transcript"
)

// mostNamed is the number of variables past which a line counts the rest.
const mostNamed = 30

// Line tells of the changes that were seen: "df 20,000×60 → 13,656×60 · + model · − tmp".
func Line(changes []kernel.VariableChange) string {
	var items []string
	for _, c := range changes {
		if !c.Unsure {
			items = append(items, Describe(c))
		}
	}
	if more := len(items) - mostNamed; more > 0 {
		items = append(items[:mostNamed], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(items, " · ")
}

// Describe tells of one change, without any of the value.
func Describe(c kernel.VariableChange) string {
	switch {
	case c.Before == nil:
		return transcript.Inert(strings.TrimSpace("+ " + c.Name + " " + c.After.Shape))
	case c.After == nil:
		return transcript.Inert("− " + c.Name)
	case c.Unsure:
		return transcript.Inert(c.Name + " may have changed")
	}
	return transcript.Inert(c.Name + " " + cmp.Or(transition(c), "changed"))
}

// transition is empty if the variable looks as it did.
func transition(c kernel.VariableChange) string {
	switch {
	case *c.Before == *c.After:
		return ""
	case c.Before.Type == c.After.Type:
		return c.Before.Shape + " → " + c.After.Shape
	}
	whole := func(look *kernel.Look) string { return strings.TrimSpace(look.Type + " " + look.Shape) }
	return whole(c.Before) + " → " + whole(c.After)
}

// Net joins the changes to each variable, given oldest first, and drops those that came and went.
func Net(changes []kernel.VariableChange) (net []kernel.VariableChange) {
	places := map[string]int{}
	for _, c := range changes {
		place, known := places[c.Name]
		if !known {
			places[c.Name] = len(net)
			net = append(net, c)
			continue
		}
		joined := &net[place]
		joined.After = c.After
		joined.Lost = cmp.Or(joined.Lost, c.Lost)
		joined.Unsure = joined.Unsure && c.Unsure
	}
	return slices.DeleteFunc(net, func(c kernel.VariableChange) bool { return c.Before == nil && c.After == nil })
}

// Losses are the rows of a table of the variables that cannot be restored, and why.
func Losses(changes []kernel.VariableChange) (rows [][]string) {
	for _, c := range changes {
		if c.Lost != "" {
			rows = append(rows, []string{"  " + transcript.Inert(c.Name), transcript.Inert(c.Lost)})
		}
	}
	return rows
}

// Row says, in a table of a restore, what happens to one variable.
func Row(c kernel.VariableChange) []string {
	what, why := "restored", cmp.Or(c.Kept, c.Lost, c.Doubt)
	switch {
	case c.Restored && why != "":
		what = "restored in part"
	case c.Kept != "":
		what = "left alone"
	case c.Unsure:
		what = "may have changed"
	case c.Lost != "":
		what = "cannot be restored"
	case c.After == nil:
		what = "removed"
	case c.Before != nil:
		why = transition(c)
	}
	return []string{"  variable " + transcript.Inert(c.Name), what, transcript.Inert(why)}
}
