package acp

import (
	"context"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"workbench/app"
)

// The options that an editor shows as menus. The last two have the names of their slash commands.
const (
	modeOption  sdk.SessionConfigId = "mode"
	modelOption sdk.SessionConfigId = "model"
	thinkOption sdk.SessionConfigId = "think"
)

const planMode = "plan"

func (t *thread) command(name string) app.Command {
	commands := t.session.Commands()
	return commands[slices.IndexFunc(commands, func(c app.Command) bool { return c.Name == name })]
}

// modes are the permission modes, and plan mode.
func (t *thread) modes() *sdk.SessionModeState {
	status := t.session.Permissions()
	state := &sdk.SessionModeState{CurrentModeId: sdk.SessionModeId(status.Mode)}
	if status.Plan {
		state.CurrentModeId = planMode
	}
	for _, name := range including(append(t.command("permissions").Complete(nil), planMode), status.Mode) {
		state.AvailableModes = append(state.AvailableModes, sdk.SessionMode{Id: sdk.SessionModeId(name), Name: name})
	}
	return state
}

func (t *thread) options() []sdk.SessionConfigOption {
	state := t.modes()
	var modeNames []string
	for _, mode := range state.AvailableModes {
		modeNames = append(modeNames, mode.Name)
	}
	options := []sdk.SessionConfigOption{menu(modeOption, "Permissions", sdk.SessionConfigOptionCategoryMode, string(state.CurrentModeId), modeNames)}
	settings := t.session.Settings()
	if settings.Model == "" {
		return options
	}
	isProvider := func(word string) bool { return strings.HasSuffix(word, "/") }
	models := slices.DeleteFunc(t.command("model").Complete(nil), isProvider)
	return append(options,
		menu(modelOption, "Model", sdk.SessionConfigOptionCategoryModel, settings.Model, models),
		menu(thinkOption, "Thinking", sdk.SessionConfigOptionCategoryThoughtLevel, settings.Think, t.command("think").Complete(nil)),
	)
}

func menu(id sdk.SessionConfigId, name string, category sdk.SessionConfigOptionCategory, current string, values []string) sdk.SessionConfigOption {
	var entries sdk.SessionConfigSelectOptionsUngrouped
	for _, value := range including(values, current) {
		entries = append(entries, sdk.SessionConfigSelectOption{Value: sdk.SessionConfigValueId(value), Name: value})
	}
	return sdk.SessionConfigOption{Select: &sdk.SessionConfigOptionSelect{
		Id: id, Name: name, Category: &category, CurrentValue: sdk.SessionConfigValueId(current),
		Options: sdk.SessionConfigSelectOptions{Ungrouped: &entries},
	}}
}

func including(values []string, value string) []string {
	if slices.Contains(values, value) {
		return values
	}
	return append(slices.Clone(values), value)
}

// choose sets an option as its slash command does, at once and without a notice.
func (t *thread) choose(ctx context.Context, option sdk.SessionConfigId, value string) error {
	set := func(command, argument string) error {
		if _, err := t.command(command).Run(ctx, argument); err != nil {
			return invalid("%v", err)
		}
		return nil
	}
	defer t.announce()
	switch {
	case option == modelOption || option == thinkOption:
		return set(string(option), value)
	case option != modeOption:
		return invalid("there is no option %q", option)
	case value == planMode:
		return set("plan", "on")
	case value == t.session.Permissions().Mode:
	case !slices.Contains(t.command("permissions").Complete(nil), value):
		return invalid("there is no mode %q", value)
	default:
		if err := set("permissions", value); err != nil {
			return err
		}
	}
	return set("plan", "off")
}
