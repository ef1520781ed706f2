package index

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

const (
	embedTogether = 32
	// saveEvery bounds the work that a crash loses.
	saveEvery = 1024
	// lastSave is how long the vectors in hand may wait for the index, once the work has been called off.
	lastSave = 50 * time.Millisecond
)

// ErrBusy means that the passages are being embedded already, here or in another process.
var ErrBusy = errors.New("the index is being embedded elsewhere")

// Embedder is an embedding model.
type Embedder struct {
	Model string
	// Embed returns a vector for each text, all of one length.
	Embed func(ctx context.Context, texts []string) ([][]float32, error)
}

// Unembedded counts the passages that lack a model's vector.
func (v *View) Unembedded(model string) (count int) {
	_ = guarded(func() error { // a search reports the fault
		for _, s := range v.segments {
			for i := range s.passages() {
				if s.space.model != model || !s.isEmbedded(i) {
					count++
				}
			}
		}
		return nil
	})
	return count
}

// lacking returns the hashes of the passages without a vector, by the place of their source.
func (v *View) lacking(model string) map[int]map[uint64]bool {
	lacking := map[int]map[uint64]bool{}
	for _, s := range v.segments {
		for i := range s.passages() {
			if s.space.model == model && s.isEmbedded(i) {
				continue
			}
			place := v.places[s.sources[s.sourceOf(s.unitOf(i))].name]
			if lacking[place] == nil {
				lacking[place] = map[uint64]bool{}
			}
			lacking[place][s.passage(i).hash] = true
		}
	}
	return lacking
}

// Embed gives a vector to the passages that lack one, in the order of their sources. Later Views have them.
// Each text is read anew, and is sent only while its source is as it was then. outdated names the
// sources that no longer read as they were indexed.
func (v *View) Embed(ctx context.Context, with Embedder) (outdated []string, err error) {
	if v.Unsaved != nil {
		return nil, v.Unsaved
	}
	lock := flock.New(filepath.Join(v.index.Dir, "embedding"))
	defer lock.Close()
	locked, err := lock.TryLock()
	if !locked {
		return nil, errors.Join(ErrBusy, err)
	}
	e := embedding{index: v.index, with: with}
	e.reset()
	var lacking map[int]map[uint64]bool
	err = guarded(func() error {
		lacking = v.lacking(with.Model)
		return nil
	})
	if err != nil {
		return nil, err
	}
	for place, source := range v.sources {
		if len(lacking[place]) == 0 {
			continue
		}
		err = e.add(ctx, source, lacking[place])
		if err != nil {
			break
		}
		if len(lacking[place]) > 0 {
			outdated = append(outdated, source.Name())
		}
	}
	if err == nil {
		err = e.send(ctx)
	}
	if ctx.Err() != nil {
		soon, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastSave)
		defer cancel()
		ctx = soon
	}
	return outdated, errors.Join(err, e.save(ctx))
}

type embedding struct {
	index Index
	with  Embedder

	unsent []unsent
	space  space
	// vectors wait to be saved, for the sources with these names.
	vectors map[uint64]vector
	names   map[string]bool
}

type unsent struct {
	source Source
	text   string
}

func (e *embedding) reset() { e.vectors, e.names = map[uint64]vector{}, map[string]bool{} }

// add embeds the lacking passages of a source, and takes those that it finds off the list.
func (e *embedding) add(ctx context.Context, source Source, lacking map[uint64]bool) error {
	for _, unit := range source.Read(everyUnit) {
		for _, text := range unit.passages() {
			if !lacking[hashOf(text)] {
				continue
			}
			delete(lacking, hashOf(text))
			e.unsent = append(e.unsent, unsent{source, text})
			if len(e.unsent) < embedTogether {
				continue
			}
			if err := e.send(ctx); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

func (e *embedding) send(ctx context.Context) error {
	batch := slices.DeleteFunc(e.unsent, func(u unsent) bool { return u.source.Changed() })
	e.unsent = nil
	if len(batch) == 0 {
		return nil
	}
	var texts []string
	for _, u := range batch {
		texts = append(texts, u.text)
	}
	vectors, err := e.with.Embed(ctx, texts)
	if err != nil {
		return err
	}
	for i, numbers := range vectors {
		if e.space.dimensions != 0 && e.space.dimensions != len(numbers) {
			return errors.New("the embedding model's vectors changed in length")
		}
		e.space = space{e.with.Model, len(numbers)}
		e.vectors[hashOf(texts[i])] = quantize(numbers)
		e.names[batch[i].source.Name()] = true
	}
	if len(e.vectors) < saveEvery {
		return nil
	}
	return e.save(ctx)
}

// save attaches the vectors to the passages that the index still has.
func (e *embedding) save(ctx context.Context) error {
	if len(e.vectors) == 0 {
		return nil
	}
	v, err := e.index.change(ctx, func(v *View) error {
		for _, s := range slices.Clone(v.segments) {
			if !slices.ContainsFunc(s.sources, func(source stamped) bool { return e.names[source.name] }) {
				continue
			}
			records := v.take(s)
			for _, r := range records {
				if e.names[r.name] {
					r.attach(e.space, e.vectors)
				}
			}
			v.write(records)
		}
		v.mergeSmall()
		return nil
	})
	if err != nil {
		return err
	}
	v.Close()
	e.reset()
	return v.Unsaved
}
