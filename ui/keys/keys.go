// Package keys is tables of named actions, with the keys that run them. The palette and the
// reference page come from the same tables.
package keys

import (
	"fmt"
	"slices"
	"strings"
)

// Action is one thing that a key does.
type Action struct {
	// Name stands for the action wherever it is referred to. No other action has it.
	Name string
	// Keys are written as Name writes them.
	Keys []string
	Help string
	// Run gets the place in Keys of the key that was pressed. That matters only if Numbered is set.
	Run      func(key int)
	Numbered bool
	// When, if set, leaves the key to later actions while it is false.
	When func() bool
}

// New makes an action. Spaces divide its keys.
func New(name, keys, help string, run func()) Action {
	return Action{Name: name, Keys: strings.Fields(keys), Help: help, Run: func(int) { run() }}
}

// Step makes an action that calls move with a fixed step.
func Step(name, keys, help string, move func(by int), by int) Action {
	return New(name, keys, help, func() { move(by) })
}

// Digits binds a prefix with each digit from first to 9, and calls run with how far on it is.
func Digits(name, prefix string, first int, help string, run func(int)) Action {
	a := Action{Name: name, Help: help, Run: run, Numbered: true}
	for digit := first; digit <= 9; digit++ {
		a.Keys = append(a.Keys, fmt.Sprint(prefix, digit))
	}
	return a
}

// Only returns the action with a condition.
func (a Action) Only(when func() bool) Action {
	a.When = when
	return a
}

// Applies reports whether the action's condition holds.
func (a Action) Applies() bool { return a.When == nil || a.When() }

// Label writes the keys, and a run of digits as a range.
func (a Action) Label() string {
	if a.Numbered {
		return a.Keys[0] + "…" + a.Keys[len(a.Keys)-1]
	}
	return strings.Join(a.Keys, ", ")
}

// Table is the actions of one part of the screen.
type Table struct {
	// Title heads that part of the palette and the reference.
	Title   string
	Actions []Action
	// Reach, if set, gives that part the keyboard, for an action that is picked in the palette.
	Reach func()
}

// Tables are searched in order.
type Tables []*Table

// Press runs the first action that has a key and applies, and reports whether there was one.
func (tables Tables) Press(key string) bool {
	for _, table := range tables {
		for _, action := range table.Actions {
			if at := slices.Index(action.Keys, key); at >= 0 && action.Applies() {
				action.Run(at)
				return true
			}
		}
	}
	return false
}

// Action finds an action by its name.
func (tables Tables) Action(name string) (Action, bool) {
	for _, table := range tables {
		for _, action := range table.Actions {
			if action.Name == name {
				return action, true
			}
		}
	}
	return Action{}, false
}

// Means reports whether a key belongs to one of the named actions.
func (tables Tables) Means(key string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		action, _ := tables.Action(name)
		return slices.Contains(action.Keys, key)
	})
}

// Key is the first key of the named action, for a hint.
func (tables Tables) Key(name string) string {
	if action, _ := tables.Action(name); len(action.Keys) > 0 {
		return action.Keys[0]
	}
	return ""
}

// Distinct leaves out each table whose title an earlier one has, as when two panes share their actions.
func (tables Tables) Distinct() Tables {
	var distinct Tables
	for _, table := range tables {
		if !slices.ContainsFunc(distinct, func(earlier *Table) bool { return earlier.Title == table.Title }) {
			distinct = append(distinct, table)
		}
	}
	return distinct
}

// Reference is the tables as markdown.
func (tables Tables) Reference() string {
	var page strings.Builder
	asCode := strings.NewReplacer(", ", "`, `", "…", "`…`")
	for _, table := range tables {
		fmt.Fprintf(&page, "\n## %s\n\n| Keys | Action |\n|---|---|\n", table.Title)
		for _, action := range table.Actions {
			fmt.Fprintf(&page, "| `%s` | %s |\n", asCode.Replace(action.Label()), action.Help)
		}
	}
	return page.String()
}
