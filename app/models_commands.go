package app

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

// searchKey is the one key that is not a model provider's.
const searchKey = "exa"

func (s *Session) modelCommands() []Command {
	providers := func(before []string) []string { return slash.Offer(s.providers().Names()...)(before) }
	return []Command{
		{
			Name: "model", Group: "Model", Usage: "[MODEL]", Help: "Switch to PROVIDER/MODEL, or to a model of the current provider",
			Run: s.switchModel, Complete: s.completeModel,
		},
		{Name: "models", Group: "Model", Usage: "[PROVIDER]", Help: "Pick from a provider's models", Slow: true, Run: s.pickModel, Complete: providers},
		{Name: "provider", Group: "Model", Usage: "[NAME]", Help: "Switch to a provider's default model", Run: s.switchProvider, Complete: providers},
		{
			Name: "suggest-model", Group: "Model", Usage: "[MODEL]", Help: "Choose the model for suggestions and ctrl-G",
			Run: s.switchSuggestModel, Complete: s.completeModel,
		},
		{Name: "think", Group: "Model", Usage: "[l|m|h|x]", Help: "Set how hard the model thinks", Run: s.setThink, Complete: slash.Offer("l", "m", "h", "x")},
		{Name: "key", Group: "Model", Usage: "[PROVIDER]", Help: "Change a provider's key, typed masked", Run: s.changeKey, Complete: providers},
		{
			Name: "setup", Group: "Model", Help: "Choose a provider and a model, try them and save them", Slow: true,
			Run: func(ctx context.Context, _ string) (string, error) { return s.Setup(ctx) },
		},
	}
}

// usableModel is the full name of a model to which nothing stands in the way.
func (s *Session) usableModel(ctx context.Context, id string) (string, error) {
	if strings.ContainsAny(id, " \t\n") {
		return "", errors.New("a model's name is one word, such as openai/gpt-5")
	}
	model, err := s.model(ctx, id)
	return model.ID, err
}

func (s *Session) switchModel(ctx context.Context, id string) (string, error) {
	if id == "" {
		current, err := s.currentModel()
		if current == "" {
			return "No model is set up. /setup chooses one.", err
		}
		return "Model: " + s.describeModel(current), nil
	}
	id, err := s.usableModel(ctx, id)
	if err != nil {
		return "", err
	}
	if s.Settings().Model == "" {
		return s.saveModel(ctx, id, nil)
	}
	return "Model: " + s.describeModel(id), s.Set("model", id)
}

// saveModel makes a model the user's default, along with the settings that it needs.
func (s *Session) saveModel(ctx context.Context, id string, settings [][2]string) (string, error) {
	defer s.Notify()
	if err := s.config.SaveAll(append(settings, [2]string{"model", id})); err != nil {
		return "", err
	}
	if _, err := s.model(ctx, id); err != nil { // to learn its window
		return "", err
	}
	return fmt.Sprintf("Model: %s, saved in %s", s.describeModel(id), config.WithTilde(s.config.Path())), nil
}

func (s *Session) switchProvider(ctx context.Context, name string) (string, error) {
	sources := s.providers()
	if name == "" {
		current, _, _ := strings.Cut(s.ModelLabel(), "/")
		return fmt.Sprintf("Provider: %s\nThere are %s.", cmp.Or(current, "none"), strings.Join(sources.Names(), ", ")), nil
	}
	name, err := sources.Known(name)
	if err != nil {
		return "", err
	}
	id := name + "/"
	if builtin, _ := catalog.Builtin(name); builtin.Default == "" {
		for _, earlier := range s.config.Layered("model") {
			if strings.HasPrefix(earlier, name+"/") {
				id = earlier
			}
		}
	}
	return s.switchModel(ctx, id)
}

func (s *Session) switchSuggestModel(ctx context.Context, id string) (text string, err error) {
	if id != "" {
		if id, err = s.usableModel(ctx, id); err == nil {
			err = s.Set("suggest_model", id)
		}
		if err != nil {
			return "", err
		}
	}
	return "Suggest model: " + cmp.Or(s.Settings().SuggestModel, "the same as /model"), nil
}

