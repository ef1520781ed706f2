package guide

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"workbench/app/config"
	"workbench/app/internal/guidance"
)

// library is the skills and agents as they were found.
type library struct {
	claudeHome    string
	all, forModel []guidance.Skill
	agents        []guidance.Agent
	// waiting and waitingAgents are the project's that would replace the user's own, once it is trusted.
	waiting       []guidance.Skill
	waitingAgents []guidance.Agent
	problems      []error
}

func (g *Guide) library() *library {
	claude := g.opts.Config.Claude()
	if found := g.found.Load(); found != nil && found.claudeHome == claude.Home {
		return found
	}
	home, _ := os.UserHomeDir() // the settings refuse to load without one
	project := g.opts.Config.Project()
	places := guidance.Places{
		Home: home, Config: config.Dir(), Repository: project.Repository, Project: project.Root,
		ClaudeHome: claude.Home, ClaudeFolders: claude.Folders,
	}
	trusted := sync.OnceValue(project.Trusted)
	found := library{claudeHome: claude.Home}
	var skillProblems, agentProblems []error
	found.all, found.waiting, skillProblems = guidance.FindSkills(places.SkillFolders(), trusted)
	found.agents, found.waitingAgents, agentProblems = guidance.FindAgents(places.AgentFolders(), trusted)
	found.problems = append(skillProblems, agentProblems...)
	found.forModel = slices.DeleteFunc(slices.Clone(found.all), func(skill guidance.Skill) bool { return skill.UserOnly })
	g.found.Store(&found)
	return &found
}

// ReloadSkills has the skills and agents found again when they are next needed.
func (g *Guide) ReloadSkills() { g.found.Store(nil) }

// CheckSkills reports the skills and agents that cannot be read.
func (g *Guide) CheckSkills() { g.opts.Faults.Report(g.library().problems...) }

// WaitingSkills names the project's skills and agents that would replace the user's own, once it is trusted.
func (g *Guide) WaitingSkills() []string {
	names := skillNames(g.library().waiting)
	for _, agent := range g.library().waitingAgents {
		names = append(names, "the agent "+agent.Name)
	}
	return names
}

// Unhonoured lists what has no effect here in the instructions, skills and agents.
func (g *Guide) Unhonoured() []string {
	found, instructions := g.library(), g.instructions()
	notes := instructions.Unread
	for _, problem := range slices.Concat(instructions.Problems, found.problems) {
		notes = append(notes, problem.Error())
	}
	affected := map[string][]string{}
	note := func(name, format string, args ...any) {
		what := fmt.Sprintf(format, args...)
		affected[what] = append(affected[what], name)
	}
	for _, skill := range found.all {
		for _, key := range skill.Ignored {
			note(skill.Name, "%s has no effect in these skills", key)
		}
	}
	for _, agent := range found.agents {
		for _, key := range agent.Ignored {
			note(agent.Name, "%s has no effect in these agents", key)
		}
		if _, err := g.opts.AgentModel(agent.Model, agent.Own); err != nil {
			note(agent.Name, "%v, so your model runs these agents", err)
		}
	}
	for _, what := range slices.Sorted(maps.Keys(affected)) {
		notes = append(notes, what+": "+strings.Join(affected[what], ", "))
	}
	return notes
}
