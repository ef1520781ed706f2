package guidance

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"workbench/kernel/sys/textfile"
)

// Layout is how a folder holds its files, and what names them.
type Layout int

const (
	// Native skills are folders with a SKILL.md and plain markdown files, named by their front matter.
	Native Layout = iota
	// ClaudeSkills are folders with a SKILL.md, named by the folder.
	ClaudeSkills
	// ClaudeCommands are markdown files at any depth, named by their paths.
	ClaudeCommands
)

// Folder holds skills or agents.
type Folder struct {
	Path string
	// Repository is set if the folder came with a project, and is not the user's own.
	Repository string
	Layout     Layout
}

// read is a file of the folder.
func (f Folder) read(path string) (document, error) {
	if f.Repository != "" {
		if err := checkLink(path, f.Repository); err != nil {
			return document{}, err
		}
	}
	return readDocument(path)
}

// Places are the folders under which a session finds its guidance.
type Places struct {
	Home, Config, Repository, Project string
	// ClaudeHome is empty unless it may be read. ClaudeFolders are the project's.
	ClaudeHome    string
	ClaudeFolders []string
}

// SkillFolders lists where skills are kept, the weakest first: the user's own, then the repository's, then the project's.
func (p Places) SkillFolders() (folders []Folder) {
	addClaude := func(base, repository string) {
		folders = append(folders, Folder{filepath.Join(base, "commands"), repository, ClaudeCommands}, Folder{filepath.Join(base, "skills"), repository, ClaudeSkills})
	}
	if p.ClaudeHome != "" {
		addClaude(p.ClaudeHome, "")
	}
	for _, base := range []string{filepath.Join(p.Home, ".agents"), filepath.Join(filepath.Dir(p.Config), "agents"), filepath.Join(p.Home, ".workbench"), p.Config} {
		folders = append(folders, Folder{Path: filepath.Join(base, "skills")})
	}
	for _, base := range p.ClaudeFolders {
		addClaude(base, p.Repository)
	}
	for _, base := range slices.Compact([]string{p.Repository, p.Project}) {
		for _, name := range []string{".agents", ".workbench"} {
			if base != p.Home {
				folders = append(folders, Folder{Path: filepath.Join(base, name, "skills"), Repository: p.Repository})
			}
		}
	}
	return folders
}

// AgentFolders lists where agents are kept, in the order of SkillFolders.
func (p Places) AgentFolders() (folders []Folder) {
	for _, base := range []string{p.ClaudeHome, p.Config} {
		if base != "" {
			folders = append(folders, Folder{Path: filepath.Join(base, "agents")})
		}
	}
	for _, base := range slices.Concat(p.ClaudeFolders, []string{filepath.Join(p.Project, ".workbench")}) {
		folders = append(folders, Folder{Path: filepath.Join(base, "agents"), Repository: p.Repository})
	}
	return folders
}

// Links can make a tree endless, so a walk stops at these limits.
const (
	maxTreeDepth   = 5
	maxTreeEntries = 5000
)

// markdownUnder lists the markdown files in a folder and below, but for READMEs and hidden ones.
func markdownUnder(root string) (paths []string, err error) {
	seen := 0
	var walk func(dir string, depth int) error
	walk = func(dir string, depth int) error {
		entries, err := os.ReadDir(dir)
		if err != nil && !textfile.Missing(err) {
			return err
		}
		seen += len(entries)
		if seen > maxTreeEntries {
			return fmt.Errorf("%s has more than the limit of %d files", root, maxTreeEntries)
		}
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			if isGuidanceFile(entry.Name()) {
				paths = append(paths, path)
			} else if entry.Name()[0] != '.' && !entry.Type().IsRegular() && depth < maxTreeDepth {
				if err := walk(path, depth+1); err != nil {
					return err
				}
			}
		}
		return nil
	}
	err = walk(root, 0)
	return paths, err
}
