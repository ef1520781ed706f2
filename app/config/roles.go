package config

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"workbench/app/internal/guidance"
	"workbench/transcript"
)

// NoRoles stands for an empty table of roles.
const NoRoles = "There are no roles. `workbench role create NAME` makes one.\n"

// Roles is the folder of the user's roles.
func Roles() guidance.Roles { return guidance.Roles(filepath.Join(Dir(), "roles")) }

// RoleRows lists each role's name and what it is about. The one in force has the mark.
func (c *Config) RoleRows(mark string) (rows [][]string) {
	for _, name := range Roles().Names() {
		role, err := Roles().Load(name)
		about := transcript.Brief(cmp.Or(role.Fields["description"].Value, role.Text))
		if err != nil {
			about = err.Error()
		}
		if name == c.Role().Name {
			name += " (" + mark + ")"
		}
		rows = append(rows, []string{name, about})
	}
	return rows
}

// SetDefaultRole saves the role that sessions start with, which may be guidance.NoRole.
func (c *Config) SetDefaultRole(name string) error {
	if name == guidance.NoRole {
		return c.Remove("role")
	}
	return c.Save("role", name)
}

// RemoveRole deletes a role, and stops it from being the default.
func (c *Config) RemoveRole(name string) error {
	path, err := Roles().Find(name)
	if err != nil {
		return err
	}
	if values := c.Layered("role"); len(values) > 0 && strings.EqualFold(values[0], name) {
		if err := c.Remove("role"); err != nil {
			return err
		}
	}
	return os.Remove(path)
}
