package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"workbench/app/config"
	"workbench/app/slash"
	"workbench/modes"
	"workbench/modes/prompt/llm"
	"workbench/modes/prompt/llm/catalog"
	"workbench/modes/prompt/llm/registry"
)

// SearchKey is the one key that is not a model provider's.
const SearchKey = "exa"

// Commands choose the model, its provider and its key.
func (m *Models) Commands() []slash.Command {
	providers := func(before []string) []string { return slash.Offer(m.Providers().Names()...)(before) }
	return []slash.Command{
		{
			Name: "model", Group: "Model", Usage: "[MODEL]", Help: "Switch to PROVIDER/MODEL, or to a model of the current provider",
			Run: m.switchModel, Complete: m.completeModel,
		},
		{Name: "models", Group: "Model", Usage: "[PROVIDER]", Help: "Pick from a provider's models", Slow: true, Run: m.pickModel, Complete: providers},
		{Name: "provider", Group: "Model", Usage: "[NAME]", Help: "Switch to a provider's default model", Run: m.switchProvider, Complete: providers},
		{
			Name: "suggest-model", Group: "Model", Usage: "[MODEL]", Help: "Choose the model for suggestions and ctrl-G",
			Run: m.switchSuggestModel, Complete: m.completeModel,
		},
		{Name: "think", Group: "Model", Usage: "[l|m|h|x]", Help: "Set how hard the model thinks", Run: m.setThink, Complete: slash.Offer("l", "m", "h", "x")},
		{Name: "key", Group: "Model", Usage: "[PROVIDER]", Help: "Change a provider's key, typed masked", Run: m.changeKey, Complete: providers, Confidential: true},
	}
}

// usableModel is the full name of a model to which nothing stands in the way.
func (m *Models) usableModel(ctx context.Context, id string) (string, error) {
	if strings.ContainsAny(id, " \t\n") {
		return "", errors.New("a model's name is one word, such as openai/gpt-5")
	}
	model, err := m.Model(ctx, id)
	return model.ID, err
}

func (m *Models) switchModel(ctx context.Context, id string) (string, error) {
	if id == "" {
		current, err := m.Current()
		if current == "" {
			return "No model is set up. /setup chooses one.", err
		}
		return "Model: " + m.describe(current), nil
	}
	id, err := m.usableModel(ctx, id)
	if err != nil {
		return "", err
	}
	if m.opts.Config.Get().Model == "" {
		return m.Save(ctx, id, nil)
	}
	return "Model: " + m.describe(id), m.set("model", id)
}

// Save makes a model the user's default, along with the settings that it needs.
func (m *Models) Save(ctx context.Context, id string, settings [][2]string) (string, error) {
	defer m.opts.Host.Notify()
	if err := m.opts.Config.SaveAll(append(settings, [2]string{"model", id})); err != nil {
		return "", err
	}
	if _, err := m.Model(ctx, id); err != nil { // to learn its window
		return "", err
	}
	return fmt.Sprintf("Model: %s, saved in %s", m.describe(id), config.WithTilde(m.opts.Config.Path())), nil
}

func (m *Models) switchProvider(ctx context.Context, name string) (string, error) {
	sources := m.Providers()
	if name == "" {
		current, _, _ := strings.Cut(m.Label(), "/")
		return fmt.Sprintf("Provider: %s\nThere are %s.", cmp.Or(current, "none"), strings.Join(sources.Names(), ", ")), nil
	}
	name, err := sources.Known(name)
	if err != nil {
		return "", err
	}
	id := name + "/"
	if builtin, _ := catalog.Builtin(name); builtin.Default == "" {
		for _, earlier := range m.opts.Config.Layered("model") {
			if strings.HasPrefix(earlier, name+"/") {
				id = earlier
			}
		}
	}
	return m.switchModel(ctx, id)
}

func (m *Models) switchSuggestModel(ctx context.Context, id string) (text string, err error) {
	if id != "" {
		if id, err = m.usableModel(ctx, id); err == nil {
			err = m.set("suggest_model", id)
		}
		if err != nil {
			return "", err
		}
	}
	return "Suggest model: " + cmp.Or(m.opts.Config.Get().SuggestModel, "the same as /model"), nil
}

func (m *Models) setThink(_ context.Context, level string) (string, error) {
	words := map[string]string{"l": "low", "m": "medium", "h": "high", "x": "extra high"}
	if level != "" {
		if err := m.set("think", level); err != nil {
			return "", err
		}
	}
	settings := m.opts.Config.Get()
	text := fmt.Sprintf("Think: %s (%s)", settings.Think, words[settings.Think])
	if settings.Model != "" && !m.KnownFacts(settings.Model).Thinks {
		text += fmt.Sprintf(". It is not sent to %s, which is not known to take it.", m.Label())
	}
	return text, nil
}

