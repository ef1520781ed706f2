package files

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/need"
)

func goSource(b *testing.B) *rig {
	root, err := exec.Command(need.Program(b, "go"), "env", "GOROOT").Output()
	require.NoError(b, err)
	r := newRig(b, nil)
	r.dir = filepath.Join(strings.TrimSpace(string(root)), "src")
	r.ok("grep", "pattern", "warm the page cache")
	return r
}

func timePeer(b *testing.B, dir, program string, arguments ...string) {
	b.Run(program, func(b *testing.B) {
		for path := need.Program(b, program); b.Loop(); {
			cmd := exec.Command(path, arguments...)
			cmd.Dir = dir
			_, err := cmd.Output()
			require.NoError(b, err)
		}
	})
}

// Each pattern has fewer matches than the limit, so that the whole tree is searched.
func BenchmarkGrep(b *testing.B) {
	r := goSource(b)
	for _, c := range [][2]string{
		{"word", `ErrShortWrite`}, {"any_case", `(?i)deadline exceeded`}, {"regex", `func \(\w+ \*Server\) [A-Z]\w+`},
		{"choice", `ErrShortWrite|ErrNoProgress|Spinlock`}, {"no_literal", `\b[A-Z]{12}\d\b`},
	} {
		b.Run(c[0], func(b *testing.B) {
			b.Run("workbench", func(b *testing.B) {
				for b.Loop() {
					require.NotContains(b, r.ok("grep", "pattern", c[1]), "matches")
				}
			})
			timePeer(b, r.dir, "rg", "--no-config", "--hidden", "-n", c[1], ".")
		})
	}
}

func BenchmarkRepoMap(b *testing.B) {
	r := goSource(b)
	b.Run("workbench", func(b *testing.B) {
		for b.Loop() {
			require.Contains(b, r.ok("repo_map"), "most used")
		}
	})
	timePeer(b, r.dir, "ctags", "-R", "-f", filepath.Join(b.TempDir(), "tags"))
}
