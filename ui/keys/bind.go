package keys

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"workbench/app/config"
)

// Bindings are the keys of each action that has not its own, by the action's name.
type Bindings map[string][]string

// Group is tables that are in force at the same time.
type Group struct {
	Tables Tables
	// Beneath are in force too, but the group is meant to hide their keys with its own.
	Beneath Tables
	// TakesText is set if characters are typed there.
	TakesText bool
}

// Bind works out the keys from the user's choices. What is wrong is left out, and named. In a clash, a
// key that the user chose beats one that an action had by default.
func Bind(groups []Group, chosen map[string][]string) (Bindings, []error) {
	b := binder{groups: groups, bound: Bindings{}}
	for _, group := range groups {
		b.all = slices.Concat(b.all, group.Tables, group.Beneath)
	}
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		b.choose(name, chosen[name])
	}
	for _, name := range slices.Sorted(maps.Keys(b.bound)) {
		action, _ := b.all.Action(name)
		b.settleClashes(action)
	}
	return b.bound, b.faults
}

type binder struct {
	groups []Group
	all    Tables
	bound  Bindings
	faults []error
}

func (b *binder) report(name, format string, args ...any) {
	b.faults = append(b.faults, fmt.Errorf("%s: %s", config.Key("keys", name), fmt.Sprintf(format, args...)))
}

func (b *binder) choose(typed string, written []string) {
	name := strings.ReplaceAll(strings.ToLower(typed), "_", "-")
	action, found := b.all.Action(name)
	if !found {
		b.report(typed, "there is no such action; %s", b.nearest(name))
		return
	}
	if action.Numbered && len(written) > len(action.defaults) {
		b.report(typed, "it takes at most %d keys, one for each number", len(action.defaults))
		return
	}
	whileTyping := slices.ContainsFunc(b.groups, func(g Group) bool { return g.TakesText && g.Tables.has(name) })
	var keys []string
	for _, text := range written {
		if text == "" {
			continue
		}
		key, err := Parse(text)
		if err == nil && whileTyping && typesText(key) && !slices.Contains(action.defaults, key) {
			err = fmt.Errorf("%s types text there, so add ctrl or alt", key)
		}
		if err != nil {
			b.report(typed, "%v", err)
			return
		}
		keys = append(keys, key)
	}
	b.bound[name] = keys
}

func (b *binder) nearest(name string) string {
	for _, action := range b.all.actions() {
		if config.IsTypo(name, action.Name) {
			return "the nearest is " + action.Name
		}
	}
	return "the palette gives each action's name"
}

func (b *binder) keysOf(action Action) []string {
	if keys, changed := b.bound[action.Name]; changed {
		return keys
	}
	return action.defaults
}

// settleClashes takes each new key of an action from the others that would compete for it.
func (b *binder) settleClashes(winner Action) {
	for _, key := range b.keysOf(winner) {
		if key == "" || slices.Contains(winner.defaults, key) {
			continue
		}
		for _, loser := range b.rivals(winner) {
			keys := slices.Clone(b.keysOf(loser))
			at := slices.Index(keys, key)
			if at < 0 {
				continue
			}
			if loser.Numbered {
				keys[at] = "" // the others keep their numbers
			} else {
				keys = slices.Delete(keys, at, at+1)
			}
			b.bound[loser.Name] = keys
			b.report(winner.Name, "%s clashes with %s, which loses it; give %[2]s its own keys, or []", key, loser.Name)
		}
	}
}

// rivals lists the actions in force together with one. Two that share a default key are made to
// take turns, and are no rivals.
func (b *binder) rivals(action Action) []Action {
	var together Tables
	for _, group := range b.groups {
		if group.Tables.has(action.Name) || group.Beneath.has(action.Name) {
			together = append(together, group.Tables...)
		}
	}
	return slices.DeleteFunc(together.actions(), func(other Action) bool {
		return other.Name == action.Name || slices.ContainsFunc(other.defaults, func(key string) bool { return slices.Contains(action.defaults, key) })
	})
}

// Apply gives the actions of some tables the keys in force, and returns the tables.
func (bound Bindings) Apply(tables Tables) Tables {
	for _, table := range tables {
		for i, action := range table.Actions {
			keys, changed := bound[action.Name]
			if !changed {
				keys = action.defaults
			}
			table.Actions[i].Keys = keys
		}
	}
	return tables
}
