package secrets

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"workbench/kernel/checkout"
	"workbench/kernel/sys/textfile"
	"workbench/transcript/redact"
)

// mostSubfolders bounds the look into the parts of a project, such as backend/.env.
const mostSubfolders = 40

// dotenvFiles finds the secrets that programs load from files themselves, and that are therefore
// in no environment that can be seen from here. Any goroutine may use it.
type dotenvFiles struct {
	mu       sync.Mutex
	listings map[string]listing
}

// listing is the paths worth trying in a folder.
type listing struct {
	modified time.Time
	names    []string
}

// secrets looks from each directory up to the top of its checkout.
func (d *dotenvFiles) secrets(dirs ...string) (secrets []redact.Secret) {
	seen := map[string]bool{}
	for _, dir := range dirs {
		top := cmp.Or(checkout.Top(dir), dir)
		for ; !seen[dir] && len(dir) >= len(top); dir = filepath.Dir(dir) {
			seen[dir] = true
			for _, name := range d.namesIn(dir) {
				if text, err := textfile.Read(filepath.Join(dir, name)); err == nil {
					secrets = append(secrets, redact.InDotenv(name, text)...)
				}
			}
		}
	}
	return secrets
}

func (d *dotenvFiles) namesIn(dir string) []string {
	info, err := os.Stat(dir)
	if err != nil {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if earlier := d.listings[dir]; earlier.modified.Equal(info.ModTime()) {
		return earlier.names
	}
	entries, _ := os.ReadDir(dir) // a folder that cannot be listed may still have a .env
	names := []string{".env"}
	for _, entry := range entries {
		switch name := entry.Name(); {
		case entry.IsDir() && name[0] != '.' && len(names) < mostSubfolders:
			names = append(names, filepath.Join(name, ".env"))
		case name != ".env" && isDotenv(name):
			names = append(names, name)
		}
	}
	if d.listings == nil {
		d.listings = map[string]listing{}
	}
	d.listings[dir] = listing{info.ModTime(), names}
	return names
}

// isDotenv is false for a file that only shows what to fill in.
func isDotenv(name string) bool {
	parts := strings.Split(name, ".")
	isExample := slices.ContainsFunc(parts, func(part string) bool {
		return slices.Contains([]string{"example", "sample", "template", "dist", "defaults"}, part)
	})
	return !isExample && (strings.HasPrefix(name, ".env.") || strings.HasSuffix(name, ".env") || name == ".envrc" || name == ".flaskenv")
}
