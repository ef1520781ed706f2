package checkpoint

import (
	"flag"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"workbench/cmd/testkit/need"
	_ "workbench/cmd/testkit/seeded"
	"workbench/modes/prompt/tools"
	"workbench/transcript"
)

type project struct {
	t   require.TestingT
	dir string
	Journal
}

func newProject(t *testing.T) project {
	return project{t, tools.Resolve("/", t.TempDir()), Journal{transcript.NewLog()}}
}

func (p project) exchange() transcript.ID {
	return p.Log.Add(transcript.Block{Kind: transcript.Prompt})
}

// edit writes as the model does. A nil content deletes.
func (p project) edit(exchange transcript.ID, name string, content []byte) {
	before, err := Read(filepath.Join(p.dir, name))
	require.NoError(p.t, err)
	if content != nil || before.Exists() {
		require.NoError(p.t, p.Write(exchange, []Edit{{filepath.Join(p.dir, name), before, File{content, before.Mode}}}))
	}
}

func (p project) sh(script string) {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = p.dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + p.dir, "GIT_CONFIG_NOSYSTEM=1"}
	output, err := cmd.CombinedOutput()
	require.NoError(p.t, err, "%s", output)
}

func (p project) tree() map[string]File {
	files := map[string]File{}
	require.NoError(p.t, filepath.WalkDir(p.dir, func(path string, e fs.DirEntry, err error) error {
		if err == nil && e.Type().IsRegular() {
			files[path], err = Read(path)
		}
		return err
	}))
	return files
}

func TestUndoAndRedoWalkThroughEveryState(t *testing.T) {
	base := newProject(t)
	require.NoError(t, flag.Set("rapid.steps", "8")) // each step waits for the disk
	rapid.Check(t, func(t *rapid.T) {
		dir, err := os.MkdirTemp(base.dir, "")
		require.NoError(t, err)
		p := project{t, dir, Journal{transcript.NewLog()}}
		require.NoError(t, os.WriteFile(dir+"/a", []byte("start"), 0o640))
		states, at := []map[string]File{p.tree()}, 0
		t.Repeat(map[string]func(*rapid.T){
			"turn": func(t *rapid.T) {
				exchange := p.exchange()
				p.edit(exchange, "a", append([]byte{}, rapid.StringMatching("(start)?[ab]{0,4}").Draw(t, "content")...))
				p.edit(exchange, "d/e/b", rapid.SampledFrom([][]byte{nil, {}, []byte("start\xe9")}).Draw(t, "other"))
				states, at = append(states[:at+1], p.tree()), at+1
			},
			"undo": func(t *rapid.T) {
				plan := p.PlanUndo()
				if require.Equal(t, at > 0, plan != nil); plan != nil {
					require.NoError(t, plan.Apply())
					at--
				}
			},
			"redo": func(t *rapid.T) {
				plan := p.PlanRedo()
				if require.Equal(t, at < len(states)-1, plan != nil); plan != nil {
					require.NoError(t, plan.Apply())
					at++
				}
			},
			"": func(t *rapid.T) { require.True(t, maps.EqualFunc(states[at], p.tree(), File.Equal)) },
		})
	})
}

func TestUndoKeepsWhatSomeoneElseWrote(t *testing.T) {
	p := newProject(t)
	p.sh("echo 0 >after; echo 0 >between; echo 0 >plain")
	exchange := p.exchange()
	for _, name := range []string{"after", "between", "plain", "new/deep/file"} {
		p.edit(exchange, name, []byte("1\n"))
	}
	p.sh("echo mine >>between; echo mine >>after; chmod 700 plain")
	p.edit(exchange, "between", []byte("2\nmine\n"))

	plan := p.PlanUndo()
	require.Equal(t, []Conflict{{p.dir + "/after", errEditedSince}, {p.dir + "/between", errEditedSince}}, plan.Conflicts)
	require.NoError(t, plan.Apply())
	p.sh("grep -q mine after; grep -q mine between; grep -q 0 plain; test -x plain; test ! -e new")

	plan = p.PlanRedo()
	p.sh("echo while asking >plain")
	require.ErrorIs(t, plan.Apply(), ErrChanged)
	p.sh("grep -q asking plain; test ! -e new")
}

func TestSmallEditsOfALargeFileAreStoredSmall(t *testing.T) {
	p := newProject(t)
	text := strings.Repeat("a line of a large file\n", 50000)
	p.edit(p.exchange(), "f", []byte(text))
	stored := 0
	p.Log.Observe(func(op transcript.Op) { stored += len(op.Text) })
	p.edit(p.exchange(), "f", []byte(text[:500000]+"change"+text[500000:]))
	require.Less(t, stored, 1000)
}

func TestADamagedCopyIsNotRestored(t *testing.T) {
	p := newProject(t)
	p.sh("printf old >f")
	p.edit(p.exchange(), "f", []byte("new"))
	p.Log.Set(contentFact+versionOf(File{Data: []byte("old")}).Hash, `{"head":9}`)
	require.Equal(t, []Conflict{{p.dir + "/f", errDamaged}}, p.PlanUndo().Conflicts)
}

func TestWhatACommandDidIsUndoneWithoutTouchingGit(t *testing.T) {
	need.Program(t, "git")
	p := newProject(t)
	p.sh(`git init -q; echo '*.crlf text eol=crlf' >.gitattributes
		mkdir sub; for f in clean dirty sub/gone mode same 'odd name'; do echo "$f" >"$f"; done; printf 'a\r\nb\r\n' >x.crlf; : >empty
		git add .; echo unstaged >>dirty; echo mine >untracked`)
	before, exchange := p.tree(), p.exchange()
	p.edit(exchange, "written", []byte("by the model"))

	var w Watcher
	require.NoError(t, w.Around(t.Context(), p.Journal, exchange, []string{p.dir}, nil, func() {
		p.sh(`for f in clean dirty x.crlf empty written 'odd name'; do echo changed >>"$f"; done; rm -r sub; chmod +x mode; touch same`)
	}))
	plan := p.PlanUndo()
	require.Len(t, plan.Steps, 8)
	require.True(t, plan.HasCommandChanges())
	require.NoError(t, plan.Apply())
	require.Equal(t, before, p.tree())
}

func TestMovedAndNamedFilesAreUndone(t *testing.T) {
	need.Program(t, "git")
	p := newProject(t)
	p.sh(`git init -q; mkdir old; echo 1 >old/a; echo 2 >b; git add .; echo mine >untracked; echo mine >bystander`)
	before := p.tree()

	var w Watcher
	require.NoError(t, w.Around(t.Context(), p.Journal, p.exchange(), []string{p.dir}, []string{p.dir + "/untracked", p.dir + "/made"}, func() {
		p.sh(`mv old new; mv b untracked new; echo 3 >made`)
	}))
	require.NoError(t, p.PlanUndo().Apply())
	require.Equal(t, before, p.tree())
}
