package lineage

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"workbench/kernel"
	"workbench/transcript"
)

type session struct {
	Tracker
	log    *transcript.Log
	kernel string
}

func newSession() *session { return &session{log: transcript.NewLog()} }

// ran records a cell. Each argument is a list of names.
func (s *session) ran(reads, writes, changes string) transcript.ID {
	return s.ranWith(&kernel.Effects{Reads: strings.Fields(reads), Writes: strings.Fields(writes), Changes: strings.Fields(changes)})
}

func (s *session) ranWith(effects *kernel.Effects) transcript.ID {
	id := s.log.Add(transcript.Block{Kind: transcript.Code})
	s.Ran(s.log, Run{Block: id, Kernel: s.kernel, Effects: effects})
	return id
}

func (s *session) standings() (all []transcript.Standing) {
	for _, b := range s.log.Snapshot().Blocks {
		all = append(all, b.Meta.Standing())
	}
	return all
}

// needs asks a tracker that has only the log to go by. A step that is no block is 0.
func (s *session) needs(id transcript.ID) (blocks []transcript.ID) {
	plan, _ := new(Tracker).Needs(s.log, []transcript.ID{id})
	for _, step := range plan.Steps {
		blocks = append(blocks, step.Block)
	}
	return blocks
}

func TestUndoAndRedoMoveTheMarks(t *testing.T) {
	s := newSession()
	s.ran("", "df", "")
	s.ran("df", "", "")
	call := s.ran("df", "", "df")
	s.ran("df", "", "")
	require.Equal(t, []transcript.Standing{"", "stale", "", ""}, s.standings())
	undo := Undo{Calls: []transcript.ID{call}, Names: []string{"df"}}
	s.Restored(s.log, undo)
	require.Equal(t, []transcript.Standing{"", "", "undone", "stale"}, s.standings())
	require.Equal(t, []transcript.ID{1, 5}, s.needs(s.ran("df", "", "")))
	undo.Redo = true
	s.Restored(s.log, undo)
	require.Equal(t, []transcript.Standing{"", "stale", "", "", "stale"}, s.standings())
	require.Equal(t, []transcript.ID{1, 3, 6}, s.needs(s.ran("df", "", "")))
}

func TestAnUndoneCallThatIsStillNeededIsUndoneInThePlan(t *testing.T) {
	s := newSession()
	s.ran("", "df", "")
	call := s.ran("df", "np", "df")
	s.Restored(s.log, Undo{Calls: []transcript.ID{call}, Names: []string{"df"}})
	require.Equal(t, []transcript.ID{1, 0, 2, 0, 3}, s.needs(s.ran("df np", "", "")))
}

func TestARunWithUnknownEffectsDependsOnAllInItsKernel(t *testing.T) {
	s := newSession()
	s.ran("", "x", "")
	s.kernel = "restarted"
	s.ran("", "a", "")
	s.ranWith(nil)
	s.ran("", "b", "")
	require.Equal(t, []transcript.ID{2, 3, 5}, s.needs(s.ran("x", "", "")))
}

func TestAFileThatWasChangedOutsideIsNotWrittenAgain(t *testing.T) {
	s := newSession()
	file := []string{"file:/a"}
	s.ranWith(&kernel.Effects{Writes: file, Left: map[string]int64{file[0]: 1}})
	s.kernel = "restarted"
	require.Equal(t, []transcript.ID{1, 2}, s.needs(s.ranWith(&kernel.Effects{Reads: file, Modified: map[string]int64{file[0]: 1}})))
	last := s.ranWith(&kernel.Effects{Reads: file, Modified: map[string]int64{file[0]: 2}})
	plan, _ := s.Needs(s.log, []transcript.ID{last})
	require.Equal(t, []Step{{Block: last, Reads: file, Files: []File{{Path: "/a", Modified: time.UnixMilli(2)}}}}, plan.Steps)
}

func BenchmarkACellAfterTenThousand(b *testing.B) {
	s := newSession()
	count := 0
	next := func() {
		count++
		s.ran(fmt.Sprintf("pd df v%d", count%50), fmt.Sprint("v", (count+1)%50), "")
	}
	for count < 10_000 {
		next()
	}
	for b.Loop() {
		next()
	}
}
