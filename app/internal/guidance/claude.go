package guidance

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"workbench/modes/prompt/tools"
)

// maxImportDepth is how far a CLAUDE.md's imports are followed.
const maxImportDepth = 5

// ReadClaudeFolder reads the CLAUDE.md and the rules of a .claude folder.
func (in *Instructions) ReadClaudeFolder(repository, folder string) {
	for _, path := range findInAnyCase(folder, "CLAUDE.md") {
		in.read(repository, path, maxImportDepth)
	}
	rules, err := markdownUnder(filepath.Join(folder, "rules"))
	if err != nil {
		in.Problems = append(in.Problems, err)
	}
	for _, path := range rules {
		doc, err := Folder{Repository: repository}.read(path)
		patterns := doc.fields["paths"].text()
		switch {
		case err != nil:
			in.Problems = append(in.Problems, err)
		case patterns == "" || repository == Anywhere: // the model may not read the user's own unasked
			in.read(repository, path, maxImportDepth)
		default:
			in.Found = append(in.Found, Instruction{path, "Read this file before you work on files that match " + patterns})
		}
	}
}

// importOrCode matches code too, so that an @ in it is passed over.
var importOrCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?s:```.*?```)|`[^`\n]*`|\\B@([^\\s`]+)") })

// mentions lists the files that a text names as @path.
func mentions(from, text string) (paths []string) {
	for _, match := range importOrCode().FindAllStringSubmatch(text, -1) {
		path := filepath.Clean(tools.ExpandHome(strings.TrimRight(match[1], ".,;:)*")))
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(from), path)
		}
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			paths = append(paths, path)
		}
	}
	return paths
}

// followImports reads the markdown files of the repository that a text names. Any other stays a
// mention, which the model can follow through the gate.
func (in *Instructions) followImports(repository string, from Instruction, depth int) {
	for _, path := range mentions(from.Path, from.Text) {
		relative, _ := filepath.Rel(repository, path) // both are absolute
		_, isMarkdown := markdownName(filepath.Base(path))
		switch {
		case in.Guarded != nil && in.Guarded(path):
			in.Unread = append(in.Unread, fmt.Sprintf("%s: %s is left out, since a rule guards it", from.Path, path))
		case isMarkdown && filepath.IsLocal(relative):
			in.read(repository, path, depth)
		default:
			in.Unread = append(in.Unread, fmt.Sprintf("%s: %s is no markdown file of the project, so the model must read it by itself", from.Path, path))
		}
	}
}
