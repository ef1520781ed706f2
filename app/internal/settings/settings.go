// Package settings has the commands that show, change and save the settings of a running session.
package settings

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"workbench/app/config"
	"workbench/app/slash"
)

// Options is what Settings needs.
type Options struct {
	Config *config.Config
	Faults *slash.Faults
	// Changed is called after any change.
	Changed func()
	// MentionUntrusted tells the user of project settings that are off.
	MentionUntrusted func()
	// QualifyModel turns a bare model name into PROVIDER/MODEL.
	QualifyModel func(id string) (string, error)
	// Command finds a slash command, or returns nil.
	Command func(name string) *slash.Command
	// EditFile opens a file in the user's editor, and calls edited afterwards.
	EditFile func(path string, edited func()) (string, error)
}

// Settings changes the settings of one session, and tells those who follow them.
type Settings struct{ opts Options }

// New changes nothing.
func New(opts Options) *Settings { return &Settings{opts} }

// Set changes one setting for this session. The value is written as on the command line.
func (s *Settings) Set(key, value string) error {
	defer s.opts.Changed()
	return s.opts.Config.Set(key, value)
}

// Save is /set and then /config save: it checks a setting, and writes it to the user's file.
func (s *Settings) Save(ctx context.Context, key, value string) error {
	if _, err := s.Assign(ctx, key+"="+value); err != nil {
		return err
	}
	_, err := s.opts.Config.SaveChanges()
	return err
}

// Reload reads the files again. What was set for this session stays.
func (s *Settings) Reload() {
	s.opts.Config.Reload()
	s.opts.Faults.Clear()
	s.opts.Faults.Report(s.opts.Config.Problems()...)
	s.opts.Changed()
}

// Commands are /set, /settings and /config.
func (s *Settings) Commands() []slash.Command {
	return []slash.Command{
		{
			Name: "set", Group: "Other", Usage: "KEY [VALUE]", Help: "Change a setting for this session",
			Run: s.Assign, Complete: s.completeSetting,
		},
		{
			Name: "settings", Group: "Other", Usage: "[PREFIX]", Help: "Show each setting's value, and where it came from",
			Run: func(_ context.Context, prefix string) (string, error) {
				entries, err := s.opts.Config.Find(prefix)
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

func (s *Settings) completeSetting(before []string) []string {
	var words []string
	switch len(before) {
	case 0:
		for _, entry := range s.opts.Config.List("") {
			words = append(words, entry.Key)
		}
	case 1:
		entry, _ := s.opts.Config.Describe(before[0]) // a wrong key has no choices
		words = entry.Choices
	}
	return words
}

// CutAssignment splits KEY VALUE, KEY=VALUE or KEY = VALUE. Without a value, it is not given.
func CutAssignment(argument string) (key, value string, given bool) {
	key, value = slash.CutWord(argument)
	if strings.Contains(key, "=") || strings.HasPrefix(value, "=") {
		key, value, given = strings.Cut(argument, "=")
		return strings.TrimSpace(key), strings.TrimSpace(value), given
	}
	return key, value, value != ""
}

// Assign is /set: it changes the setting in KEY VALUE, or describes the one in KEY.
func (s *Settings) Assign(ctx context.Context, argument string) (string, error) {
	key, value, given := CutAssignment(argument)
	if theme := s.opts.Command("theme"); given && key == "theme" && theme != nil && theme.Queue == "" { // only the screen's command knows the themes
		return theme.Run(ctx, strings.Trim(value, `"'`))
	}
	if strings.Trim(value, `"'`) != "" && strings.EqualFold(key, "model") { // a bare name must keep its provider when it is saved
		id, err := s.opts.QualifyModel(strings.Trim(value, `"'`))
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
	entry, err := s.opts.Config.Describe(key)
	switch {
	case err != nil:
		return "", err
	case given:
		return fmt.Sprintf("%s = %s for this session; /config save keeps it.", entry.Key, entry.Value), nil
	}
	return fmt.Sprintf("%s = %s (%s)\n%s", entry.Key, entry.Value, config.WithTilde(entry.Source), entry.Help), nil
}

func (s *Settings) manageConfig(_ context.Context, verb string) (string, error) {
	path := config.WithTilde(s.opts.Config.Path())
	switch verb {
	case "", "show":
		changed := s.opts.Config.Changed()
		if len(changed) == 0 {
			return fmt.Sprintf("Your settings are in %s. Every one has its default.", path), nil
		}
		return fmt.Sprintf("Your settings are in %s. These are set:\n%s", path, slash.Table(config.Rows(changed))), nil
	case "save":
		keys, err := s.opts.Config.SaveChanges()
		if err != nil {
			return "", err
		}
		if len(keys) == 0 {
			return "Nothing was set in this session.", nil
		}
		return fmt.Sprintf("Saved %s in %s.", strings.Join(keys, ", "), path), nil
	case "edit":
		if err := config.EnsureFile(s.opts.Config.Path()); err != nil {
			return "", err
		}
		return s.opts.EditFile(s.opts.Config.Path(), s.Reload)
	case "reload":
		s.Reload()
		s.opts.MentionUntrusted()
		return fmt.Sprintf("Read %s again.", path), nil
	}
	return "", errors.New("usage: /config [save|edit|reload]")
}
