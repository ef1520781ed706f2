package guide

import (
	"fmt"
	"slices"
	"strings"

	"workbench/app/internal/gate/rule"
	"workbench/app/internal/guidance"
	"workbench/modes/prompt"
	"workbench/modes/prompt/tools"
)

// Agents are the sub-agents that the model can name.
func (g *Guide) Agents() []prompt.Agent {
	var agents []prompt.Agent
	for _, agent := range g.library().agents {
		agents = append(agents, prompt.Agent{Name: agent.Name, Description: agent.Description, Brief: func() prompt.Brief { return g.brief(agent) }})
	}
	return agents
}

func (g *Guide) brief(agent guidance.Agent) prompt.Brief {
	model, _ := g.opts.AgentModel(agent.Model, agent.Own) // it gets the session's, and Unhonoured says why
	parts := []string{agent.Prompt}
	for _, name := range agent.Skills {
		text, err := g.preload(name)
		if err != nil {
			g.opts.Faults.Report(fmt.Errorf("%s: %w", agent.Path, err))
		}
		parts = append(parts, text)
	}
	return prompt.Brief{Instructions: strings.Join(parts, "\n\n"), Model: model, Gets: func(tool tools.Tool) bool {
		listed := agent.Tools == nil || tool.Name == "read_block" || namesTool(agent.Tools, tool)
		return listed && !namesTool(agent.Without, tool)
	}}
}

func (g *Guide) preload(name string) (string, error) {
	skill, err := findSkill(g.library().forModel, name)
	if err != nil {
		return "", err
	}
	text, _, err := skill.Load(g.use(""))
	return text, err
}

// namesTool takes both Claude Code's names and workbench's. What stands in brackets is for the gate to judge.
func namesTool(names []string, tool tools.Tool) bool {
	if tool.Name == "shell_job" {
		tool.Name = "shell"
	}
	return slices.ContainsFunc(names, func(written string) bool {
		name, _, _ := strings.Cut(written, "(")
		r, err := rule.Parse(name)
		isAlias := slices.ContainsFunc(rule.Aliases(tool.Name), func(alias string) bool { return strings.EqualFold(alias, name) })
		return name == "*" || isAlias || err == nil && r.NamesTool(tool)
	})
}
