package notebooks

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/fake"
	"workbench/kernel"
	"workbench/modes/code/lineage"
	"workbench/transcript"
)

// recordingKernel notes the cells that it is asked to run.
type recordingKernel struct {
	language string
	ran      []string
}

func (k *recordingKernel) Specs() []kernel.Spec        { return nil }
func (k *recordingKernel) Start(context.Context) error { return nil }
func (k *recordingKernel) Language() string            { return k.language }

func (k *recordingKernel) MayRerun(context.Context, []*transcript.Block, string) bool { return false }

func (k *recordingKernel) Rerun(_ context.Context, cells []*transcript.Block) (string, error) {
	for _, cell := range cells {
		k.ran = append(k.ran, cell.Text)
	}
	return "them", nil
}

// open has a session of one shown and one private cell.
func open(t *testing.T, k *recordingKernel) (*fake.Host, *Notebooks) {
	host := fake.NewHost(t, "")
	host.Log().Add(transcript.Block{Kind: transcript.Code, Text: "shown = 1"})
	host.Log().Add(transcript.Block{Kind: transcript.Code, Text: "unseen = 2", Private: true})
	return host, New(Options{
		Host: host, Kernel: k,
		RedactGroups:  func(*transcript.Log, []transcript.Group) int { return 0 },
		AddsPrivately: func(context.Context) bool { return false },
	})
}

func TestSaveLeavesOutWhatIsHiddenAndOverwritesOnlyWhenTold(t *testing.T) {
	host, n := open(t, &recordingKernel{})
	saved := func() string {
		text, err := os.ReadFile(filepath.Join(host.Dir(), "my work.py"))
		require.NoError(t, err)
		return string(text)
	}
	assert.Contains(t, host.MustRun(n.Commands(), "/save my work.py"), "Left out 1 hidden block")
	_, err := host.Run(n.Commands(), "/save my work.py --all")
	require.ErrorContains(t, err, "--force")
	assert.NotContains(t, saved(), "unseen")
	host.MustRun(n.Commands(), `/save --force "my work.py" --all`)
	assert.Contains(t, saved(), "unseen")
}

func TestLoadRunsOnlyShownCellsWithConsentInTheirOwnLanguage(t *testing.T) {
	for _, c := range []struct {
		flag, language string
		ran            []string
	}{
		{"--run", "python", []string{"shown = 1"}},
		{"--no-run", "python", nil},
		{"", "python", nil},
		{"--run", "julia", nil},
	} {
		k := &recordingKernel{language: c.language}
		host, n := open(t, k)
		host.MustRun(n.Commands(), "/save work --all")
		assert.Contains(t, host.MustRun(n.Commands(), "/load work.ipynb "+c.flag), "Loaded 2 exchanges")
		assert.Equal(t, c.ran, k.ran, c)
	}
}

func TestAWrongArgumentIsNamed(t *testing.T) {
	host, n := open(t, &recordingKernel{})
	for line, cause := range map[string]string{"/save a.docx": "a.docx", "/save a --al": "no --al", "/save --all": "file's name", "/load .": "not a file"} {
		_, err := host.Run(n.Commands(), line)
		assert.ErrorContains(t, err, cause)
	}
}

func TestANumberThatIsNoExchangeEndsTheName(t *testing.T) {
	host, n := open(t, &recordingKernel{})
	for argument, want := range map[string][2]string{
		"report 2024":            {"report 2024.ipynb", ""},
		"week 1 2024-05 --force": {"week 1 2024-05.ipynb", ""},
		"part 1 --for 2":         {"part 1.ipynb", ""},
		"part 1-2":               {"part.ipynb", "1-2"},
		"report.md 2024":         {"report.md", "2024"},
		`"report" 2024`:          {"report.ipynb", "2024"},
	} {
		a, err := n.parseSave(argument)
		require.NoError(t, err)
		assert.Equal(t, filepath.Join(host.Dir(), want[0]), a.path)
		assert.Equal(t, want[1], a.numbers, argument)
	}
}

func TestOnlyReferencesToResultsAreRenumbered(t *testing.T) {
	places := map[string]int{"7": 1, "8": 2}
	const source = `a.merge(_%s, suffixes=('_7', "_8")); row._7; f'{a}_7 {Out[%s]}'`
	assert.Equal(t, fmt.Sprintf(source, "1", "2"), renumbered(fmt.Sprintf(source, "7", "8"), []string{"_7", "Out"}, places))
	assert.Equal(t, "print('a _7')", renumbered("print('a _7')", []string{"print"}, places))
}

func TestAFileIsNotReplacedWithNothing(t *testing.T) {
	host, n := open(t, &recordingKernel{})
	n.opts.Lineage = &lineage.Tracker{}
	host.MustRun(n.Commands(), "/save work.md")
	_, err := host.Run(n.Commands(), "/save work.md 2 --force")
	assert.ErrorContains(t, err, "nothing to save")
}
