package ui

import (
	"slices"
	"strings"

	"workbench/app"
	"workbench/modes"
	"workbench/ui/keys"
)

// openPalette lists every key and command. Picking one does it, which is also the way to an action
// whose key the terminal does not send.
func (w *workspace) openPalette() {
	question := modes.Question{Title: "Actions"}
	var picks []func()
	for _, table := range w.Keys {
		for _, action := range table.Actions {
			detail := action.Label()
			if table != w.anywhereKeys {
				detail += " (" + strings.ToLower(table.Title) + ")"
			}
			question.Items = append(question.Items, modes.Item{Label: action.Help, Detail: detail + " · " + action.Name})
			picks = append(picks, func() { w.pickAction(table, action) })
		}
	}
	for _, command := range w.Session.Commands() {
		question.Items = append(question.Items, modes.Item{Label: command.Help, Detail: command.Synopsis()})
		picks = append(picks, func() { w.pickCommand(command) })
	}
	w.dialogs.Ask(question, func(answer modes.Answer) { picks[answer.Index]() })
}

func (w *workspace) pickCommand(command app.Command) {
	if command.NeedsArgument() {
		w.composer.Compose(app.Input{Mode: w.Mode, Text: "/" + command.Name + " "})
		return
	}
	w.View.Follow()
	w.composer.Start(app.Input{Mode: w.Mode, Text: "/" + command.Name})
}

// pickAction asks which key is meant, where that matters.
func (w *workspace) pickAction(table *keys.Table, action keys.Action) {
	if !action.Numbered {
		w.runAction(table, action, 0)
		return
	}
	question := modes.Question{Title: action.Help}
	for _, key := range action.Keys {
		question.Items = append(question.Items, modes.Item{Label: key})
	}
	w.dialogs.Ask(question, func(answer modes.Answer) { w.runAction(table, action, answer.Index) })
}

// runAction goes by name, since the table in force may be another pane's than the one that was listed.
func (w *workspace) runAction(table *keys.Table, listed keys.Action, key int) {
	inForce := slices.ContainsFunc(w.keysInForce(), func(t *keys.Table) bool { return t.Title == table.Title })
	if !inForce && table.Reach != nil {
		table.Reach()
	}
	action, ok := w.keysInForce().Action(listed.Name)
	if !ok || !action.Applies() {
		w.Say("%s has nothing to act on now", listed.Label())
		return
	}
	action.Run(key)
}
