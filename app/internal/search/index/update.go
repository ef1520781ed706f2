package index

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

func (v *View) update(ctx context.Context, update Update) error {
	v.sources, v.places = update.Sources, make(map[string]int, len(update.Sources))
	for place, source := range v.sources {
		v.places[source.Name()] = place
	}
	v.mergeSmall()
	indexed := make([]bool, len(v.sources))
	isCurrent := func(source stamped) bool {
		place, exists := v.places[source.name]
		return exists && v.sources[place].Stamp() == source.stamp && (update.Reread == nil || !update.Reread(source.name))
	}
	var outdated []*segment
	toRead := len(v.sources)
	for _, s := range v.segments {
		whole := !update.Verify || s.isSound()
		for _, source := range s.sources {
			// A folder that was restored or synchronised can hold a source twice.
			if isCurrent(source) && !indexed[v.places[source.name]] {
				toRead--
			} else {
				whole = false
			}
		}
		if !whole {
			outdated = append(outdated, s)
			continue
		}
		for _, source := range s.sources {
			indexed[v.places[source.name]] = true
		}
	}
	r := reading{view: v, total: max(toRead, 0), progress: update.Progress}
	defer r.flush()
	for _, s := range outdated {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		var kept, stale []*record
		for _, old := range v.take(s) {
			place, exists := v.places[old.name]
			switch {
			case !exists || indexed[place]:
				continue
			case isCurrent(stamped{old.name, old.stamp}):
				kept = append(kept, old)
			default:
				stale = append(stale, old)
			}
			indexed[place] = true
		}
		// Apart from those that changed, which will most likely change again.
		v.write(kept)
		if err := r.read(ctx, stale); err != nil {
			return err
		}
	}
	var unseen []*record
	for place, source := range v.sources {
		if !indexed[place] {
			unseen = append(unseen, &record{name: source.Name()})
		}
	}
	return r.read(ctx, unseen)
}

func (v *View) mergeSmall() {
	small := slices.DeleteFunc(slices.Clone(v.segments), func(s *segment) bool { return len(s.data) > fullSegment/4 })
	if len(small) <= mostSmall {
		return
	}
	var records []*record
	for _, s := range small {
		records = append(records, v.take(s)...)
	}
	v.write(records)
}

// reading turns sources into segments, with no more than one in memory.
type reading struct {
	view        *View
	progress    func(done, total int)
	done, total int
	unwritten   []*record
	weight      int
}

// read replaces records with new ones, which inherit their vectors.
func (r *reading) read(ctx context.Context, old []*record) error {
	for batch := range slices.Chunk(old, readTogether) {
		if r.progress != nil {
			r.progress(r.done, max(r.total, r.done+len(batch)))
		}
		fresh := make([]*record, len(batch))
		err := inParallel(ctx, len(batch), func(i int) {
			fresh[i] = recordOf(r.view.sources[r.view.places[batch[i].name]])
			fresh[i].attach(batch[i].space, batch[i].vectors())
		})
		if err != nil {
			return err
		}
		for _, one := range fresh {
			r.unwritten = append(r.unwritten, one)
			r.weight += one.weight()
			if r.weight >= fullSegment {
				r.flush()
			}
		}
		r.done += len(batch)
	}
	return nil
}

func (r *reading) flush() {
	r.view.write(r.unwritten)
	r.unwritten, r.weight = nil, 0
}

func inParallel(ctx context.Context, count int, work func(i int)) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range count {
		group.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			work(i)
			return nil
		})
	}
	return group.Wait()
}
