package app

import (
	"cmp"
	"context"
	"fmt"

	"workbench/app/config"
	"workbench/app/internal/guidance"
	"workbench/app/slash"
)

func (s *Session) roleCommand() Command {
	return Command{
		Name: "role", Group: "Guidance", Usage: "[NAME|none]", Help: "List the roles, or take one on for this session",
		Run: s.chooseRole,
		Complete: func(before []string) []string {
			return slash.Offer(append(config.Roles().Names(), guidance.NoRole)...)(before)
		},
	}
}

func (s *Session) chooseRole(_ context.Context, name string) (string, error) {
	list := ""
	if name == "" {
		list = cmp.Or(slash.Table(s.config.RoleRows("current")), config.NoRoles)
	} else if err := s.Set("role", name); err != nil {
		return "", err
	}
	role := s.config.Role()
	text := fmt.Sprintf("Role: %s\n%s", cmp.Or(role.Name, guidance.NoRole), list)
	if model, _ := s.config.Describe("model"); role.Fields["model"].Value+role.Fields["provider"].Value != "" {
		text += fmt.Sprintf("Model: %s (from %s)", s.Settings().Model, model.Source)
	}
	return text, nil
}
