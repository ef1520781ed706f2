// Package surroundings tells the model of what no block shows: git's state, the kernel's variables, and
// the instructions of the folders that it works in.
package surroundings

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"workbench/app/config"
	"workbench/app/internal/gate/places"
	"workbench/app/internal/guidance"
	"workbench/kernel"
	"workbench/modes/prompt/window"
	"workbench/transcript"
)

// Surroundings looks at things as they are each time. Any goroutine may use it.
type Surroundings struct {
	Dir     func() string
	Environ func() []string
	// Folders are the workspace and those added to it.
	Folders   func() []string
	Variables func(context.Context) ([]kernel.Variable, error)
	// Warn reports a file of instructions that is left out.
	Warn func(...error)
}

// Notes are for a new prompt.
func (s Surroundings) Notes(ctx context.Context, snapshot *transcript.Snapshot) window.Notes {
	return window.Notes{Git: gitState(s.repository()), Variables: s.variables(ctx, snapshot), Stale: stale(snapshot)}
}

func (s Surroundings) repository() string { return config.FindProject(s.Dir()).Repository }

// foreign are folders of other people's code, whose instructions are not for this project.
var foreign = []string{".git", "node_modules", "site-packages", "vendor"}

// Instructions are the files of each folder from the top of the workspace down to some paths.
func (s Surroundings) Instructions(paths []string, mayRead func(string) bool) (attachments []transcript.Block) {
	seen := map[string]bool{}
	for _, top := range s.Folders() {
		var folders []string
		for _, path := range paths {
			for _, folder := range foldersDown(top, path) {
				if !seen[folder] {
					seen[folder] = true
					folders = append(folders, folder)
				}
			}
		}
		var instructions guidance.Instructions
		for _, folder := range folders {
			instructions.ReadFolder(top, folder)
		}
		s.Warn(instructions.Problems...)
		for _, file := range instructions.Found {
			if mayRead(file.Path) && mayRead(places.Resolve(file.Path)) {
				attachments = append(attachments, transcript.Block{
					Kind: transcript.Attachment, Text: file.Text, Meta: transcript.Meta{Name: file.Path, Language: "markdown"},
				})
			}
		}
	}
	return attachments
}

func foldersDown(top, path string) []string {
	if path == "" || top == "" || !places.Within(top, path) {
		return nil
	}
	if info, err := os.Stat(path); path != top && (err != nil || !info.IsDir()) {
		path = filepath.Dir(path)
	}
	folders := guidance.InstructionFolders(top, path)
	isForeign := func(folder string) bool {
		return folder != top && slices.Contains(foreign, strings.ToLower(filepath.Base(folder)))
	}
	if at := slices.IndexFunc(folders, isForeign); at >= 0 {
		return folders[:at]
	}
	return folders
}
