package window

import (
	"slices"

	"workbench/modes/prompt/llm"
	"workbench/transcript"
)

// Result is what a model would get for a call, for an agent whose conversation is elsewhere.
func (w *Window) Result(log *transcript.Log, spec Spec, call transcript.ID) llm.Part {
	v := w.open(log)
	defer v.close()
	g := v.snapshot.Group(call)
	if g == nil || !v.readable(g.Head(), spec.Turn) {
		return llm.Part{Kind: llm.Result, Text: "[the user withheld this]", IsError: true}
	}
	d := &draft{view: v, spec: spec, cuts: cuts{bytes: unlimited}}
	for _, b := range g {
		if b.Kind == transcript.Image && !v.withheld(b) {
			d.skipImages++
		}
	}
	d.skipImages -= mostImages
	d.result(g)
	return d.part(d.pieces)
}

// Recent is Text for the last count exchanges before spec.Turn that the model may see, with no summary in their place.
func (w *Window) Recent(log *transcript.Log, spec Spec, count int) string {
	v := w.open(log)
	defer v.close()
	before := transcript.Snapshot{Blocks: v.snapshot.Blocks[:max(0, v.snapshot.Index(spec.Turn))]}
	groups := slices.Collect(before.Groups())
	first := len(groups)
	for ; first > 0 && count > 0; first-- {
		if g := groups[first-1]; g.Head().Kind.IsInput() && !g.Head().Private && !returned(g) {
			count--
		}
	}
	d := v.newFlatDraft(spec, spec.Budget*bytesPerToken/2)
	d.sequence(groups[first:], cover{})
	return d.lastText()
}
