package files

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"workbench/app/internal/tools/patch"
)

func envelope(body string) string { return "*** Begin Patch\n" + body + "*** End Patch\n" }

const twins = "class A:\n    def f():\n        pass\n\nclass B:\n    def f():\n        pass\n"

func TestAPatchGoesWhereItsAnchorsLead(t *testing.T) {
	first := strings.Replace(twins, "pass", "done", 1)
	second := strings.TrimSuffix(twins, "pass\n") + "done\n"
	const change = "-        pass\n+        done\n"
	for hunks, want := range map[string]string{
		"@@ class A:\n" + change:                  first,
		"@@ class B\n" + change:                   second,
		"@@ class B:\n@@     def f():\n" + change: second,
		"@@\n" + change + "*** End of File\n":     second,
		"@@ -7,1 +7,1 @@\n" + change:              second,
		"@@\n" + change + "\n class B:\n\n":       first,
		"@@\n" + change + "@@\n" + change:         strings.ReplaceAll(twins, "pass", "done"),
		"@@ class B:\n+    x = 1\n":               strings.Replace(twins, "B:\n", "B:\n    x = 1\n", 1),
		"@@\n+end\n":                              twins + "end\n",
	} {
		for _, end := range []string{"\n", "\r\n"} {
			r := newRig(t, map[string]string{"f": strings.ReplaceAll(twins, "\n", end)})
			r.ok("apply_diff", "diff", envelope("*** Update File: f\n"+hunks))
			assert.Equal(t, strings.ReplaceAll(want, "\n", end), r.tree()["f"], hunks)
		}
	}
}

func TestABadPatchChangesNothingAndSaysWhy(t *testing.T) {
	r := newRig(t, map[string]string{"f": twins, "g": "g\n"})
	for body, why := range map[string]string{
		"*** Update File: f\n-        pass\n+x\n":              "more than once, at lines 3, 7",
		"*** Update File: f\n@@ class C:\n-        pass\n+x\n": `lacks the line after @@, "class C:"`,
		"*** Update File: f\nclass A:\n":                       "does not begin with a space",
		"*** Update File: f\n":                                 "has no hunk",
		"*** Update File: f\n*** Move to: g\n":                 "g exists already",
		"*** Add File: g\n+new\n":                              "have not read it",
		"*** Delete File: g\n*** Add File: g\n+new\n":          "have not read it",
		"*** Add File: h\nnew\n":                               "does not begin with +",
		"*** Delete File: absent\n":                            "does not exist",
	} {
		r.fails(why, "apply_diff", "diff", envelope("*** Add File: made\n+a\n"+body))
	}
	r.fails("cut off", "apply_diff", "diff", "*** Begin Patch\n*** Add File: made\n+a\n")
	assert.Equal(t, map[string]string{"f": twins, "g": "g\n"}, r.tree())
}

func TestAPatchMadeFromTwoVersionsGivesTheSecond(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var before, after, body strings.Builder
		body.WriteString("*** Update File: f\n")
		for i, sign := range rapid.SliceOfN(rapid.SampledFrom([]string{" ", "-", "+", "@"}), 1, 30).Draw(t, "signs") {
			line := fmt.Sprintf("%s%d\n", rapid.SampledFrom([]string{"", "@@ ", "*** End Patch", "-- ", "\t"}).Draw(t, "start"), i)
			if sign == "@" { // a line that no hunk shows, and then one that leads the next hunk
				body.WriteString("@@\n")
				before.WriteString("unseen\n")
				after.WriteString("unseen\n")
			}
			if i == 0 || sign == "@" {
				sign = " "
			}
			body.WriteString(sign + line)
			if sign != "+" {
				before.WriteString(line)
			}
			if sign != "-" {
				after.WriteString(line)
			}
		}
		files, err := patch.Parse(envelope(body.String()))
		require.NoError(t, err)
		d, err := patch.Open([]byte(before.String()), patch.Secrets{})
		require.NoError(t, err)
		got, err := d.Patch(files[0])
		require.NoError(t, err)
		require.Equal(t, after.String(), string(got))
	})
}

