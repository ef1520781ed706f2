package sandbox

import (
	"os"
	"path/filepath"
)

// around lists the files and folders that together hold all of root but the given paths, since
// Landlock can only allow.
func around(root string, paths []string) []string {
	excluded, above := map[string]bool{}, map[string]bool{}
	for _, path := range paths {
		if _, err := os.Lstat(path); err != nil {
			continue
		}
		excluded[path] = true
		for path != "/" {
			path = filepath.Dir(path)
			above[path] = true
		}
	}
	var rest []string
	var visit func(path string)
	visit = func(path string) {
		switch {
		case excluded[path]:
		case !above[path]:
			rest = append(rest, path)
		default:
			entries, _ := os.ReadDir(path) // what cannot be listed stays closed
			for _, entry := range entries {
				// A rule on a link would apply to its target.
				if entry.Type()&os.ModeSymlink == 0 {
					visit(filepath.Join(path, entry.Name()))
				}
			}
		}
	}
	visit(root)
	return rest
}
