package completion

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"workbench/modes"
	"workbench/modes/shell/internal/protocol"
)

const maxCandidates = 2000

// Place is where a command is typed.
type Place struct {
	Dir     string
	Environ []string
}

// Offer turns words that were found, each perhaps with a tab and its help, into what can be typed.
// With none, it offers programs or paths.
func (p Place) Offer(l Line, found []string) (candidates []modes.Candidate) {
	switch {
	case len(found) > 0:
	case len(l.Words) == 1 && !strings.Contains(l.Word(), "/"):
		found = p.programs(l.Word())
	default:
		found = p.paths(l.Word())
	}

	slices.Sort(found)
	for _, candidate := range found[:min(len(found), maxCandidates)] {
		word, detail, _ := strings.Cut(candidate, "\t")
		if info, err := os.Stat(p.resolve(word[strings.IndexByte(word, '=')+1:])); err == nil && info.IsDir() && strings.TrimRight(word, "/=") == word {
			word += "/"
		}
		// A variable that the user began the word with stays one.
		variable, _, _ := strings.Cut(l.Word(), "/")
		if rest, kept := strings.CutPrefix(word, variable); kept && strings.HasPrefix(variable, "$") {
			word = variable + Quote(rest)
		} else {
			word = Quote(word)
		}
		candidates = append(candidates, modes.Candidate{Text: word, Detail: detail})
	}
	return slices.CompactFunc(candidates, func(a, b modes.Candidate) bool { return a.Text == b.Text })
}

// Variables completes a word that begins with a dollar sign.
func (p Place) Variables(prefix string) (names []string) {
	for _, variable := range p.Environ {
		if name, _, _ := strings.Cut("$"+variable, "="); strings.HasPrefix(name, prefix) {
			names = append(names, name)
		}
	}
	return names
}

func (p Place) programs(prefix string) (names []string) {
	path, _ := protocol.Lookup(p.Environ, "PATH")
	for _, dir := range filepath.SplitList(path) {
		names = append(names, namesIn(dir, prefix)...)
	}
	return names
}

func (p Place) paths(word string) (paths []string) {
	// The path may be the value of an option or a variable.
	option := word[:strings.IndexByte(word, '=')+1]
	dir, prefix := filepath.Split(word[len(option):])
	for _, name := range namesIn(p.resolve(dir), prefix) {
		paths = append(paths, option+dir+name)
	}
	return paths
}

func namesIn(dir, prefix string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, prefix) && (prefix != "" || name[0] != '.') {
			names = append(names, name)
		}
	}
	return names
}

// resolve expands a leading ~ or variable, and makes the path absolute.
func (p Place) resolve(path string) string {
	first, rest, _ := strings.Cut(path, "/")
	if first == "~" {
		first = "$HOME"
	}
	if name, isVariable := strings.CutPrefix(first, "$"); isVariable {
		if value, set := protocol.Lookup(p.Environ, name); set {
			path = value + "/" + rest
		}
	}
	if filepath.IsAbs(path) {
		return path
	}
	return p.Dir + "/" + path
}