func TestAMissNamesTheNearestAndWhatDiffers(t *testing.T) {
	r := newRig(t, map[string]string{"src/user_model.py": "x = 1\nprint(“it’s done”, x)  # said\nlimit = 100\n", "src/closed.py": ""})
	r.fails("the nearest is src/user_model.py, in whose name character 5 is '_' where you have '-'", "read_file", "path", "src/user-model.py")
	r.fails("the nearest is src/user_model.py", "edit_file", "path", "user_model.py", "old_text", "a", "new_text", "b")
	r.fails("the nearest is src", "list_dir", "path", "Src")
	for old, why := range map[string]string{
		"it's done":   `character 3 is '’' (U+2019) where you have '\''`,
		"limit = 200": "line 3 is \"limit = 100\" where you have \"limit = 200\"; character 9 is '1' where you have '2'",
		"1\tx = 1":    "leave out the number",
		`1\nprint`:    "escaped once too often",
		"unrelated":   "nothing in the file is like it",
	} {
		r.fails(why, "edit_file", "path", "src/user_model.py", "old_text", old, "new_text", "b")
	}
	action, err := r.plan("read_file", "path", "src/close.py")
	require.NoError(t, err)
	_, err = r.run(action)
	assert.NotContains(t, err.Error(), "closed")
}

func TestLineNumbersAreNotWrittenBack(t *testing.T) {
	r := newRig(t, map[string]string{"f": "a\nb\nc\n"})
	r.fails("leave out the number", "write_file", "path", "f", "content", r.ok("read_file", "path", "f")+"4\td\n")
	r.ok("write_file", "path", "f", "content", "1\tx\n2\ty\n")
}

func TestACellIsEditedInPlace(t *testing.T) {
	notebook := func(lines string) string {
		return "{\n \"cells\": [\n  {\n   \"cell_type\": \"markdown\",\n   \"source\": \"x\"\n  },\n  {\n   \"cell_type\": \"code\",\n   \"source\": [\n" +
			lines + "\n   ],\n   \"outputs\": [{\"text\": [\"seen\"], \"value\": NaN}]\n  }\n ]\n}\n"
	}
	r := newRig(t, map[string]string{"n.ipynb": notebook(`    "x = \"a\"\n",` + "\n" + `    "y"`), "broken.ipynb": `{"cells": [{`})
	assert.Contains(t, r.ok("read_file", "path", "n.ipynb"), "3\t[cell 2: code]\n4\tx = \"a\"\n5\ty\n6\t[output]\n7\tseen\n")
	assert.Equal(t, "1\t{\"cells\": [{\n", r.ok("read_file", "path", "broken.ipynb"))
	r.fails("cells [1 2]", "edit_file", "path", "n.ipynb", "old_text", "x", "new_text", "z")
	r.ok("edit_file", "path", "n.ipynb", "old_text", "\"a\"\ny", "new_text", "1 < 2\né\nz")
	assert.Equal(t, notebook(`    "x = 1 < 2\n",`+"\n"+`    "é\n",`+"\n"+`    "z"`), r.tree()["n.ipynb"])
	r.ok("edit_file", "path", "n.ipynb", "old_text", `"cell_type": "markdown"`, "new_text", `"cell_type": "raw"`)
	assert.Contains(t, r.ok("read_file", "path", "n.ipynb"), "[cell 1: raw]")
}

func TestNoOptionOfGrepShowsASecret(t *testing.T) {
	r := newRig(t, map[string]string{"f": "start\nAPI_KEY=q7Zp2LmX9vB4nR8tK3wY\n"})
	assert.NotContains(t, r.ok("grep", "pattern", "start", "context", 1), "q7Zp")
	assert.NotContains(t, r.ok("grep", "pattern", "start.*", "multiline", true), "q7Zp")
	assert.Contains(t, r.ok("grep", "pattern", "API", "exclude_pattern", "q7Zp"), "f:2:")
	for _, option := range []string{"files_only", "count", "only_matching", "multiline"} {
		assert.Equal(t, "[no matches]", r.ok("grep", "pattern", "=q7Zp", option, true), option)
	}
}

func TestGlobsChooseFromTheProjectDown(t *testing.T) {
	r := newRig(t, map[string]string{".gitignore": "out/\n", "a.go": "x", "a_test.go": "x", "vendor/b.go": "x", "My Docs/c.md": "x", "out/d.o": "x"})
	for glob, want := range map[string]string{
		"*.go !*_test.go !vendor/": "a.go\n", "./*.go": "a.go\na_test.go\n", "My Docs/*": "My Docs/c.md\n", "!*.go": "My Docs/c.md\n",
	} {
		assert.Equal(t, want, r.ok("grep", "pattern", "x", "glob", glob, "files_only", true), glob)
	}
	assert.Equal(t, "vendor/b.go:1:x\n", r.ok("grep", "pattern", "x", "path", "vendor/*.go"))
	assert.Contains(t, r.ok("grep", "pattern", "x", "glob", "*.o"), "no file was searched")
	assert.Contains(t, r.ok("list_dir", "glob", "*.o"), "git ignores them]\nout/d.o")
}
