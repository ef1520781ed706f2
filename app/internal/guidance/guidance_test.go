package guidance

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/kernel/sys"
)

func tree(t *testing.T, files map[string]string) string {
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return root
}

func instructionsIn(repository string, folders []string) ([]Instruction, []error) {
	var in Instructions
	for _, folder := range folders {
		in.ReadFolder(repository, folder)
	}
	return in.Found, in.Problems
}

func TestInstructionsRunFromTheRootDown(t *testing.T) {
	root := tree(t, map[string]string{
		"AGENTS.md": "\uFEFFone\r\n", "WORKBENCH.md": "two", "CLAUDE.md": "not beside those",
		"a/claude.md": "three", "a/b/AGENTS.md": strings.Repeat("x", 200<<10), "a/b/c/AGENTS.md": "not below",
	})
	found, problems := instructionsIn(root, InstructionFolders(root, filepath.Join(root, "a/b")))
	var texts []string
	for _, instruction := range found {
		texts = append(texts, instruction.Text)
	}
	assert.Equal(t, []string{"one", "two", "three"}, texts)
	assert.ErrorContains(t, errors.Join(problems...), "a/b/AGENTS.md is left out: it has 200 KB")
}

func TestClaudeImportsStayInTheRepository(t *testing.T) {
	text := "See @docs/style.md, @.env, @../diary.md and @gone.md. Not me@no.md, `@no.md` or\n```\n@no.md\n```\n@link.md"
	home := tree(t, map[string]string{
		"diary.md": "private", "repo/.env": "private", "repo/no.md": "no", "repo/CLAUDE.md": text,
		"repo/docs/style.md": "@./more.md\r\n", "repo/docs/more.md": "round to @../CLAUDE.md",
	})
	root := filepath.Join(home, "repo")
	require.NoError(t, os.Symlink("../diary.md", filepath.Join(root, "link.md")))
	found, problems := instructionsIn(root, []string{root})
	assert.Equal(t, []Instruction{
		{root + "/CLAUDE.md", text}, {root + "/docs/style.md", "@./more.md"}, {root + "/docs/more.md", "round to @../CLAUDE.md"},
	}, found)
	assert.ErrorContains(t, errors.Join(problems...), "link.md is left out")
}

func TestAProjectCannotLinkToTheUsersOtherFiles(t *testing.T) {
	home := tree(t, map[string]string{"diary.md": "private", "repo/.env": "private", "repo/docs/rules.md": "rules", "repo/skills/README.md": ""})
	root := filepath.Join(home, "repo")
	for link, target := range map[string]string{
		"AGENTS.md": "../diary.md", "WORKBENCH.md": ".env", "docs/AGENTS.md": "rules.md", "skills/leak.md": "../../diary.md",
	} {
		require.NoError(t, os.Symlink(target, filepath.Join(root, link)))
	}
	require.NoError(t, sys.MakeNamedPipe(filepath.Join(root, "skills/pipe.md")))
	found, problems := instructionsIn(root, InstructionFolders(root, filepath.Join(root, "docs")))
	assert.Equal(t, []Instruction{{filepath.Join(root, "docs/AGENTS.md"), "rules"}}, found)
	assert.Len(t, problems, 2)
	skills, _, problems := FindSkills([]Folder{{Path: filepath.Join(root, "skills"), Repository: root}}, nil)
	assert.Empty(t, skills)
	assert.Len(t, problems, 2)
}

func TestSkills(t *testing.T) {
	root := tree(t, map[string]string{
		"user/pdf/SKILL.md":    "---\nname: pdf\ndescription: loses\n---\n",
		"user/Plain Notes.md":  "\n# Take notes\nBody",
		"project/pdf/skill.md": "\uFEFF\r\n--- \r\nName: pdf\r\n\r\ndescription: Use when: it's a PDF\r\nmetadata:\r\n  a: b\r\n---\r\nBody\r\n---\r\nMore",
		"project/folded.md":    "---\ndescription: >\n  two\n  lines\nargument-hint: [number] [priority]\ndisable_model_invocation: yes\n---",
		"project/unsure.md":    "---\ndescription: [WIP] a\ndisable-model-invocation: maybe\n---",
		"project/open.md":      "\n---\nname: open\n",
		"project/tabbed.md":    "---\nname: tabbed\nmetadata: a: b\n---\n",
	})
	skills, _, problems := FindSkills([]Folder{{Path: root + "/user"}, {Path: root + "/none"}, {Path: root + "/project", Repository: root}}, func() bool { return true })
	described := map[string]string{}
	for _, skill := range skills {
		described[skill.Name] = skill.Description
	}
	require.Equal(t, map[string]string{"folded": "two lines", "pdf": "Use when: it's a PDF", "plain-notes": "Take notes"}, described)
	assert.True(t, skills[0].UserOnly)
	assert.Regexp(t, `open.md:2: .*no closing.*\n.*tabbed.md:3: .*\n.*unsure.md:3: .*true or false`, errors.Join(problems...).Error())
	text, _, err := skills[1].Load(Use{})
	require.NoError(t, err)
	assert.True(t, strings.HasSuffix(text, "/project/pdf.\n\nBody\n---\nMore"), text)
}

func TestMemoryKeepsTheUsersLayout(t *testing.T) {
	path := filepath.Join(tree(t, map[string]string{"m.md": "# Work\r\n\r\n* tabs\r\n  in Go\r\nplain line\r\n"}), "m.md")
	memory := Memory(path)
	require.NoError(t, memory.Add("new\n# note"))
	require.NoError(t, memory.Add("new # note"))
	notes, err := memory.Notes()
	require.NoError(t, err)
	assert.Equal(t, []string{"tabs in Go", "plain line", "new # note"}, notes)
	_, err = memory.Remove("n")
	assert.ErrorContains(t, err, "3 notes match")
	removed, err := memory.Remove("1")
	require.NoError(t, err)
	assert.Equal(t, "tabs in Go", removed)
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "# Work\r\n\r\nplain line\r\n- new # note\r\n", string(data))
}

func FuzzDocument(f *testing.F) {
	f.Add("\n---\ndescription: a: b\nx: [1]\n---\nbody")
	f.Fuzz(func(t *testing.T, text string) {
		if doc, err := parseDocument("f", text); err != nil {
			assert.Regexp(t, `^f:\d+: `, err.Error())
		} else {
			assert.Contains(t, text, doc.body)
		}
	})
}
