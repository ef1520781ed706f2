package store

import (
	"slices"

	"workbench/transcript"
)

// appendOverhead is about what an append record takes besides its text.
const appendOverhead = len(`{"op":"append","id":1000,"text":""}` + "\n")

// index knows the records that this process has written, and which of them later ones made needless.
// What the file held before is never touched, since it may be damaged or have records unknown to us.
type index struct {
	// start and end are where the first record begins, and the last one ends.
	start, end int64
	records    []*record
	blocks     map[transcript.ID]*blockRecords
	facts      map[string]*record
	// waste is how many bytes a compaction would save.
	waste int64
}

// record is one line of the file.
type record struct {
	offset, size int64
	needless     bool
	// continued are the later appends whose text can join this one's.
	continued []*record
}

// blockRecords are those about one block that may yet become needless.
type blockRecords struct {
	// all is nil unless they can go when the block does.
	all []*record
	// The latest of each kind. Those about the text count only until it is finished or edited.
	appended, tail, replaced, described *record
}

func newIndex(start int64) *index {
	return &index{start: start, end: start, blocks: map[transcript.ID]*blockRecords{}, facts: map[string]*record{}}
}

// add takes in the record that was just written for an operation.
func (x *index) add(op transcript.Op, size int) {
	r := &record{offset: x.end, size: int64(size)}
	x.end += r.size
	switch op.Verb {
	case transcript.OpSet:
		x.drop(x.facts[op.Key])
		x.facts[op.Key] = r
	case transcript.OpAdd:
		x.blocks[op.Block.ID] = &blockRecords{}
		if op.Block.Parent != 0 {
			x.blocks[op.Block.ID].all = []*record{r}
			x.of(op.Block.Parent).all = nil // this record needs it
		}
	case transcript.OpAppend:
		b := x.of(op.ID)
		x.drop(b.tail)
		if b.appended != nil {
			b.appended.continued = append(b.appended.continued, r)
			x.waste += int64(appendOverhead)
			return
		}
		b.appended = r
		b.own(r)
	default:
		x.change(op, r)
	}
	x.records = append(x.records, r)
}

func (x *index) change(op transcript.Op, r *record) {
	b := x.of(op.ID)
	b.own(r)
	switch op.Verb {
	case transcript.OpTail:
		x.drop(b.tail)
		b.tail = r
	case transcript.OpReplace:
		x.drop(b.appended, b.tail, b.replaced)
		b.forgetText()
		b.replaced = r
	case transcript.OpDescribe:
		x.drop(b.described)
		b.described = r
	case transcript.OpFinish, transcript.OpEdit, transcript.OpRestore:
		b.forgetText()
	case transcript.OpRemove:
		x.drop(b.all...)
		delete(x.blocks, op.ID)
	}
}

func (x *index) of(id transcript.ID) *blockRecords {
	if x.blocks[id] == nil {
		x.blocks[id] = &blockRecords{}
	}
	return x.blocks[id]
}

func (x *index) drop(records ...*record) {
	for _, r := range records {
		if r == nil || r.needless {
			continue
		}
		r.needless = true
		x.waste += r.size
		for _, more := range r.continued {
			x.waste += more.size - int64(appendOverhead)
		}
	}
}

func (b *blockRecords) own(r *record) {
	if b.all == nil {
		return
	}
	// A block that is redrawn for ever must not collect the records of every redraw.
	if len(b.all) == cap(b.all) {
		b.all = slices.DeleteFunc(b.all, isNeedless)
	}
	b.all = append(b.all, r)
}

func (b *blockRecords) forgetText() {
	b.appended = nil
	b.tail = nil
	b.replaced = nil
}

func isNeedless(r *record) bool { return r.needless }
