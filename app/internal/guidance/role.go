package guidance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"workbench/kernel/sys/textfile"
)

// NoRole is the name that chooses no role.
const NoRole = "none"

// Role is a standing brief for the model, which may come with a model of its own.
type Role struct {
	Name, Path, Text string
	// Fields is its front matter, by lower-case key.
	Fields map[string]Field
}

// Roles is a folder with one markdown file for each role.
type Roles string

// Names lists the roles.
func (r Roles) Names() []string {
	entries, _ := os.ReadDir(string(r)) // no folder, no roles
	var names []string
	for _, entry := range entries {
		if name, ok := markdownName(entry.Name()); ok {
			names = append(names, name)
		}
	}
	return names
}

// path is the file of a role, and whether it exists. Letter case does not matter.
func (r Roles) path(name string) (path string, exists bool) {
	entries, _ := os.ReadDir(string(r))
	for _, entry := range entries {
		if found, ok := markdownName(entry.Name()); ok && (found == name || !exists && strings.EqualFold(found, name)) {
			path, exists = entry.Name(), true
		}
	}
	if !exists {
		path = name + ".md"
	}
	return filepath.Join(string(r), path), exists
}

// Find is the file of a role that exists.
func (r Roles) Find(name string) (string, error) {
	path, exists := r.path(name)
	if !exists {
		hint := "`workbench role create NAME` makes one"
		if names := r.Names(); len(names) > 0 {
			hint = "the roles are " + strings.Join(names, ", ")
		}
		return "", fmt.Errorf("there is no role named %q; %s", name, hint)
	}
	return path, nil
}

// Load reads a role.
func (r Roles) Load(name string) (Role, error) {
	path, err := r.Find(name)
	if err != nil {
		return Role{}, err
	}
	doc, err := readDocument(path)
	name, _ = markdownName(filepath.Base(path))
	return Role{Name: name, Path: path, Text: doc.body, Fields: doc.fields}, err
}

// markdownName is a visible markdown file's name without its ending.
func markdownName(file string) (string, bool) {
	ending := filepath.Ext(file)
	return strings.TrimSuffix(file, ending), strings.EqualFold(ending, ".md") && file[0] != '.'
}

const roleTemplate = `---
# Each of these is optional.
# provider: anthropic
# model: MODEL
# temperature: 0.2
---
`

// Create makes a role with a text, which may be empty, and returns its file.
func (r Roles) Create(name, text string) (string, error) {
	if name == "" || strings.ContainsAny(name, "/ \t\n") || name[0] == '.' || strings.EqualFold(name, NoRole) {
		return "", fmt.Errorf("%q cannot name a role: use one word, other than %s", name, NoRole)
	}
	path, exists := r.path(name)
	if exists {
		return "", fmt.Errorf("the role %s exists already, in %s", name, path)
	}
	return path, textfile.Update(path, func(string) (string, error) { return roleTemplate + text + "\n", nil })
}
