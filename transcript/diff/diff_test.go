package diff

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "workbench/cmd/testkit/seeded"
)

func file(path, text string) Version { return Version{path, text, 0o644} }

func anyText(t *rapid.T, label string) string {
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "b\n", "c\n", "d\n", "e\n", "}\n", "\n", "-- x\n", "++ y\n"}), 0, 40).Draw(t, label)
	return strings.Join(lines, "") + rapid.SampledFrom([]string{"", "", "end"}).Draw(t, label+" end")
}

func TestRevertingEveryHunkGivesTheOldText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		old, text := anyText(t, "old"), anyText(t, "new")
		f := Compare(file("f", old), file("f", text))
		for i := len(f.Hunks) - 1; i >= 0; i-- {
			text = f.Without(f.Hunks[i])
			f.NewLines = splitLines(text)
		}
		require.Equal(t, old, text)
	})
}

func TestPartnersAreMutualAndOfTheOtherKind(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, h := range Compare(file("f", anyText(t, "old")), file("f", anyText(t, "new"))).Hunks {
			for i, line := range h.Lines {
				partner, found := h.Partner(i)
				if line.Kind == Added && i > 0 && h.Lines[i-1].Kind == Removed {
					require.True(t, found)
				}
				if found {
					back, _ := h.Partner(partner)
					require.Equal(t, i, back)
					require.ElementsMatch(t, []Kind{Added, Removed}, []Kind{line.Kind, h.Lines[partner].Kind})
				}
			}
		}
	})
}

func TestParseKeepsEveryLine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := udiff.Unified("f", "f", anyText(t, "old"), anyText(t, "new"))
		files := Parse("Mode of g\n" + text)
		require.Equal(t, "Mode of g", files[0].Remark)
		var lines []string
		for _, f := range files[1:] {
			for _, h := range f.Hunks {
				lines = append(lines, splitLines(f.HunkText(h))[1:]...)
			}
		}
		var wanted []string
		for i, line := range splitLines(text) {
			if i >= 2 && line[0] != '@' {
				wanted = append(wanted, line)
			}
		}
		require.Equal(t, wanted, lines)
	})
}

func TestManyChangesStayApart(t *testing.T) {
	var old, new strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&old, "line %d\n", i)
		fmt.Fprintf(&new, "line %d%s\n", i, map[bool]string{true: "!"}[i%10 == 0])
	}
	f := Compare(file("f", old.String()), file("f", new.String()))
	assert.Len(t, f.Hunks, 500)
	assert.Equal(t, 500, f.Added)
}

func TestAnAddedBlockEndsWithItsOwnBrace(t *testing.T) {
	f := Compare(file("f", "a {\n}\nc {\n}\n"), file("f", "a {\n}\nb {\n}\nc {\n}\n"))
	assert.Contains(t, f.HunkText(f.Hunks[0]), "+b {\n+}\n")
}

func TestWords(t *testing.T) {
	old, new := Words("total = price * 2", "total = cost * 2 + tax")
	assert.Equal(t, []Range{{8, 13}}, old)
	assert.Equal(t, []Range{{8, 12}, {16, 22}}, new)
	old, new = Words("    return nothing", "    raise Error()")
	assert.Empty(t, append(old, new...))
}

func TestBaseTakesInOtherChanges(t *testing.T) {
	lines := func(letters string) string { return strings.Join(strings.Split(letters, ""), "\n") + "\n" }
	for _, c := range []struct {
		latest, now, base string
		contested         []Range
	}{
		{"aBcde", "aBcdE", "abcdE", nil},
		{"aBcde", "xaBCde", "xabCde", nil},
		{"aBcde", "abcde", "abcde", nil},
		{"aBcde", "xaXcde", "xabcde", []Range{{2, 3}}},
		{"abXYcde", "abXZYcde", "abcde", []Range{{2, 2}}},
		{"ade", "axde", "abcde", []Range{{1, 3}}},
	} {
		got := Base{Text: lines("abcde")}.Follow(lines(c.latest), lines(c.now))
		assert.Equal(t, lines(c.base), got.Text, c.now)
		assert.Equal(t, c.contested, got.Contested, c.now)
	}
	moved := Base{Text: lines("abcde"), Contested: []Range{{3, 4}}}.Follow(lines("abcXe"), lines("12abcXe"))
	assert.Equal(t, []Range{{5, 6}}, moved.Contested)
}

