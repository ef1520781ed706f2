package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"workbench/app/config"
	"workbench/app/internal/guidance/guide"
	"workbench/app/internal/settings"
	"workbench/app/slash"
	"workbench/modes/prompt/tools"
	"workbench/transcript"
)

// modelSettings are the settings that the model may read and change. None of them guards anything.
var modelSettings = []string{"model", "think", "temperature", "max_tokens", "theme", "mode"}

// modelCommand is a slash command that the model may run. Those not listed are the user's alone.
type modelCommand struct {
	name, usage string
	plan        func(argument string) (*tools.Action, error)
}

func (s *Session) modelCommandTable() []modelCommand {
	setter := func(key string) func(string) (*tools.Action, error) {
		return func(value string) (*tools.Action, error) { return s.planSet(key + " " + value) }
	}
	return []modelCommand{
		{"settings", "", s.planSettings},
		{"set", "KEY VALUE", s.planSet},
		{"model", "NAME", setter("model")},
		{"think", "l|m|h|x", setter("think")},
		{"theme", "NAME", setter("theme")},
		{"compact", "[HOW]", s.planCompact},
		{"search", "TEXT (in past sessions)", s.planSearch},
		{"memory", "add TEXT (for all later sessions)", s.planMemory},
	}
}

func (s *Session) controlTool() tools.Tool {
	type arguments struct {
		Command string `json:"command"`
	}
	table := s.modelCommandTable()
	var usages []string
	for _, c := range table {
		usages = append(usages, Command{Name: c.name, Usage: c.usage}.Synopsis())
	}
	allowed := strings.Join(usages, ", ")
	return tools.Define("workbench", "session", "Run one of: "+allowed+".", func(_ context.Context, args arguments) (*tools.Action, error) {
		line := "/" + strings.TrimPrefix(strings.TrimSpace(args.Command), "/")
		name, argument := slash.CutWord(line[1:])
		at := slices.IndexFunc(table, func(c modelCommand) bool { return c.name == name })
		if at < 0 {
			return nil, fmt.Errorf("only the user may run /%s; you have %s", name, allowed)
		}
		action, err := table[at].plan(argument)
		if err != nil {
			return nil, err
		}
		action.Title, action.Preview, action.Editable = transcript.Brief(line), line, "command"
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

func (s *Session) planSettings(prefix string) (*tools.Action, error) {
	return commandAction("", func(context.Context) (string, error) {
		open := slices.DeleteFunc(s.config.List(prefix), func(e config.Entry) bool { return !slices.Contains(modelSettings, e.Key) })
		return cmp.Or(slash.Table(config.Rows(open)), "Those settings are the user's alone."), nil
	}), nil
}

func (s *Session) planSet(argument string) (*tools.Action, error) {
	key, value, given := settings.CutAssignment(argument)
	if !slices.Contains(modelSettings, key) {
		return nil, fmt.Errorf("only the user may set %s; you may set %s", key, strings.Join(modelSettings, ", "))
	}
	if !given {
		return s.planSettings(key)
	}
	if key == "model" {
		// Another provider would get the whole transcript.
		current, _ := s.models.Current() // it has just made this call
		provider, _, _ := strings.Cut(current, "/")
		id, err := s.models.Qualify(strings.Trim(value, `"'`))
		if err != nil || !strings.HasPrefix(id, provider+"/") {
			return nil, cmp.Or(err, fmt.Errorf("only the user may change the provider, which is %s", provider))
		}
		value = config.Literal(id)
	}
	return commandAction("it changes a setting of this session", func(ctx context.Context) (string, error) {
		return s.settings.Assign(ctx, key+"="+value)
	}), nil
}

func (s *Session) planCompact(how string) (*tools.Action, error) {
	return commandAction("it replaces earlier exchanges with a summary", func(ctx context.Context) (string, error) {
		return s.command("compact").Run(ctx, how)
	}), nil
}

func (s *Session) planSearch(text string) (*tools.Action, error) {
	if text == "" {
		return nil, errors.New("usage: /search TEXT")
	}
	return commandAction("it shows the model parts of your past sessions", func(ctx context.Context) (string, error) {
		return s.history.Search(ctx, text)
	}), nil
}

func (s *Session) planMemory(argument string) (*tools.Action, error) {
	if verb, note := slash.CutWord(argument); verb != "add" || note == "" {
		return nil, errors.New("you may only add to the memory: /memory add TEXT")
	}
	action := commandAction("", func(ctx context.Context) (string, error) { return s.guide.ManageMemory(ctx, argument) })
	action.Writes = []string{tools.Resolve("/", string(guide.UserMemory()))}
	return action, nil
}
