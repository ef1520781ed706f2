package guidance

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"workbench/kernel/sys/textfile"
)

// maxPromptFile is the most bytes of a file that goes whole into every request.
const maxPromptFile = 128 << 10

// maxImportDepth is how far a CLAUDE.md's imports are followed.
const maxImportDepth = 5

// Instruction is one file of standing instructions.
type Instruction struct{ Path, Text string }

// InstructionFolders lists the folders from a repository's root down to dir, which lies in it.
func InstructionFolders(repository, dir string) []string {
	var folders []string
	for ; dir != repository && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		folders = append(folders, dir)
	}
	folders = append(folders, repository)
	slices.Reverse(folders)
	return folders
}

// Instructions reads each folder's AGENTS.md and WORKBENCH.md, or else its CLAUDE.md with what that imports.
func Instructions(repository string, folders []string) (found []Instruction, problems []error) {
	var read func(path string, depth int)
	read = func(path string, depth int) {
		text, err := "", checkLink(path, repository)
		if err == nil {
			text, err = ReadForPrompt(path)
		}
		if err != nil {
			problems = append(problems, err)
		}
		if err != nil || text == "" || slices.ContainsFunc(found, func(i Instruction) bool { return i.Text == text }) {
			return
		}
		found = append(found, Instruction{path, text})
		if depth > 0 {
			for _, imported := range imports(path, text, repository) {
				read(imported, depth-1)
			}
		}
	}
	for _, folder := range folders {
		paths, depth := findInAnyCase(folder, "AGENTS.md", "WORKBENCH.md"), 0
		if len(paths) == 0 {
			paths, depth = findInAnyCase(folder, "CLAUDE.md"), maxImportDepth
		}
		for _, path := range paths {
			read(path, depth)
		}
	}
	return found, problems
}

// importOrCode matches code too, so that an @ in it is passed over.
var importOrCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?s:```.*?```)|`[^`\n]*`|\\B@([^\\s`]+)") })

// imports lists the markdown files of the repository that a text names as @path. Any other stays a
// mention, which the model can follow through the gate.
func imports(from, text, repository string) (paths []string) {
	for _, match := range importOrCode().FindAllStringSubmatch(text, -1) {
		path := filepath.Join(filepath.Dir(from), strings.TrimRight(match[1], ".,;:)*"))
		relative, _ := filepath.Rel(repository, path) // both are absolute
		if _, isMarkdown := markdownName(filepath.Base(path)); match[1] != "" && isMarkdown && filepath.IsLocal(relative) {
			if _, err := os.Stat(path); err == nil {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// ReadForPrompt reads a file that goes whole into every request. A missing one is empty.
func ReadForPrompt(path string) (string, error) {
	text, err := textfile.Read(path)
	if textfile.Missing(err) {
		return "", nil
	}
	if len(text) > maxPromptFile {
		return "", fmt.Errorf("%s is left out: it has %d KB, and the limit is %d KB", path, len(text)>>10, maxPromptFile>>10)
	}
	return strings.TrimSpace(text), err
}

// findInAnyCase tries the usual spellings of each name, because listing a folder may take long.
func findInAnyCase(folder string, names ...string) []string {
	var paths []string
	for _, name := range names {
		lower := strings.ToLower(name)
		for _, spelling := range []string{name, lower, name[:1] + lower[1:], strings.ToUpper(name)} {
			if _, err := os.Stat(filepath.Join(folder, spelling)); err == nil {
				paths = append(paths, filepath.Join(folder, spelling))
				break
			}
		}
	}
	return paths
}

// checkLink keeps a cloned repository from sending the model the user's other files through a symlink.
func checkLink(path, repository string) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	repository, _ = filepath.EvalSymlinks(repository) // if it is gone, nothing is inside it
	name, isMarkdown := markdownName(filepath.Base(target))
	inside := repository != "" && strings.HasPrefix(target, strings.TrimSuffix(repository, "/")+"/")
	if isMarkdown && (inside || slices.Contains([]string{"AGENTS", "WORKBENCH", "CLAUDE", "SKILL"}, strings.ToUpper(name))) {
		return nil
	}
	return fmt.Errorf("%s is left out: it links to %s, which is no markdown file of this project", path, target)
}
