// Package control is the tool with which the model runs a few of workbench's own commands.
package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"workbench/app/config"
	"workbench/app/internal/guidance/guide"
	"workbench/app/internal/models"
	"workbench/app/internal/settings"
	"workbench/app/slash"
	"workbench/modes/prompt/tools"
	"workbench/transcript"
)

// Control is the commands that the model may run.
type Control struct {
	Config *config.Config
	Models *models.Models
	// Set, Compact and Memory are the slash commands of those names.
	Set, Compact, Memory func(ctx context.Context, argument string) (string, error)
	// Search is /search, with a limit on the files that it shows of NoteFolders.
	Search      func(ctx context.Context, text string, mayRead func(path string) bool) (string, error)
	NoteFolders func() []string
}

// modelSettings are the settings that the model may read and change. None of them guards anything.
var modelSettings = []string{"model", "think", "temperature", "max_tokens", "theme", "mode"}

// modelCommand is a slash command that the model may run. Those not listed are the user's alone.
type modelCommand struct {
	name, usage string
	plan        func(argument string) (*tools.Action, error)
}

func (c *Control) modelCommandTable() []modelCommand {
	setter := func(key string) func(string) (*tools.Action, error) {
		return func(value string) (*tools.Action, error) { return c.planSet(key + " " + value) }
	}
	return []modelCommand{
		{"settings", "", c.planSettings},
		{"set", "KEY VALUE", c.planSet},
		{"model", "NAME", setter("model")},
		{"think", "l|m|h|x", setter("think")},
		{"theme", "NAME", setter("theme")},
		{"compact", "[HOW]", c.planCompact},
		{"search", "TEXT (in past sessions and notes)", c.planSearch},
		{"memory", "add TEXT (for all later sessions)", c.planMemory},
	}
}

// Tool returns the workbench tool.
func (c *Control) Tool() tools.Tool {
	type arguments struct {
		Command string `json:"command"`
	}
	table := c.modelCommandTable()
	var usages []string
	for _, command := range table {
		usages = append(usages, slash.Command{Name: command.name, Usage: command.usage}.Synopsis())
	}
	allowed := strings.Join(usages, ", ")
	return tools.Define("workbench", tools.Session, "Run one of: "+allowed+".", func(_ context.Context, args arguments) (*tools.Action, error) {
		line := "/" + strings.TrimPrefix(strings.TrimSpace(args.Command), "/")
		name, argument := slash.CutWord(line[1:])
		at := slices.IndexFunc(table, func(command modelCommand) bool { return command.name == name })
		if at < 0 {
			return nil, fmt.Errorf("only the user may run /%s; you have %s", name, allowed)
		}
		action, err := table[at].plan(argument)
		if err != nil {
			return nil, err
		}
		action.Title, action.Preview = transcript.Brief(line), line
		action.Editable = "command"
		return action, nil
	})
}

// commandAction answers the model with what a command returns. A reason makes the gate ask.
func commandAction(reason string, run func(context.Context) (string, error)) *tools.Action {
	return &tools.Action{Effects: tools.Effects{Unconfined: reason}, Run: func(ctx context.Context, grant tools.Grant) error {
		text, err := run(ctx)
		if err == nil {
			grant.Answer(cmp.Or(text, "Done."), "")
		}
		return err
	}}
}

func (c *Control) planSettings(prefix string) (*tools.Action, error) {
	return commandAction("", func(context.Context) (string, error) {
		open := slices.DeleteFunc(c.Config.List(prefix), func(e config.Entry) bool { return !slices.Contains(modelSettings, e.Key) })
		return cmp.Or(slash.Table(config.Rows(open)), "Those settings are the user's alone."), nil
	}), nil
}

func (c *Control) planSet(argument string) (*tools.Action, error) {
	key, value, given := settings.CutAssignment(argument)
	if !slices.Contains(modelSettings, key) {
		return nil, fmt.Errorf("only the user may set %s; you may set %s", key, strings.Join(modelSettings, ", "))
	}
	if !given {
		return c.planSettings(key)
	}
	if key == "model" {
		// Another provider would get the whole transcript.
		current, _ := c.Models.Current() // it has just made this call
		provider, _, _ := strings.Cut(current, "/")
		id, err := c.Models.Qualify(strings.Trim(value, `"'`))
		if err != nil || !strings.HasPrefix(id, provider+"/") {
			return nil, cmp.Or(err, fmt.Errorf("only the user may change the provider, which is %s", provider))
		}
		value = config.Literal(id)
	}
	return commandAction("it changes a setting of this session", func(ctx context.Context) (string, error) {
		return c.Set(ctx, key+"="+value)
	}), nil
}

func (c *Control) planCompact(how string) (*tools.Action, error) {
	return commandAction("it replaces earlier exchanges with a summary", func(ctx context.Context) (string, error) {
		return c.Compact(ctx, how)
	}), nil
}

func (c *Control) planSearch(text string) (*tools.Action, error) {
	if text == "" {
		return nil, errors.New("usage: /search TEXT")
	}
	effects := tools.Effects{Unconfined: "it shows the model parts of your past sessions", Reads: c.NoteFolders()}
	return &tools.Action{Effects: effects, Run: func(ctx context.Context, grant tools.Grant) error {
		found, err := c.Search(ctx, text, grant.MayRead)
		if err == nil {
			grant.Answer(found, "")
		}
		return err
	}}, nil
}

func (c *Control) planMemory(argument string) (*tools.Action, error) {
	if verb, note := slash.CutWord(argument); verb != "add" || note == "" {
		return nil, errors.New("you may only add to the memory: /memory add TEXT")
	}
	action := commandAction("", func(ctx context.Context) (string, error) { return c.Memory(ctx, argument) })
	action.Writes = []string{tools.Resolve("/", string(guide.UserMemory()))}
	return action, nil
}
