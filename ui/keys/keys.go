// Package keys is tables of named actions, with the keys that run them. The palette and the
// reference page come from the same tables.
package keys

import (
	"fmt"
	"slices"
	"strings"
)

const noKey = "(no key)"

// Action is one thing that a key does.
type Action struct {
	// Name stands for the action wherever it is referred to. No other action has it.
	Name string
	// Keys are those in force, written as Name writes them.
	Keys     []string
	defaults []string
	Help     string
	// Run gets the place in Keys of the key that was pressed. That matters only if Numbered is set.
	Run      func(key int)
	Numbered bool
	// When, if set, leaves the key to later actions while it is false.
	When func() bool
}

// New makes an action. Spaces divide its keys.
func New(name, keys, help string, run func()) Action {
	defaults := strings.Fields(keys)
	return Action{Name: name, Keys: defaults, defaults: defaults, Help: help, Run: func(int) { run() }}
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
	a.defaults = a.Keys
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
	keys := slices.DeleteFunc(slices.Clone(a.Keys), func(key string) bool { return key == "" })
	switch {
	case len(keys) == 0:
		return noKey
	case a.Numbered && slices.Equal(keys, a.defaults):
		return keys[0] + "…" + keys[len(keys)-1]
	}
	return strings.Join(keys, ", ")
}

// Table is the actions of one part of the screen.
type Table struct {
	// Title heads that part of the palette and the reference.
	Title   string
	Actions []Action
	// Reach, if set, gives that part the keyboard, for an action that is picked in the palette.
	Reach func()
	// TakesText is set if text is typed while the table is in force, as in a search.
	TakesText bool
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

func (tables Tables) has(name string) bool {
	_, found := tables.Action(name)
	return found
}

func (tables Tables) actions() []Action {
	var actions []Action
	for _, table := range tables {
		actions = append(actions, table.Actions...)
	}
	return actions
}

// Binds reports whether any action has a key.
func (tables Tables) Binds(key string) bool {
	return slices.ContainsFunc(tables.actions(), func(a Action) bool { return slices.Contains(a.Keys, key) })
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
	return noKey
}

// Hint writes the keys in force into hints such as "{type} type · {split-close} close". A hint for an
// action without a key is left out.
func (tables Tables) Hint(hints string) string {
	var written []string
	for hint := range strings.SplitSeq(hints, " · ") {
		var text strings.Builder
		for hint != "" {
			before, rest, named := strings.Cut(hint, "{")
			text.WriteString(before)
			name, after, _ := strings.Cut(rest, "}")
			if named {
				text.WriteString(tables.Key(name))
			}
			hint = after
		}
		if !strings.Contains(text.String(), noKey) {
			written = append(written, text.String())
		}
	}
	return strings.Join(written, " · ")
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
		fmt.Fprintf(&page, "\n## %s\n\n| Keys | Action | Name |\n|---|---|---|\n", table.Title)
		for _, action := range table.Actions {
			fmt.Fprintf(&page, "| `%s` | %s | `%s` |\n", strings.ReplaceAll(asCode.Replace(action.Label()), "|", `\|`), action.Help, action.Name)
		}
	}
	return page.String()
}