func (s *Session) setThink(_ context.Context, level string) (string, error) {
	words := map[string]string{"l": "low", "m": "medium", "h": "high", "x": "extra high"}
	if level != "" {
		if err := s.Set("think", level); err != nil {
			return "", err
		}
	}
	settings := s.Settings()
	text := fmt.Sprintf("Think: %s (%s)", settings.Think, words[settings.Think])
	if settings.Model != "" && !s.knownFacts(settings.Model).Thinks {
		text += fmt.Sprintf(". It is not sent to %s, which is not known to take it.", s.ModelLabel())
	}
	return text, nil
}

// namedProvider is the provider of a name, or the current one.
func (s *Session) namedProvider(name string) (registry.Provider, error) {
	if name == "" {
		provider, _, err := s.locateModel(s.Settings().Model)
		return provider, err
	}
	name, err := s.providers().Known(name)
	return s.providers().Provider(name), err
}

func (s *Session) pickModel(ctx context.Context, name string) (string, error) {
	provider, err := s.namedProvider(name)
	if err != nil {
		return "", err
	}
	models, err := s.models.List(ctx, provider)
	if len(models) == 0 {
		return "", cmp.Or(err, fmt.Errorf("%s lists no models", provider.Name))
	}
	if !s.opts.Interactive {
		var rows [][]string
		for _, facts := range models {
			window, price := registry.Summary(facts)
			rows = append(rows, []string{provider.Name + "/" + facts.Name, window, price})
		}
		return slash.Table(rows), nil
	}
	chosen, err := s.askForModel(ctx, provider, models, strings.TrimPrefix(s.ModelLabel(), provider.Name+"/"))
	if err != nil {
		return "", err
	}
	return s.switchModel(ctx, provider.Name+"/"+chosen)
}

// askForModel opens a picker, with the preferred model first.
func (s *Session) askForModel(ctx context.Context, provider registry.Provider, models []llm.Facts, preferred string) (string, error) {
	if at := slices.IndexFunc(models, func(facts llm.Facts) bool { return facts.Name == preferred }); at > 0 {
		models = slices.Concat(models[at:at+1], models[:at], models[at+1:])
	}
	question := modes.Question{Title: "Models of " + provider.Name}
	for _, facts := range models {
		window, price := registry.Summary(facts)
		question.Items = append(question.Items, modes.Item{Label: facts.Name, Detail: strings.TrimRight(fmt.Sprintf("%11s  %s", window, price), " ")})
	}
	answer, err := s.Ask(ctx, question)
	return models[answer.Index].Name, err
}

func (s *Session) completeModel(before []string) (words []string) {
	if len(before) > 0 {
		return nil
	}
	for _, provider := range s.providers().Names() {
		words = append(words, provider+"/")
	}
	if provider, _, err := s.locateModel(s.Settings().Model); err == nil {
		for _, name := range s.models.Names(provider) {
			words = append(words, provider.Name+"/"+name)
		}
	}
	return words
}

// changeKey never repeats its argument, which may be a key typed in the wrong place.
func (s *Session) changeKey(ctx context.Context, name string) (string, error) {
	provider, err := s.namedProvider(name)
	switch {
	case name == searchKey && err != nil:
		provider = s.providers().Provider(name)
	case err != nil:
		return "", fmt.Errorf("name only the provider, and the key is asked for next, masked: %s or %s", strings.Join(s.providers().Names(), ", "), searchKey)
	case provider.Program != "" || provider.TokenFile != "":
		return "", fmt.Errorf("%s takes no key: it uses %s", provider.Name, provider.KeySource)
	}
	key, err := s.askForKey(ctx, provider, "Leave it empty to remove the stored key.")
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

func (s *Session) askForKey(ctx context.Context, provider registry.Provider, detail string) (string, error) {
	question := modes.Question{Title: "The key for " + provider.Name, Detail: detail, Masked: true}
	if origin := provider.Origin(); origin != "" {
		question.Title += " at " + origin
	}
	for {
		answer, err := s.Ask(ctx, question)
		key := strings.Trim(answer.Text, " \t\r\n\"'")
		fault := registry.CheckKey(key)
		if err != nil || fault == nil {
			return key, err
		}
		question.Detail = fmt.Sprintf("That is not a key: %v.", fault)
	}
}