// A line that only the user wrote is either in the base, or in a hunk that cannot be reverted.
func TestNoRevertTakesTheUsersLine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		old, latest := anyText(t, "old"), anyText(t, "latest")
		lines := splitLines(latest + "\n")
		at := rapid.IntRange(0, len(lines)-1).Draw(t, "at")
		lines[at] = "mine\n" + rapid.SampledFrom([]string{"", lines[at]}).Draw(t, "kept")
		now := strings.Join(lines, "")
		base := Base{Text: old}.Follow(latest, now)
		f := Compare(file("f", base.Text), file("f", now))
		for _, h := range f.Hunks {
			if !base.Contests(f, h) {
				require.Contains(t, f.Without(h), "mine\n")
			}
		}
	})
}

func TestGitAppliesAPatchBothWays(t *testing.T) {
	link := fs.ModeSymlink | 0o777
	noise := make([]byte, 3000)
	for i := range noise {
		noise[i] = byte(i * i >> 3)
	}
	files := []*File{
		Compare(Version{}, file("deep/er/new", "one\n")),
		Compare(Version{}, file("empty", "")),
		Compare(file("was empty", ""), Version{}),
		Compare(file("deleted", "one\ntwo"), Version{}),
		Compare(file("old name", "same\n"), file("new name", "same\n")),
		Compare(file("from", "a\nb\n"), Version{"to", "a\nc\n", 0o755}),
		Compare(file("crlf", "a\r\nb\r\n"), file("crlf", "a\r\nc\r\n")),
		Compare(file("unended", "a\nb"), file("unended", "a\nb\n")),
		Compare(file("emptied", "a\n"), file("emptied", "")),
		Compare(file("mode", "a\n"), Version{"mode", "a\n", 0o755}),
		Compare(file("escape", "a\n"), file("escape", "\x1b[2Ja\rb\n")),
		Compare(file("latin1", "caf\xe9\n"), file("latin1", "th\xe9\n")),
		Compare(Version{"link", "a", link}, Version{"link", "b", link}),
		Compare(file("becomes link", "a\n"), Version{"becomes link", "b", link}),
		Compare(file("-\"q\"\t\\\n é ", "a\n"), file("-\"q\"\t\\\n é ", "b\n")),
		Compare(file("日本", "-- a\n"), file("日本", "++ b\n")),
		Compare(file("gone.bin", "\x00\x01"), Version{}),
		Compare(Version{}, file("new.bin", string(noise))),
		Compare(file("z.bin", "\x00a"), file("z.bin", "\x00\x00\x00\x00\x00b")),
	}
	dir := t.TempDir()
	git := func(input string, arguments ...string) {
		cmd := exec.Command("git", arguments...)
		cmd.Dir, cmd.Stdin = dir, strings.NewReader(input)
		cmd.Env = []string{"HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1"}
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s\n%s", output, input)
	}
	git("", "init", "-q")
	for _, f := range files {
		path := filepath.Join(dir, f.Old.Path)
		if f.Old.Mode == link {
			require.NoError(t, os.Symlink(f.Old.Text, path))
		} else if f.Old.Exists() {
			require.NoError(t, os.WriteFile(path, []byte(f.Old.Text), f.Old.Mode))
		}
	}
	check := func(is, was Version) {
		if was.Exists() && was.Path != is.Path {
			assert.NoFileExists(t, filepath.Join(dir, was.Path))
		}
		if !is.Exists() {
			return
		}
		path := filepath.Join(dir, is.Path)
		info, err := os.Lstat(path)
		require.NoError(t, err)
		text, err := os.Readlink(path)
		if err != nil {
			data, _ := os.ReadFile(path)
			text = string(data)
		}
		assert.Equal(t, is.Text, text, is.Path)
		assert.Equal(t, gitMode(is), gitMode(Version{Mode: info.Mode()}), is.Path)
	}
	outside := Compare(file("/else/where", "a\n"), Version{})
	patch := strings.TrimRight(Patch(append(files, outside)), "\n") + "\n"
	assert.Contains(t, patch, "# Left out: /else/where")
	assert.NotContains(t, patch, "\x1b")
	git(patch, "apply")
	for _, f := range files {
		check(f.New, f.Old)
	}
	git(patch, "apply", "--reverse", "--exclude=becomes link")
	for _, f := range files {
		if f.Path() != "becomes link" {
			check(f.Old, f.New)
		}
	}
}