// namedProvider is the provider of a name, or the current one.
func (m *Models) namedProvider(name string) (registry.Provider, error) {
	if name == "" {
		provider, _, err := m.Locate(m.opts.Config.Get().Model)
		return provider, err
	}
	name, err := m.Providers().Known(name)
	return m.Providers().Provider(name), err
}

func (m *Models) pickModel(ctx context.Context, name string) (string, error) {
	provider, err := m.namedProvider(name)
	if err != nil {
		return "", err
	}
	models, err := m.registry.List(ctx, provider)
	if len(models) == 0 {
		return "", cmp.Or(err, fmt.Errorf("%s lists no models", provider.Name))
	}
	if !m.opts.Interactive {
		var rows [][]string
		for _, facts := range models {
			window, price := registry.Summary(facts)
			rows = append(rows, []string{provider.Name + "/" + facts.Name, window, price})
		}
		return slash.Table(rows), nil
	}
	chosen, err := m.AskForModel(ctx, provider, models, strings.TrimPrefix(m.Label(), provider.Name+"/"))
	if err != nil {
		return "", err
	}
	return m.switchModel(ctx, provider.Name+"/"+chosen)
}

// AskForModel opens a picker, with the preferred model first.
func (m *Models) AskForModel(ctx context.Context, provider registry.Provider, models []llm.Facts, preferred string) (string, error) {
	if at := slices.IndexFunc(models, func(facts llm.Facts) bool { return facts.Name == preferred }); at > 0 {
		models = slices.Concat(models[at:at+1], models[:at], models[at+1:])
	}
	question := modes.Question{Title: "Models of " + provider.Name}
	for _, facts := range models {
		window, price := registry.Summary(facts)
		question.Items = append(question.Items, modes.Item{Label: facts.Name, Detail: strings.TrimRight(fmt.Sprintf("%11s  %s", window, price), " ")})
	}
	answer, err := m.opts.Host.Ask(ctx, question)
	return models[answer.Index].Name, err
}

func (m *Models) completeModel(before []string) (words []string) {
	if len(before) > 0 {
		return nil
	}
	for _, provider := range m.Providers().Names() {
		words = append(words, provider+"/")
	}
	if provider, _, err := m.Locate(m.opts.Config.Get().Model); err == nil {
		for _, name := range m.registry.Names(provider) {
			words = append(words, provider.Name+"/"+name)
		}
	}
	return words
}

// changeKey never repeats its argument, which may be a key typed in the wrong place.
func (m *Models) changeKey(ctx context.Context, name string) (string, error) {
	provider, err := m.namedProvider(name)
	switch {
	case name == SearchKey && err != nil:
		provider = m.Providers().Provider(name)
	case err != nil:
		return "", fmt.Errorf("name only the provider, and the key is asked for next, masked: %s or %s", strings.Join(m.Providers().Names(), ", "), SearchKey)
	case provider.Program != "" || provider.TokenFile != "":
		return "", fmt.Errorf("%s takes no key: it uses %s", provider.Name, provider.KeySource)
	}
	key, err := m.AskForKey(ctx, provider, "Leave it empty to remove the stored key.")
	if errors.Is(err, modes.ErrNoOneToAsk) {
		return "", fmt.Errorf(`%w: put the line %s = "KEY" in %s`, err, provider.Name, config.CredentialsFile())
	}
	if err == nil {
		err = config.SaveCredential(provider.Name, config.Credential{Key: key, Address: provider.Origin()})
	}
	switch {
	case err != nil:
		return "", err
	case key == "":
		return fmt.Sprintf("%s has no stored key now.", provider.Name), nil
	}
	return fmt.Sprintf("Saved the key of %s in %s.", provider.Name, config.CredentialsFile()), nil
}

// AskForKey asks, masked, until the answer is a key or is empty.
func (m *Models) AskForKey(ctx context.Context, provider registry.Provider, detail string) (string, error) {
	question := modes.Question{Title: "The key for " + provider.Name, Detail: detail, Masked: true}
	if origin := provider.Origin(); origin != "" {
		question.Title += " at " + origin
	}
	for {
		answer, err := m.opts.Host.Ask(ctx, question)
		key := strings.Trim(answer.Text, " \t\r\n\"'")
		fault := registry.CheckKey(key)
		if err != nil || fault == nil {
			return key, err
		}
		question.Detail = fmt.Sprintf("That is not a key: %v.", fault)
	}
}
