package ui

import (
	"maps"
	"slices"

	"workbench/ui/keys"
)

// keymap keeps a screen's keys in step with the [keys] settings.
type keymap struct {
	bindings keys.Bindings
	// chosen is the settings that the bindings were made from.
	chosen map[string][]string
}

func (k *keymap) update(w *workspace) {
	chosen := w.Session.Settings().Keys
	if maps.EqualFunc(chosen, k.chosen, slices.Equal) {
		return
	}
	k.chosen = chosen
	var faults []error
	k.bindings, faults = keys.Bind(w.keyGroups(), chosen)
	k.bindings.Apply(w.Keys)
	for _, fault := range faults {
		w.Session.Warn(fault)
	}
}

// keyGroups says which tables are in force together. A table that it does not know is a pane's.
func (w *workspace) keyGroups() []keys.Group {
	inPane := func(tables ...*keys.Table) keys.Group {
		return keys.Group{Tables: slices.Concat(tables, keys.Tables{w.layout.paneKeys}), Beneath: keys.Tables{w.anywhereKeys}}
	}
	typing := func(tables ...*keys.Table) keys.Group {
		return keys.Group{Tables: slices.Concat(tables, keys.Tables{w.editingKeys}), TakesText: true}
	}
	groups := []keys.Group{
		typing(append(w.composer.AllKeys(), w.anywhereKeys)...),
		typing(w.dialogs.Keys()),
		inPane(w.layout.browser.BrowseKeys()...),
	}
	for _, tab := range w.layout.side.TabKeys() {
		groups = append(groups, inPane(tab...))
	}
	for _, table := range w.Keys {
		switch {
		case slices.ContainsFunc(groups, func(g keys.Group) bool { return slices.Contains(g.Tables, table) }):
		case table.TakesText:
			groups = append(groups, typing(table))
		default:
			groups = append(groups, inPane(table))
		}
	}
	return groups
}
