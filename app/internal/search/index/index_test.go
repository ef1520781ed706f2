package index

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// text is a source with a unit for each line. An empty line is a hidden one.
type text struct {
	name       string
	version    int
	lines      []string
	unreadable bool
}

func (s *text) Name() string          { return s.name }
func (s *text) Stamp() string         { return fmt.Sprint(s.version) }
func (s *text) Changed() bool         { return s.unreadable }
func (s *text) MayHold([]string) bool { return true }

func (s *text) Read(wanted func(uint32) bool) (units []Unit) {
	for i, line := range s.lines {
		if line != "" && !s.unreadable && wanted(uint32(i)) {
			units = append(units, Unit{ID: uint32(i), Heading: fmt.Sprintf("%s#%d", s.name, i), Body: line})
		}
	}
	return units
}

func animals() *text { return &text{name: "animals", lines: []string{"walrus tusk", "narwhal tusk"}} }

func newIndex(t *testing.T) Index { return Index{Dir: filepath.Join(t.TempDir(), "index")} }

func open(t *testing.T, x Index, sources ...Source) *View {
	v, err := x.Open(t.Context(), Update{Sources: sources})
	require.NoError(t, err)
	t.Cleanup(v.Close)
	return v
}

// find lists the headings of the hits, best first.
func find(t *testing.T, v *View, words string) (headings []string) {
	hits, _, err := v.Search(t.Context(), Query{Text: words, Most: 1000})
	assert.NoError(t, err)
	for _, hit := range hits {
		headings = append(headings, hit.Heading)
	}
	return headings
}

func segmentFiles(t *testing.T, x Index) []string {
	paths, err := filepath.Glob(filepath.Join(x.Dir, "*"+segmentExtension))
	require.NoError(t, err)
	return paths
}

func stored(t *testing.T, x Index) string {
	var all strings.Builder
	for _, path := range segmentFiles(t, x) {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		all.Write(data)
	}
	return all.String()
}

var byLength = Embedder{Model: "length", Embed: func(_ context.Context, texts []string) (vectors [][]float32, _ error) {
	for _, text := range texts {
		vectors = append(vectors, []float32{1, float32(len(text)), -2})
	}
	return vectors, nil
}}

func embed(t *testing.T, v *View) {
	_, err := v.Embed(t.Context(), byLength)
	require.NoError(t, err)
}

func TestADamagedFileCanBeSearchedAndIsMended(t *testing.T) {
	x := newIndex(t)
	embed(t, open(t, x, animals()))
	whole := []byte(stored(t, x))
	var damaged [][]byte
	for at := range whole {
		flipped := slices.Clone(whole)
		flipped[at] ^= 0x55
		damaged = append(damaged, flipped, whole[:at])
	}
	for section := range sectionCount - 1 {
		moved := slices.Clone(whole)
		moved[len(magic)+4*section]--
		moved[len(magic)+4*section+4]++
		damaged = append(damaged, moved)
	}
	for i, data := range damaged {
		require.NoError(t, os.WriteFile(segmentFiles(t, x)[0], data, 0o600))
		v := open(t, x, animals())
		_, _, err := v.Search(t.Context(), Query{Text: "walrus tusk", Most: 5, Model: byLength.Model, Vector: []float32{1, 4, -2}})
		require.NoError(t, err)
		v.Close()
		v, err = x.Open(t.Context(), Update{Sources: []Source{animals()}, Verify: true})
		require.NoError(t, err)
		require.Equal(t, []string{"animals#0", "animals#1"}, find(t, v, "walrus tusk"), "damage %d", i)
		v.Close()
		require.Len(t, segmentFiles(t, x), 1)
	}
}

func TestAFileCutShortWhileItIsMappedIsAnError(t *testing.T) {
	x := newIndex(t)
	v := open(t, x, animals())
	require.NoError(t, os.Truncate(segmentFiles(t, x)[0], 0))
	_, _, err := v.Search(t.Context(), Query{Text: "walrus", Most: 5})
	require.ErrorIs(t, err, errDamaged)
	_, err = v.Embed(t.Context(), byLength)
	require.ErrorIs(t, err, errDamaged)
	require.Zero(t, v.Tally("", func(string) bool { return true }).Units)
	require.NotPanics(t, func() { v.Unembedded("") })
	require.Equal(t, []string{"animals#0"}, find(t, open(t, x, animals()), "walrus"))
}

func TestAnIndexThatCannotBeWrittenStillAnswers(t *testing.T) {
	x := newIndex(t)
	require.NoError(t, os.WriteFile(x.Dir, nil, 0o600))
	v := open(t, x, animals())
	require.Error(t, v.Unsaved)
	require.Equal(t, []string{"animals#0"}, find(t, v, "walrus"))
}

func TestACopiedFileGivesNoHitTwice(t *testing.T) {
	x := newIndex(t)
	open(t, x, animals())
	require.NoError(t, os.WriteFile(filepath.Join(x.Dir, "copy"+segmentExtension), []byte(stored(t, x)), 0o600))
	require.Equal(t, []string{"animals#0"}, find(t, open(t, x, animals()), "walrus"))
}

