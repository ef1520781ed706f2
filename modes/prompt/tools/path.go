package tools

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Resolve makes a path absolute, from dir or from ~, and resolves its symlinks as the system would.
// The file need not exist.
func Resolve(dir, path string) string {
	const maxLinks = 40
	path = ExpandHome(path)
	if !filepath.IsAbs(path) {
		path = dir + "/" + path // Join would drop "link/.." before the link is followed
	}
	resolved, links := "/", 0
	for path != "" {
		var name string
		name, path, _ = strings.Cut(path, "/")
		next := filepath.Join(resolved, name)
		target, err := os.Readlink(next)
		if err != nil || links == maxLinks {
			resolved = next
			continue
		}
		links++
		if filepath.IsAbs(target) {
			resolved = "/"
		}
		path = target + "/" + path
	}
	return resolved
}

// ExpandHome puts the home folder in place of a leading ~.
func ExpandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return home + path[1:]
	}
	return path
}

// Shorten writes an absolute path from dir, if it is inside dir.
func Shorten(dir, path string) string {
	if short, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(short) {
		return short
	}
	return path
}

// SplitGlobs parts patterns that have spaces, or commas outside braces, between them.
func SplitGlobs(text string) []string {
	return regexp.MustCompile(`(?:\{[^}]*\}|\[[^\]]*\]|\\.|[^\s,])+`).FindAllString(text, -1)
}
