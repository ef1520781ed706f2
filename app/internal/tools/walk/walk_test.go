package walk

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"workbench/cmd/testkit/need"
	_ "workbench/cmd/testkit/seeded"
)

func write(t require.TestingT, path, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

func TestIgnoresWhatGitDoes(t *testing.T) {
	home, root := t.TempDir(), t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", home)
	git := func(t require.TestingT, dir string, arguments ...string) string {
		cmd := exec.Command("git", arguments...)
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + home, "XDG_CONFIG_HOME=" + home, "GIT_CONFIG_NOSYSTEM=1"}
		output, err := cmd.Output()
		require.NoError(t, err)
		return string(output)
	}
	need.Program(t, "git")
	git(t, root, "init")
	for _, dir := range []string{"", "a", "a/b", "build", "src", "src/build", "src/a/b"} {
		for _, name := range []string{"x.log", "keep.log", "y.go", "#c", "{z}", "sp ", ".env"} {
			write(t, filepath.Join(root, dir, name), "")
		}
	}
	rule := rapid.SampledFrom([]string{
		"*.log", "!keep.log", "/x.log", "build/", "/build", "!build/", "a/b", "a/**", "**/b", "a/**/y.go", "a/*", "!a/b/", "*", "!*/", "!*.go",
		"# c", `\#c`, "{z}", `sp\ `, "y.go  ", "[xy].*", "[!x].go", "?.go", "y.go/", ".*", "", "[", "b/*.log",
	})
	rapid.Check(t, func(t *rapid.T) {
		for _, file := range []string{root + "/.gitignore", root + "/src/.gitignore", root + "/.git/info/exclude", home + "/git/ignore"} {
			end := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "end")
			write(t, file, rapid.SampledFrom([]string{"", "\uFEFF"}).Draw(t, "BOM")+strings.Join(rapid.SliceOfN(rule, 0, 3).Draw(t, "rules"), end)+end)
		}
		for _, dir := range []string{root, root + "/src"} {
			want := strings.FieldsFunc(git(t, dir, "ls-files", "-zo", "--exclude-standard"), func(r rune) bool { return r == 0 })
			var got []string
			for path := range Files(t.Context(), dir) {
				got = append(got, path[len(dir)+1:])
			}
			if dir == root || len(want) > 0 { // an ignored folder is walked when it is asked for
				require.ElementsMatch(t, want, got)
			}
		}
	})
}

func TestFollowsNoLink(t *testing.T) {
	root := t.TempDir()
	write(t, root+"/file", "")
	require.NoError(t, os.Symlink(root, root+"/loop"))
	require.NoError(t, os.Symlink("file", root+"/alias"))
	require.Equal(t, []string{root + "/file"}, slices.Collect(Files(t.Context(), root)))
}
