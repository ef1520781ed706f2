package guidance

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"workbench/kernel/sys/textfile"
)

// The limits of the SKILL.md format, in characters.
const (
	maxName        = 64
	maxDescription = 1024
)

// Skill is instructions for one kind of task, which the model gets only when it needs them.
type Skill struct {
	Name, Description, Path string
	// ArgumentHint shows the user what to type after the name.
	ArgumentHint string
	// UserOnly keeps the skill from the model until the user loads it. ModelOnly gives it no command.
	UserOnly, ModelOnly bool
	// Ignored are the keys of its front matter that have no effect here.
	Ignored []string
	folder  Folder
}

// FindSkills lists the skills by name. Of two with one name, the later folder's wins, but a project's
// replaces the user's own only if trusted says so. Otherwise it is among waiting.
func FindSkills(folders []Folder, trusted func() bool) (skills, waiting []Skill, problems []error) {
	byName := map[string]Skill{}
	// A skill that cannot be read keeps its name too.
	own := map[string]bool{}
	for _, folder := range folders {
		found, err := folder.skills()
		if err != nil {
			problems = append(problems, err)
		}
		for _, skill := range found {
			err := skill.describe()
			if skill.Own() {
				own[strings.ToLower(skill.Name)] = true
			}
			switch {
			case err != nil:
				problems = append(problems, err)
			case !skill.Own() && own[skill.Name] && !trusted():
				waiting = append(waiting, skill)
			default:
				byName[skill.Name] = skill
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		skills = append(skills, byName[name])
	}
	return skills, waiting, problems
}

// skills lists a folder's skills under the names of their files, and reads none.
func (f Folder) skills() (skills []Skill, err error) {
	if f.Layout == ClaudeCommands {
		paths, err := markdownUnder(f.Path)
		for _, path := range paths {
			name := strings.TrimSuffix(path[len(f.Path)+1:], filepath.Ext(path))
			skills = append(skills, Skill{Name: strings.ReplaceAll(filepath.ToSlash(name), "/", ":"), Path: path, folder: f})
		}
		return skills, err
	}
	entries, err := os.ReadDir(f.Path)
	if textfile.Missing(err) {
		return nil, nil
	}
	for _, entry := range entries {
		path := filepath.Join(f.Path, entry.Name())
		if inside := findInAnyCase(path, "SKILL.md"); len(inside) > 0 && entry.Name()[0] != '.' {
			skills = append(skills, Skill{Name: entry.Name(), Path: inside[0], folder: f})
		} else if f.Layout == Native && isGuidanceFile(entry.Name()) {
			name, _ := markdownName(entry.Name())
			skills = append(skills, Skill{Name: name, Path: path, folder: f})
		}
	}
	return skills, err
}

func isGuidanceFile(file string) bool {
	name, isMarkdown := markdownName(file)
	return isMarkdown && !strings.EqualFold(name, "README")
}

// Own reports whether the skill is the user's, and did not come with a project.
func (s Skill) Own() bool { return s.folder.Repository == "" }

// IsCommand reports whether the skill's name alone is a request to carry it out, as in Claude Code.
func (s Skill) IsCommand() bool { return s.folder.Layout != Native }

// Origin says whose the skill is.
func (s Skill) Origin() string {
	if s.Own() {
		return "the user's own files"
	}
	return "this project"
}

// Folder holds the skill's own files. It is empty for a skill that is one file among others.
func (s Skill) Folder() string {
	if dir := filepath.Dir(s.Path); dir != s.folder.Path {
		return dir
	}
	return ""
}

func (s *Skill) describe() error {
	doc, err := s.folder.read(s.Path)
	if err != nil {
		return err
	}
	if s.folder.Layout == Native {
		s.Name = cmp.Or(doc.fields["name"].Value, s.Name)
	}
	firstLine, _, _ := strings.Cut(doc.body, "\n")
	description := cmp.Or(doc.fields["description"].Value, strings.TrimLeft(firstLine, "# "))
	s.Name = asName(s.Name)
	s.Description = asDescription(description + " " + doc.fields["when_to_use"].Value)
	s.ArgumentHint = asDescription(doc.fields["argument-hint"].text())
	s.Ignored = doc.given("allowed-tools", "disallowed-tools", "model", "effort", "context", "hooks", "paths")
	s.UserOnly, err = doc.flag("disable-model-invocation", false)
	if err != nil {
		return err
	}
	invocable, err := doc.flag("user-invocable", true)
	s.ModelOnly = !invocable
	if s.Name == "" || s.Description == "" {
		return doc.problem(1, "a skill needs a name and a description or some text")
	}
	return err
}

func asName(text string) string {
	return fmt.Sprintf("%.*s", maxName, strings.ToLower(strings.Join(strings.Fields(text), "-")))
}

func asDescription(text string) string {
	return fmt.Sprintf("%.*s", maxDescription, strings.Join(strings.Fields(text), " "))
}

// Load reads the skill as the model gets it, and reports whether it has a place for arguments.
func (s Skill) Load(use Use) (text string, takesArguments bool, err error) {
	doc, err := s.folder.read(s.Path)
	if err != nil {
		return "", false, err
	}
	body, takesArguments := use.fill(doc.body, filepath.Dir(s.Path), doc.fields["arguments"].items())
	heading := fmt.Sprintf("Skill %s, from %s. Its relative paths start at %s.", s.Name, s.Origin(), filepath.Dir(s.Path))
	if s.folder.Layout == ClaudeCommands {
		heading = fmt.Sprintf("Skill %s, from %s.", s.Name, s.Origin())
	}
	// The model runs them, so that they pass the gate.
	if strings.Contains(doc.body, "!`") || strings.Contains(doc.body, "```!") {
		heading += " A command marked with ! stands for its output: run those first."
	}
	return heading + "\n\n" + body, takesArguments, nil
}