func TestASourceThatCouldNotBeReadIsTriedAgain(t *testing.T) {
	x, source := newIndex(t), animals()
	source.unreadable = true
	require.Empty(t, find(t, open(t, x, source), "walrus"))
	source.unreadable = false
	require.Equal(t, []string{"animals#0"}, find(t, open(t, x, source), "walrus"))
}

func TestOnlyItsOwnerCanReadTheIndex(t *testing.T) {
	x := newIndex(t)
	embed(t, open(t, x, animals()))
	paths, err := filepath.Glob(filepath.Join(x.Dir, "*"))
	require.NoError(t, err)
	for _, path := range append(paths, x.Dir) {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Zero(t, info.Mode().Perm()&0o077, path)
	}
}

func TestRereadingDropsASecretAndKeepsTheOtherVectors(t *testing.T) {
	x, source := newIndex(t), animals()
	embed(t, open(t, x, source))
	source.lines[0] = "[REDACTED] tusk"
	v, err := x.Open(t.Context(), Update{Sources: []Source{source}, Reread: func(string) bool { return true }})
	require.NoError(t, err)
	defer v.Close()
	require.NotContains(t, stored(t, x), "walrus")
	require.Equal(t, 1, v.Unembedded(byLength.Model))
}

// Each change locks a descriptor of its own, so goroutines contend as processes do.
func TestUpdatesAtOnceEachSeeTheirOwnSources(t *testing.T) {
	x := newIndex(t)
	var writers sync.WaitGroup
	for writer := range 4 {
		writers.Go(func() {
			for round := range 10 {
				own := &text{name: "own", version: 100*writer + round, lines: []string{fmt.Sprintf("w%dr%d", writer, round)}}
				v, err := x.Open(t.Context(), Update{Sources: []Source{animals(), own}})
				if !assert.NoError(t, err) {
					return
				}
				if _, err := v.Embed(t.Context(), byLength); err != nil {
					assert.ErrorIs(t, err, ErrBusy)
				}
				assert.Equal(t, []string{"own#0"}, find(t, v, own.lines[0]))
				assert.Equal(t, []string{"animals#0"}, find(t, v, "walrus"))
				v.Close()
			}
		})
	}
	writers.Wait()
	v := x.Peek()
	defer v.Close()
	require.Equal(t, 2, v.Tally("", func(string) bool { return true }).Sources)
}

// scan lists the units that hold every word.
func scan(sources []Source, query string) (headings []string) {
	for _, source := range sources {
		for _, unit := range source.Read(everyUnit) {
			lacks := func(word string) bool { return !strings.Contains(strings.ToLower(unit.Body), strings.ToLower(word)) }
			if !slices.ContainsFunc(strings.Fields(query), lacks) {
				headings = append(headings, unit.Heading)
			}
		}
	}
	return headings
}

func TestAddingHidingAndDeletingAgreeWithAPlainScan(t *testing.T) {
	pieces := []string{"plot", "Plotting", "rain", "the", "a", "x", "42", "É", "İ", "日本", "e\u0301", "->", ".", "_", "\x00", "\xff", " ", " ", " ", "\n"}
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 1))
		phrase := func(most int) (joined string) {
			for range 1 + random.IntN(most) {
				joined += pieces[random.IntN(len(pieces))]
			}
			return joined
		}
		x := newIndex(t)
		var sources []Source
		var gone []string // the first word of each line that was hidden or deleted
		hide := func(source *text, line int) {
			if first, _, found := strings.Cut(source.lines[line], " "); found {
				gone = append(gone, first)
			}
			source.lines[line] = ""
		}
		for step := range 80 {
			if len(sources) == 0 || random.IntN(4) == 0 {
				sources = append(sources, &text{name: fmt.Sprint("s", step), lines: []string{""}})
			}
			at := random.IntN(len(sources))
			source := sources[at].(*text)
			source.version++
			switch random.IntN(12) {
			case 0:
				for line := range source.lines {
					hide(source, line)
				}
				sources = slices.Delete(sources, at, at+1)
				require.NoError(t, x.Forget(t.Context(), func(name string) bool { return name == source.name }))
			case 1, 2, 3:
				hide(source, random.IntN(len(source.lines)))
			default:
				for range 3 {
					source.lines = append(source.lines, fmt.Sprintf("mark%dn%dz %s", step, len(source.lines), phrase(12)))
				}
			}
			v := open(t, x, sources...)
			for range 5 {
				query := phrase(4) + pieces[random.IntN(slices.Index(pieces, " "))]
				want, got := scan(sources, query), find(t, v, query)
				require.ElementsMatch(t, want, got[:min(len(want), len(got))], "seed %d, step %d, query %q", seed, step, query)
			}
			if step%10 == 0 {
				embed(t, v)
			}
			v.Close()
			files := stored(t, x)
			for _, word := range gone {
				require.NotContains(t, files, word, "seed %d, step %d", seed, step)
			}
		}
	}
}
