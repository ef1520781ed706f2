package app

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"workbench/app/config"
	"workbench/app/slash"
)

// Set changes one setting for this session. The value is written as on the command line.
func (s *Session) Set(key, value string) error {
	defer s.Notify()
	defer s.followMCPSettings()
	return s.config.Set(key, value)
}

// Save is /set and then /config save: it checks a setting, and writes it to the user's file.
func (s *Session) Save(ctx context.Context, key, value string) error {
	if _, err := s.setSetting(ctx, key+"="+value); err != nil {
		return err
	}
	_, err := s.config.SaveChanges()
	return err
}

func (s *Session) reloadSettings() {
	s.config.Reload()
	s.faults.Clear()
	s.reportOnce(s.config.Problems()...)
	s.followMCPSettings()
	s.Notify()
}

func (s *Session) settingCommands() []Command {
	return []Command{
		{
			Name: "set", Group: "Other", Usage: "KEY [VALUE]", Help: "Change a setting for this session",
			Run: s.setSetting, Complete: s.completeSetting,
		},
		{
			Name: "settings", Group: "Other", Usage: "[PREFIX]", Help: "Show each setting's value, and where it came from",
			Run: func(_ context.Context, prefix string) (string, error) {
				entries, err := s.config.Find(prefix)
				return slash.Table(config.Rows(entries)), err
			},
			Complete: func(before []string) []string { return slash.Offer(config.Sections()...)(before) },
		},
		{
			Name: "config", Group: "Other", Usage: "[save|edit|reload]", Help: "Keep this session's settings in config.toml, or edit that file",
			Run: s.manageConfig, Complete: slash.Offer("save", "edit", "reload"),
		},
	}
}

func (s *Session) completeSetting(before []string) []string {
	var words []string
	switch len(before) {
	case 0:
		for _, entry := range s.config.List("") {
			words = append(words, entry.Key)
		}
	case 1:
		entry, _ := s.config.Describe(before[0]) // a wrong key has no choices
		words = entry.Choices
	}
	return words
}

// cutAssignment splits KEY VALUE, KEY=VALUE or KEY = VALUE. Without a value, it is not given.
func cutAssignment(argument string) (key, value string, given bool) {
	key, value = slash.CutWord(argument)
	if strings.Contains(key, "=") || strings.HasPrefix(value, "=") {
		key, value, given = strings.Cut(argument, "=")
		return strings.TrimSpace(key), strings.TrimSpace(value), given
	}
	return key, value, value != ""
}

func (s *Session) setSetting(ctx context.Context, argument string) (string, error) {
	key, value, given := cutAssignment(argument)
	if theme := s.command("theme"); given && key == "theme" && theme != nil && theme.Queue == "" { // only the screen's command knows the themes
		return theme.Run(ctx, strings.Trim(value, `"'`))
	}
	if strings.Trim(value, `"'`) != "" && strings.EqualFold(key, "model") { // a bare name must keep its provider when it is saved
		id, err := s.qualifyModel(strings.Trim(value, `"'`))
		if err != nil {
			return "", err
		}
		value = id
	}
	if given {
		if err := s.Set(key, value); err != nil {
			return "", err
		}
	}
	entry, err := s.config.Describe(key)
	switch {
	case err != nil:
		return "", err
	case given:
		return fmt.Sprintf("%s = %s for this session; /config save keeps it.", entry.Key, entry.Value), nil
	}
	return fmt.Sprintf("%s = %s (%s)\n%s", entry.Key, entry.Value, config.WithTilde(entry.Source), entry.Help), nil
}

func (s *Session) manageConfig(_ context.Context, verb string) (string, error) {
	path := config.WithTilde(s.config.Path())
	switch verb {
	case "", "show":
		changed := s.config.Changed()
		if len(changed) == 0 {
			return fmt.Sprintf("Your settings are in %s. Every one has its default.", path), nil
		}
		return fmt.Sprintf("Your settings are in %s. These are set:\n%s", path, slash.Table(config.Rows(changed))), nil
	case "save":
		keys, err := s.config.SaveChanges()
		if err != nil {
			return "", err
		}
		if len(keys) == 0 {
			return "Nothing was set in this session.", nil
		}
		return fmt.Sprintf("Saved %s in %s.", strings.Join(keys, ", "), path), nil
	case "edit":
		if err := config.EnsureFile(s.config.Path()); err != nil {
			return "", err
		}
		return s.editOwnFile(s.config.Path(), s.reloadSettings)
	case "reload":
		s.reloadSettings()
		s.mentionUntrusted()
		return fmt.Sprintf("Read %s again.", path), nil
	}
	return "", errors.New("usage: /config [save|edit|reload]")
}
