package guide

import (
	"cmp"
	"context"
	"fmt"

	"workbench/app/config"
	"workbench/app/internal/guidance"
	"workbench/app/slash"
)

func (g *Guide) roleCommand() slash.Command {
	return slash.Command{
		Name: "role", Group: "Guidance", Usage: "[NAME|none]", Help: "List the roles, or take one on for this session",
		Run: g.chooseRole,
		Complete: func(before []string) []string {
			return slash.Offer(append(config.Roles().Names(), guidance.NoRole)...)(before)
		},
	}
}

func (g *Guide) chooseRole(_ context.Context, name string) (string, error) {
	list := ""
	if name == "" {
		list = cmp.Or(slash.Table(g.opts.Config.RoleRows("current")), config.NoRoles)
	} else if err := g.opts.Host.Set("role", name); err != nil {
		return "", err
	}
	role := g.opts.Config.Role()
	text := fmt.Sprintf("Role: %s\n%s", cmp.Or(role.Name, guidance.NoRole), list)
	model, _ := g.opts.Config.Describe("model")
	if role.Fields["model"].Value+role.Fields["provider"].Value != "" {
		text += fmt.Sprintf("Model: %s (from %s)", g.opts.Config.Get().Model, model.Source)
	}
	return text, nil
}
