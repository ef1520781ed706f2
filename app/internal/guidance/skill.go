package guidance

import (
	"cmp"
	"errors"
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
	maxSkillName        = 64
	maxSkillDescription = 1024
)

// Skill is instructions for one kind of task, which the model gets only when it needs them.
type Skill struct {
	Name, Description, Path string
	// UserOnly keeps the skill from the model until the user loads it.
	UserOnly bool
	folder   SkillFolder
}

// SkillFolder holds skills: folders with a SKILL.md, and plain markdown files.
type SkillFolder struct {
	Path string
	// Repository is set if the folder came with a project, and is not the user's own.
	Repository string
}

// SkillFolders lists where skills are kept, the weakest first: the user's own, then the repository's, then the project's.
func SkillFolders(home, config, repository, project string) (folders []SkillFolder) {
	for _, base := range []string{filepath.Join(home, ".agents"), filepath.Join(filepath.Dir(config), "agents"), filepath.Join(home, ".workbench"), config} {
		folders = append(folders, SkillFolder{Path: filepath.Join(base, "skills")})
	}
	for _, base := range slices.Compact([]string{repository, project}) {
		for _, name := range []string{".agents", ".workbench"} {
			if base != home {
				folders = append(folders, SkillFolder{Path: filepath.Join(base, name, "skills"), Repository: repository})
			}
		}
	}
	return folders
}

// FindSkills lists the skills by name. Of two with one name, the later folder's wins, but a project's
// replaces the user's own only if trusted says so. Otherwise it is among waiting.
func FindSkills(folders []SkillFolder, trusted func() bool) (skills, waiting []Skill, problems []error) {
	byName := map[string]Skill{}
	// A skill that cannot be read keeps its name too.
	own := map[string]bool{}
	for _, folder := range folders {
		entries, err := os.ReadDir(folder.Path)
		if err != nil && !textfile.Missing(err) {
			problems = append(problems, err)
		}
		for _, entry := range entries {
			skill := Skill{Name: entry.Name(), Path: filepath.Join(folder.Path, entry.Name()), folder: folder}
			if inside := findInAnyCase(skill.Path, "SKILL.md"); len(inside) > 0 && skill.Name[0] != '.' {
				skill.Path = inside[0]
			} else if name, ok := markdownName(skill.Name); ok && !strings.EqualFold(name, "README") {
				skill.Name = name
			} else {
				continue
			}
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

// Own reports whether the skill is the user's, and did not come with a project.
func (s Skill) Own() bool { return s.folder.Repository == "" }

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

func (s Skill) read() (document, error) {
	if s.folder.Repository != "" {
		if err := checkLink(s.Path, s.folder.Repository); err != nil {
			return document{}, err
		}
	}
	return readDocument(s.Path)
}

func (s *Skill) describe() error {
	doc, err := s.read()
	if err != nil {
		return err
	}
	firstLine, _, _ := strings.Cut(doc.body, "\n")
	description := cmp.Or(doc.fields["description"].Value, strings.TrimLeft(firstLine, "# "))
	s.Name = fmt.Sprintf("%.*s", maxSkillName, strings.ToLower(strings.Join(strings.Fields(cmp.Or(doc.fields["name"].Value, s.Name)), "-")))
	s.Description = fmt.Sprintf("%.*s", maxSkillDescription, strings.Join(strings.Fields(description), " "))
	if field := cmp.Or(doc.fields["disable-model-invocation"], doc.fields["disable_model_invocation"]); field.Value != "" {
		var ok bool
		s.UserOnly, ok = textfile.Bool(field.Value)
		if !ok {
			return textfile.Problem{Path: s.Path, Line: field.Line, Err: errors.New("disable-model-invocation takes true or false")}
		}
	}
	if s.Name == "" || s.Description == "" {
		return textfile.Problem{Path: s.Path, Line: 1, Err: errors.New("a skill needs a name and a description or some text")}
	}
	return nil
}

// Load reads the skill as the model gets it.
func (s Skill) Load() (string, error) {
	doc, err := s.read()
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Skill %s, from %s. Its relative paths start at %s.\n\n%s", s.Name, s.Origin(), filepath.Dir(s.Path), doc.body), nil
}
