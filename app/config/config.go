package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/BurntSushi/toml"

	"workbench/app/internal/guidance"
	"workbench/kernel/sys/textfile"
)

// Options says where settings come from.
type Options struct {
	// Path replaces the user's config.toml.
	Path string
	// Dir is the working directory, whose project may have settings.
	Dir string
	// Flags are KEY=VALUE pairs from the command line.
	Flags []string
}

// File is the user's settings file.
func (o Options) File() string { return cmp.Or(o.Path, filepath.Join(Dir(), "config.toml")) }

// Config is the layered settings of a session. Any goroutine may use it.
type Config struct {
	path     string
	dir      string
	project  Project
	changing sync.Mutex
	state    atomic.Pointer[state]
}

// state never changes once it is stored.
type state struct {
	layers   [layerCount]layer
	settings *Settings
	role     guidance.Role
	claude   Claude
	problems []error
}

// Load reads every layer. A wrong flag or variable is an error. What is wrong in a file is left out
// and listed by Problems, so that the user can get in to mend it.
func Load(opts Options) (*Config, error) {
	if _, err := os.UserHomeDir(); err != nil {
		return nil, fmt.Errorf("there is no home folder for settings and sessions: %w", err)
	}
	path, err := filepath.Abs(opts.File())
	if err == nil && opts.Path != "" {
		_, err = os.Stat(path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the settings: %w", err)
	}
	c := &Config{path: path, project: FindProject(opts.Dir)}
	c.dir, _ = filepath.Abs(opts.Dir) // the session fails by itself without a working directory
	var first state
	first.layers[variableLayer], err = fromVariables()
	if err != nil {
		return nil, err
	}
	first.layers[flagLayer], err = fromFlags(opts.Flags)
	if err != nil {
		return nil, err
	}
	c.readFiles(&first)
	if err := first.resolve(); err != nil {
		if asked := slices.Concat(first.layers[variableLayer:]...); slices.ContainsFunc(asked, assignment.isRole) {
			return nil, err
		}
		first.problems = append(first.problems, err)
	}
	first.claude = c.readClaude(first.settings)
	c.state.Store(&first)
	return c, nil
}

func (a assignment) isRole() bool { return a.key[0] == "role" }

func (c *Config) readFiles(s *state) {
	s.layers[userLayer] = nil
	s.layers[projectLayer] = nil
	s.problems = nil
	add := func(to int, path, text string) {
		parse := parseFile
		if path != c.path && filepath.Ext(path) == ".json" {
			parse = parseServers
		}
		values, problems := parse(path, text)
		s.layers[to] = s.layers[to].then(values)
		s.problems = append(s.problems, problems...)
	}
	for _, path := range []string{serversFile(), c.path} {
		text, err := textfile.Read(path)
		add(userLayer, path, text)
		if err != nil && !textfile.Missing(err) {
			s.problems = append(s.problems, err)
			if path == c.path {
				s.layers[userLayer] = s.layers[userLayer].askingAlways(path)
			}
		}
	}
	for _, file := range c.project.trustedReview().Files {
		if slices.Contains(projectSettingFiles, file.Path) {
			add(projectLayer, filepath.Join(c.project.Root, file.Path), file.Text)
		}
	}
	own := s.layers[userLayer].then(s.layers[projectLayer])
	s.layers[userLayer] = own[:len(own)-len(s.layers[projectLayer])]
}

// resolve works out the settings from the layers. After an error they are those without a role.
func (s *state) resolve() error {
	var err error
	s.layers[roleLayer] = nil
	s.settings = merge(s.layers)
	s.role, s.layers[roleLayer], err = fromRole(s.settings.Role)
	if len(s.layers[roleLayer]) > 0 {
		s.settings = merge(s.layers)
	}
	return err
}

// change replaces the state with an edited copy, unless edit fails.
func (c *Config) change(edit func(*state) error) error {
	c.changing.Lock()
	defer c.changing.Unlock()
	next := *c.state.Load()
	if err := edit(&next); err != nil {
		return err
	}
	if err := next.resolve(); err != nil && !slices.ContainsFunc(next.problems, func(known error) bool { return known.Error() == err.Error() }) {
		next.problems = append(slices.Clip(next.problems), err)
	}
	next.claude = c.readClaude(next.settings)
	c.state.Store(&next)
	return nil
}

// Get returns the settings in force. They never change: Set makes new ones.
func (c *Config) Get() *Settings { return c.state.Load().settings }

// Role is the role in force. Its name is empty when there is none.
func (c *Config) Role() guidance.Role { return c.state.Load().role }

// Problems lists what was wrong in the files when they were last read.
func (c *Config) Problems() []error { return c.state.Load().problems }

// Path is the user's settings file.
func (c *Config) Path() string { return c.path }

// Project is the project of the directory that the session began in.
func (c *Config) Project() Project { return c.project }

// Reload reads the files again. What was set for this session stays.
func (c *Config) Reload() {
	_ = c.change(func(s *state) error { c.readFiles(s); return nil }) // faults go to Problems
}

// Set changes one setting for this session. The value is written as on the command line.
func (c *Config) Set(key, value string) error {
	return c.change(func(s *state) error {
		_, err := s.set(key, value)
		return err
	})
}

func (s *state) set(name, value string) (assignment, error) {
	a, err := parseAssignment(name, value, "this session")
	if err == nil && a.isRole() {
		_, _, err = fromRole(a.value.String())
	}
	s.layers[sessionLayer] = append(s.layers[sessionLayer].without(a.key), a)
	return a, err
}

// Save is Set, and also writes the setting to the user's file, leaving its comments alone.
func (c *Config) Save(key, value string) error { return c.SaveAll([][2]string{{key, value}}) }

// SaveAll is Save for several pairs of key and value: all of them, or none.
func (c *Config) SaveAll(pairs [][2]string) error {
	return c.change(func(s *state) error {
		var values layer
		for _, pair := range pairs {
			a, err := s.set(pair[0], pair[1])
			if err != nil {
				return err
			}
			values = append(values, a)
		}
		return c.write(s, values)
	})
}

// SaveChanges writes what was set in this session to the user's file, and returns the keys.
func (c *Config) SaveChanges() (keys []string, err error) {
	err = c.change(func(s *state) error {
		for _, a := range s.layers[sessionLayer] {
			keys = append(keys, a.key.String())
		}
		if len(keys) == 0 {
			return nil
		}
		return c.write(s, s.layers[sessionLayer])
	})
	return keys, err
}

func (c *Config) write(s *state, values layer) error {
	err := c.editFile(s, func(text string) string {
		for _, a := range values {
			text = setInText(text, a.key, Literal(a.value.Interface()))
		}
		return text
	})
	if err != nil {
		return err
	}
	for _, a := range values {
		// The session's value must stay on top of any layer that beats the file.
		if !slices.Concat(s.layers[projectLayer:sessionLayer]...).sets(a.key) {
			s.layers[sessionLayer] = s.layers[sessionLayer].without(a.key)
		}
	}
	return nil
}

// Remove takes a setting or a section out of this session and the user's file.
func (c *Config) Remove(name string) error {
	_, k, _ := locate(parseKey(name))
	return c.change(func(s *state) error {
		s.layers[sessionLayer] = s.layers[sessionLayer].without(k)
		if text, _ := textfile.Read(c.path); removeFromText(text, k) == text { // no file need be made for this
			c.readFiles(s)
			return nil
		}
		return c.editFile(s, func(text string) string { return removeFromText(text, k) })
	})
}

func (c *Config) editFile(s *state, edit func(string) string) error {
	err := textfile.Update(c.path, func(text string) (string, error) {
		if _, err := toml.Decode(text, new(any)); err != nil {
			_, problems := parseFile(c.path, text)
			return "", fmt.Errorf("nothing was saved, because %s must be mended first: %w", c.path, cmp.Or(errors.Join(problems...), err))
		}
		text = edit(text)
		if _, err := toml.Decode(text, new(any)); err != nil {
			return "", fmt.Errorf("%s must be changed by hand: %w", c.path, err)
		}
		return text, nil
	})
	if err == nil {
		c.readFiles(s)
	}
	return err
}
