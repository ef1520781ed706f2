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

	"workbench/app/internal/undo/blobs"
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
	return project{t, tools.Resolve("/", t.TempDir()), Journal{transcript.NewLog(), blobs.Store(t.TempDir())}}
}

func (p project) exchange() transcript.ID {
	return p.Log.Add(transcript.Block{Kind: transcript.Prompt})
}

// edit writes as the model does. A nil content deletes.
func (p project) edit(exchange transcript.ID, name string, content []byte) {
	before, err := Read(filepath.Join(p.dir, name))
	require.NoError(p.t, err)
	if content != nil || before.Exists() {
		require.NoError(p.t, p.Write(exchange, []Edit{{Path: filepath.Join(p.dir, name), Before: before, After: File{content, before.Mode}}}))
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
		p := project{t, dir, Journal{transcript.NewLog(), base.Store}}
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
				require.Equal(t, at > 0, plan != nil)
				if plan != nil {
					require.NoError(t, plan.Apply())
					at--
				}
			},
			"redo": func(t *rapid.T) {
				plan := p.PlanRedo()
				require.Equal(t, at < len(states)-1, plan != nil)
				if plan != nil {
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
	require.Equal(t, []Conflict{{Path: Path(p.dir + "/after"), Why: errEditedSince}, {Path: Path(p.dir + "/between"), Why: errEditedSince}}, plan.Conflicts)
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
	edited := []byte(text[:500000] + "change" + text[500000:])
	p.edit(p.exchange(), "f", edited)
	stored, found := p.Store.Size(blobs.Hash(edited) + deltaSuffix)
	require.True(t, found)
	require.Less(t, stored, int64(1000))
}

func TestADamagedCopyIsNotRestored(t *testing.T) {
	p := newProject(t)
	p.sh("printf old >f")
	p.edit(p.exchange(), "f", []byte("new"))
	require.NoError(t, p.Store.Put(blobs.Hash([]byte("old"))+deltaSuffix, []byte(`{"head":9}`)))
	require.Equal(t, []Conflict{{Path: Path(p.dir + "/f"), Why: errDamaged, Lost: true}}, p.PlanUndo().Conflicts)
}
