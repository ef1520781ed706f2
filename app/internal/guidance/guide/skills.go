package guide

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"workbench/app/config"
	"workbench/app/internal/guidance"
	"workbench/app/slash"
	"workbench/modes"
	"workbench/modes/prompt/tools"
	"workbench/transcript"
)

// skillMark is the key in Meta.Extra that names the skill which a block holds.
const skillMark = "skill"

// longestHint keeps a hint that is a whole sentence out of the table of commands.
const longestHint = 40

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

// LoadedSkillFolders are the folders of the user's own skills that this transcript has loaded, with
// symlinks resolved. A project's are left out, since a link could lead anywhere.
func (g *Guide) LoadedSkillFolders() (folders []string) {
	loaded := map[string]bool{}
	for _, b := range g.opts.Host.Log().Snapshot().Blocks {
		loaded[b.Meta.Extra[skillMark]] = true
	}
	for _, skill := range g.library().all {
		if loaded[skill.Name] && skill.Own() && skill.Folder() != "" {
			folders = append(folders, tools.Resolve("/", skill.Folder()))
		}
	}
	return folders
}

func (g *Guide) use(arguments string) guidance.Use {
	return guidance.Use{Arguments: arguments, Project: g.opts.Config.Project().Root, SessionID: g.opts.Host.ID()}
}

// skillBlock holds a skill's text for the model.
func skillBlock(skill guidance.Skill, kind transcript.Kind, text string) transcript.Block {
	return transcript.Block{Kind: kind, Text: text, Meta: transcript.Meta{
		Name: "skill " + withOrigin(skill), Title: "Loaded the skill " + withOrigin(skill),
		Language: "markdown", Extra: map[string]string{skillMark: skill.Name},
	}}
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

// Tools has the tool that loads a skill, if the model may load any.
func (g *Guide) Tools() []tools.Tool {
	if len(g.library().forModel) == 0 {
		return nil
	}
	return []tools.Tool{g.skillTool()}
}

func (g *Guide) skillTool() tools.Tool {
	type arguments struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments,omitempty"`
	}
	return tools.Define("activate_skill", tools.Read, "Load a skill's instructions.", func(_ context.Context, args arguments) (*tools.Action, error) {
		skill, err := findSkill(g.library().forModel, args.Name)
		if err != nil {
			return nil, err
		}
		return &tools.Action{Title: withOrigin(skill), Run: func(_ context.Context, grant tools.Grant) error {
			text, _, err := skill.Load(g.use(args.Arguments))
			if err == nil {
				grant.Out.Add(skillBlock(skill, transcript.Result, text))
			}
			return err
		}}, nil
	})
}

// SkillCommands has a command for each skill. One whose name is taken gets "skill:" before it.
// Once the skills are loaded it is cheap.
func (g *Guide) SkillCommands(taken []slash.Command) []slash.Command {
	var table []slash.Command
	for _, skill := range g.library().all {
		if skill.ModelOnly {
			continue
		}
		command := slash.Command{
			Name: skill.Name, Group: "Skills", Usage: "[PROMPT]", Help: transcript.Brief(skill.Description), Queue: modes.Prompt,
			Run: func(ctx context.Context, arguments string) (string, error) { return g.runSkill(ctx, skill, arguments) },
		}
		if slices.ContainsFunc(taken, func(c slash.Command) bool { return c.Name == skill.Name || slices.Contains(c.Aliases, skill.Name) }) {
			command.Name = "skill:" + skill.Name
		}
		if hint := skill.ArgumentHint; strings.HasPrefix(hint, "[") {
			command.Usage = hint
		} else if hint != "" && len(hint) <= longestHint {
			command.Usage = "[" + hint + "]"
		}
		table = append(table, command)
	}
	return table
}

// runSkill prompts with a skill. Words that are its arguments would make no request by themselves.
func (g *Guide) runSkill(ctx context.Context, skill guidance.Skill, arguments string) (string, error) {
	if arguments == "" && !skill.IsCommand() {
		return g.loadSkill(skill)
	}
	text, takesArguments, err := skill.Load(g.use(arguments))
	if err != nil {
		return "", err
	}
	lead := ""
	if arguments == "" {
		lead = fmt.Sprintf("Follow the skill %s.", skill.Name)
	} else if takesArguments || skill.IsCommand() {
		lead = fmt.Sprintf("Follow the skill %s: ", skill.Name)
	}
	return "", g.opts.PromptWith(ctx, lead, skillBlock(skill, transcript.Attachment, text))
}

func (g *Guide) loadSkill(skill guidance.Skill) (string, error) {
	if g.activeSkills()[skill.Name] {
		return fmt.Sprintf("The skill %s is active already.", skill.Name), nil
	}
	text, _, err := skill.Load(g.use(""))
	if err == nil {
		g.opts.Host.Log().Add(skillBlock(skill, transcript.Event, text))
	}
	return "", err
}

func (g *Guide) skillsCommand() slash.Command {
	return slash.Command{
		Name: "skills", Group: "Guidance", Usage: "[show|load NAME | active | reload]", Help: "List the skills, and which are active",
		Run: g.manageSkills,
		Complete: func(before []string) []string {
			if len(before) == 1 && (before[0] == "show" || before[0] == "load") {
				return skillNames(g.library().all)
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
	skill, err := findSkill(g.library().all, name)
	if err != nil {
		return "", err
	}
	if verb == "load" {
		return g.loadSkill(skill)
	}
	text, _, err := skill.Load(g.use("$ARGUMENTS"))
	return fmt.Sprintf("%s\n%s\n\n%s", skill.Path, skill.Description, text), err
}

func (g *Guide) listSkills(onlyActive bool) (string, error) {
	found, active := g.library(), g.activeSkills()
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
	for _, agent := range found.agents {
		if !onlyActive {
			rows = append(rows, []string{agent.Name + " (agent)", transcript.Brief(agent.Description)})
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
