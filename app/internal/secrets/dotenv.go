package secrets

import (
	"cmp"
	"path/filepath"

	"workbench/kernel/checkout"
	"workbench/kernel/sys/textfile"
	"workbench/transcript/redact"
)

// inDotenvFiles looks from each directory up to the top of its checkout.
// Programs load these files themselves, so their values are in no environment that can be seen from here.
func inDotenvFiles(dirs ...string) (secrets []string) {
	seen := map[string]bool{}
	for _, dir := range dirs {
		for top := cmp.Or(checkout.Top(dir), dir); !seen[dir] && len(dir) >= len(top); dir = filepath.Dir(dir) {
			seen[dir] = true
			for _, ending := range []string{"", "rc", ".local", ".development", ".development.local", ".production", ".production.local"} {
				text, _ := textfile.Read(filepath.Join(dir, ".env"+ending)) // most do not exist
				secrets = append(secrets, redact.Generated(text)...)
			}
		}
	}
	return secrets
}
