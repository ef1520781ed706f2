package hooks

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"workbench/app/config"
	"workbench/kernel/sys/textfile"
)

// loadClaude reads the hooks in Claude Code's settings: the user's, and those that the project was trusted with.
// A project's disableAllHooks does not reach the user's.
func (s *Set) loadClaude() (loaded []Hook) {
	claude := s.opts.Claude()
	trusted := s.opts.Project.TrustedClaudeHooks()
	anyOff := slices.ContainsFunc(claude.Settings, func(file config.ClaudeSettings) bool { return file.HooksOff })
	for _, file := range claude.Settings {
		text, off := trusted[file.Path], anyOff
		own := filepath.Dir(file.Path) == claude.Home
		if own {
			text, off = file.Hooks, file.HooksOff
		}
		if text == "" || off {
			continue
		}
		found, _ := parse(file.Path, text, s.opts.Added) // Unhonoured lists the faults, and a broken guard makes its calls ask
		for _, hook := range found {
			hook.needsTrust = !own
			loaded = append(loaded, hook)
		}
	}
	return loaded
}

// Unhonoured lists what does not work here of the hooks in Claude Code's settings, trusted or not.
func (s *Set) Unhonoured() (notes []string) {
	claude := s.opts.Claude()
	for _, file := range claude.Settings {
		note := func(text string) { notes = append(notes, config.WithTilde(file.Path)+": "+text) }
		folder := filepath.Dir(file.Path)
		if file.Hooks == "" {
			continue
		}
		if folder != claude.Home && filepath.Dir(folder) != s.opts.Project.Root {
			note("its hooks do not run, since the project is " + config.WithTilde(s.opts.Project.Root))
			continue
		}
		found, faults := parse(file.Path, file.Hooks, s.opts.Added)
		for _, fault := range faults {
			if problem, ok := errors.AsType[textfile.Problem](fault); ok {
				note(problem.Err.Error()) // its line is that of the hooks alone
			}
		}
		var idle []string
		for _, hook := range found {
			if !hook.Fires() && !slices.Contains(idle, string(hook.Event)) {
				idle = append(idle, string(hook.Event))
			}
		}
		if idle != nil {
			note(fmt.Sprintf("the hooks of %s never fire here", strings.Join(idle, ", ")))
		}
	}
	return notes
}

// claudeHooksWait reports whether the project has hooks in .claude that need trust.
func (s *Set) claudeHooksWait() bool {
	return slices.ContainsFunc(s.opts.Claude().Settings, func(file config.ClaudeSettings) bool {
		return file.Hooks != "" && filepath.Dir(file.Path) == filepath.Join(s.opts.Project.Root, ".claude") && config.HasProjectClaude(s.opts.Project.Root)
	})
}
