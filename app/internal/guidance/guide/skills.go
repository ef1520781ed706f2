package guide

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"workbench/app/config"
	"workbench/app/internal/guidance"
	"workbench/app/slash"
	"workbench/modes"
	"workbench/modes/prompt/tools"
	"workbench/transcript"
)

// skillMark is the key in Meta.Extra that names the skill which a block holds.
const skillMark = "skill"

type skillSet struct {
	all, forModel []guidance.Skill
	// waiting are the project's skills that would replace the user's own, once it is trusted.
	waiting  []guidance.Skill
	problems []error
}

func (g *Guide) skills() *skillSet {
	if found := g.foundSkills.Load(); found != nil {
		return found
	}
	home, _ := os.UserHomeDir() // the settings refuse to load without one
	project := g.opts.Config.Project()
	var found skillSet
	folders := guidance.SkillFolders(home, config.Dir(), project.Repository, project.Root)
	found.all, found.waiting, found.problems = guidance.FindSkills(folders, sync.OnceValue(project.Trusted))
	found.forModel = slices.DeleteFunc(slices.Clone(found.all), func(skill guidance.Skill) bool { return skill.UserOnly })
	g.foundSkills.Store(&found)
	return &found
}

func skillNames(skills []guidance.Skill) []string {
	names := make([]string, len(skills))
	for i, skill := range skills {
		names[i] = skill.Name
	}
	return names
}

func findSkill(skills []guidance.Skill, name string) (guidance.Skill, error) {
	names := skillNames(skills)
	if at := slices.Index(names, strings.ToLower(name)); at >= 0 {
		return skills[at], nil
	}
	return guidance.Skill{}, fmt.Errorf("there is no skill named %q; /skills lists them", name)
}

// withOrigin is a skill's name, and where it came from.
func withOrigin(skill guidance.Skill) string {
	return fmt.Sprintf("%s (%s)", skill.Name, config.WithTilde(skill.Path))
}

// ReloadSkills has the skills found again when they are next needed.
func (g *Guide) ReloadSkills() { g.foundSkills.Store(nil) }

// WaitingSkills names the project's skills that would replace the user's own, once it is trusted.
func (g *Guide) WaitingSkills() []string { return skillNames(g.skills().waiting) }

// LoadedSkillFolders are the folders of the user's own skills that this transcript has loaded, with
// symlinks resolved. A project's are left out, since a link could lead anywhere.
func (g *Guide) LoadedSkillFolders() (folders []string) {
	loaded := map[string]bool{}
	for _, b := range g.opts.Host.Log().Snapshot().Blocks {
		loaded[b.Meta.Extra[skillMark]] = true
	}
	for _, skill := range g.skills().all {
		if loaded[skill.Name] && skill.Own() && skill.Folder() != "" {
			folders = append(folders, tools.Resolve("/", skill.Folder()))
		}
	}
	return folders
}

// skillBlock holds a skill's text for the model.
func skillBlock(skill guidance.Skill, kind transcript.Kind) (transcript.Block, error) {
	text, err := skill.Load()
	return transcript.Block{Kind: kind, Text: text, Meta: transcript.Meta{
		Name: "skill " + withOrigin(skill), Title: "Loaded the skill " + withOrigin(skill),
		Language: "markdown", Extra: map[string]string{skillMark: skill.Name},
	}}, err
}

// activeSkills are those whose text the model gets in the next request.
func (g *Guide) activeSkills() map[string]bool {
	blocks := g.opts.Host.Log().Snapshot().Blocks
	covered, active := map[transcript.ID]bool{}, map[string]bool{}
	for _, b := range blocks {
		for _, id := range b.Meta.Covers {
			covered[id] = covered[id] || !b.Withheld
		}
	}
	for _, b := range blocks {
		if name := b.Meta.Extra[skillMark]; name != "" && !b.Withheld && !covered[b.Root] {
			active[name] = true
		}
	}
	return active
}

// CheckSkills reports the skills that cannot be read.
func (g *Guide) CheckSkills() { g.opts.Faults.Report(g.skills().problems...) }

