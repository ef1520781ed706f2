package config

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"workbench/kernel/sys/textfile"
)

// projectSettingFiles hold a project's MCP servers and settings. A later one wins.
var projectSettingFiles = []string{".mcp.json", ".agents/mcp.json", ".workbench/mcp.json", ".workbench/config.toml"}

// maxGuardedFiles bounds the work of checking trust.
const maxGuardedFiles = 200

// Project is the folder whose .workbench and .agents apply.
type Project struct {
	// Root is the nearest folder in the repository that has one of the two, or else Repository.
	Root string
	// Repository is the root of the git repository, or outside one, the working directory.
	Repository string
}

// FindProject finds the project of a working directory.
func FindProject(dir string) Project {
	dir, _ = filepath.Abs(dir) // the session fails by itself without a working directory
	home, _ := os.UserHomeDir()
	root := ""
	for at := dir; at != home && at != filepath.Dir(at); at = filepath.Dir(at) {
		if root == "" && (exists(at, ".workbench") || exists(at, ".agents") || exists(at, ".git")) {
			root = at
		}
		if exists(at, ".git") {
			return Project{root, at}
		}
	}
	return Project{dir, dir}
}

func exists(path ...string) bool {
	_, err := os.Lstat(filepath.Join(path...))
	return err == nil
}

// guardedFiles lists the files that do nothing until they are trusted, relative to Root.
func (p Project) guardedFiles() ([]string, error) {
	places := slices.Concat(projectSettingFiles,
		[]string{".workbench/hooks.json", ".workbench/hooks.yaml", ".workbench/hooks.yml", ".workbench/hooks"})
	if home, _ := os.UserHomeDir(); p.Root != home { // there, these are the user's own
		places = append(places, ".agents/hooks")
	}
	var files []string
	for _, place := range places {
		err := fs.WalkDir(os.DirFS(p.Root), place, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			files = append(files, path)
			if len(files) > maxGuardedFiles {
				return fmt.Errorf("%s has more than the limit of %d files", filepath.Join(p.Root, place), maxGuardedFiles)
			}
			return nil
		})
		if err != nil && !textfile.Missing(err) {
			return nil, err
		}
	}
	return files, nil
}

// Review is the guarded files as they were at one moment.
type Review struct {
	Files []GuardedFile
	// Trusted is whether the user has trusted exactly these.
	Trusted bool
	// Known is whether the user has trusted the project in any state.
	Known  bool
	record trustRecord
}

// GuardedFile is a file under Root.
type GuardedFile struct {
	Path, Text string
	// Changed is set if the project was trusted once, but not with this file as it is.
	Changed bool
}

type trustRecord struct {
	Root    string            `json:"root"`
	Digests map[string]string `json:"sha256"`
}

func (p Project) recordPath() string {
	root, _ := filepath.EvalSymlinks(p.Root) // a folder that is gone has no files to trust
	return filepath.Join(DataDir(), "trust", fmt.Sprintf("%x.json", sha256.Sum256([]byte(root))))
}

// Review reads the guarded files, and compares them with what the user trusted.
func (p Project) Review() (Review, error) {
	paths, err := p.guardedFiles()
	if err != nil {
		return Review{}, err
	}
	var before trustRecord
	data, _ := os.ReadFile(p.recordPath())
	known := json.Unmarshal(data, &before) == nil
	review := Review{Known: known, record: trustRecord{p.Root, map[string]string{}}}
	add := func(path string, data []byte) {
		digest := fmt.Sprintf("%x", sha256.Sum256(data))
		review.record.Digests[path] = digest
		review.Files = append(review.Files, GuardedFile{path, textfile.Decode(data), known && before.Digests[path] != digest})
	}
	hooks, scripts := p.claudeHooks()
	for _, file := range hooks {
		add(file.Path, []byte(file.Text))
	}
	for _, path := range append(paths, scripts...) {
		data, err := textfile.Bytes(filepath.Join(p.Root, path))
		if err != nil {
			return Review{}, err
		}
		add(path, data)
	}
	review.Trusted = known && maps.Equal(before.Digests, review.record.Digests)
	return review, nil
}

// trustedReview reads nothing of a project that was never trusted.
func (p Project) trustedReview() Review {
	if exists(p.recordPath()) {
		if review, _ := p.Review(); review.Trusted { // what cannot be read is not trusted
			return review
		}
	}
	return Review{}
}

// Trusted reports whether the guarded files are just as the user trusted them.
func (p Project) Trusted() bool { return p.trustedReview().Trusted }

// Trust records that the user has seen and accepted the files of a review.
func (p Project) Trust(seen Review) error {
	return textfile.Update(p.recordPath(), func(string) (string, error) {
		data, err := json.MarshalIndent(seen.record, "", "  ")
		return string(data) + "\n", err
	})
}

// Distrust forgets that the project was trusted.
func (p Project) Distrust() error { return os.RemoveAll(p.recordPath()) }