// Tools has the tool that loads a skill, if the model may load any.
func (g *Guide) Tools() []tools.Tool {
	if len(g.skills().forModel) == 0 {
		return nil
	}
	return []tools.Tool{g.skillTool()}
}

func (g *Guide) skillTool() tools.Tool {
	type arguments struct {
		Name string `json:"name"`
	}
	return tools.Define("activate_skill", tools.Read, "Load a skill's instructions.", func(_ context.Context, args arguments) (*tools.Action, error) {
		skill, err := findSkill(g.skills().forModel, args.Name)
		if err != nil {
			return nil, err
		}
		return &tools.Action{Title: withOrigin(skill), Run: func(_ context.Context, grant tools.Grant) error {
			block, err := skillBlock(skill, transcript.Result)
			if err == nil {
				grant.Out.Add(block)
			}
			return err
		}}, nil
	})
}

// SkillCommands has a command for each skill. Once the skills are loaded it is cheap.
func (g *Guide) SkillCommands() []slash.Command {
	var table []slash.Command
	for _, skill := range g.skills().all {
		table = append(table, slash.Command{
			Name: skill.Name, Group: "Skills", Usage: "[PROMPT]", Help: transcript.Brief(skill.Description), Queue: modes.Prompt,
			Run: func(ctx context.Context, prompt string) (string, error) {
				if prompt == "" {
					return g.loadSkill(skill)
				}
				block, err := skillBlock(skill, transcript.Attachment)
				if err != nil {
					return "", err
				}
				return "", g.opts.PromptWith(ctx, block)
			},
		})
	}
	return table
}

func (g *Guide) loadSkill(skill guidance.Skill) (string, error) {
	if g.activeSkills()[skill.Name] {
		return fmt.Sprintf("The skill %s is active already.", skill.Name), nil
	}
	block, err := skillBlock(skill, transcript.Event)
	if err == nil {
		g.opts.Host.Log().Add(block)
	}
	return "", err
}

func (g *Guide) skillsCommand() slash.Command {
	return slash.Command{
		Name: "skills", Group: "Guidance", Usage: "[show|load NAME | active | reload]", Help: "List the skills, and which are active",
		Run: g.manageSkills,
		Complete: func(before []string) []string {
			if len(before) == 1 && (before[0] == "show" || before[0] == "load") {
				return skillNames(g.skills().all)
			}
			return slash.Offer("show", "load", "active", "reload")(before)
		},
	}
}

func (g *Guide) manageSkills(_ context.Context, argument string) (string, error) {
	verb, name := slash.CutWord(argument)
	switch verb {
	case "reload":
		g.ReloadSkills()
		fallthrough
	case "", "list", "active":
		return g.listSkills(verb == "active")
	case "show", "load":
	default:
		name = verb
	}
	g.CheckSkills()
	skill, err := findSkill(g.skills().all, name)
	if err != nil {
		return "", err
	}
	if verb == "load" {
		return g.loadSkill(skill)
	}
	text, err := skill.Load()
	return fmt.Sprintf("%s\n%s\n\n%s", skill.Path, skill.Description, text), err
}

func (g *Guide) listSkills(onlyActive bool) (string, error) {
	found, active := g.skills(), g.activeSkills()
	var rows [][]string
	for _, skill := range found.all {
		if active[skill.Name] {
			rows = append(rows, []string{skill.Name + " (active)", transcript.Brief(skill.Description)})
		} else if !onlyActive {
			rows = append(rows, []string{skill.Name, transcript.Brief(skill.Description)})
		}
	}
	for _, skill := range found.waiting {
		if !onlyActive {
			rows = append(rows, []string{skill.Name + " (off)", "This project's, which replaces yours only after /trust"})
		}
	}
	g.opts.Faults.Forget(found.problems...)
	g.CheckSkills()
	switch {
	case len(rows) > 0:
		return slash.Table(rows), nil
	case onlyActive:
		return "No skill is active.", nil
	}
	return "There are no skills. Put one in .workbench/skills/NAME/SKILL.md, then /skills reload.", nil
}
