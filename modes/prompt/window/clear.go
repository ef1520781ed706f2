package window

import (
	"fmt"
	"maps"

	"workbench/transcript"
)

const (
	// clearedKey, in a call's Meta.Extra, marks it as one whose long results are no longer sent.
	clearedKey = "cleared"
	// clearedTokens is about what stands in for a result.
	clearedTokens = 40
)

// sentCall is a call whose results a request holds.
type sentCall struct {
	call *transcript.Block
	// saves is how many tokens clearing it would free, and end how many the request has up to its end.
	saves, end int
}

// isBulky reports whether a block under a call is cleared with it. Instructions and short answers stay.
func isBulky(b *transcript.Block) bool {
	switch b.Kind {
	case transcript.Result, transcript.Output, transcript.Error, transcript.Display:
		return len(b.Text) > 2*leastBytes
	}
	return b.Kind == transcript.Image
}

func clearedLine(b *transcript.Block) string {
	return fmt.Sprintf("[old %s cleared to save room; read_block id=%d has it]", b.Kind, b.ID)
}

// ClearResults replaces the model's older tool results by a line each, if that frees at least worthwhile
// tokens. Those in the last keep tokens stay, with the newest step's. It returns how many calls it cleared.
func (w *Window) ClearResults(log *transcript.Log, spec Spec, keep, worthwhile int) int {
	calls, saved := w.clearable(log, spec, keep)
	if saved < worthwhile {
		return 0
	}
	for _, call := range calls {
		log.Describe(call, func(meta *transcript.Meta) {
			extra := map[string]string{clearedKey: "true"}
			maps.Copy(extra, meta.Extra)
			meta.Extra = extra
		})
	}
	return len(calls)
}

func (w *Window) clearable(log *transcript.Log, spec Spec, keep int) (calls []transcript.ID, saved int) {
	v := w.open(log)
	defer v.close()
	d := v.layOut(spec)
	for _, sent := range d.calls {
		newest := d.calls[len(d.calls)-1].call
		unread := sent.call.Parent == spec.Turn && sameResponse(sent.call, newest)
		// What the user answered is no result that a call could bring again.
		kept := unread || sent.end > d.tokens-keep || sent.call.Meta.Name == "ask_user" || log.Block(sent.call.Root).Pinned
		if sent.saves > 0 && !kept {
			calls = append(calls, sent.call.ID)
			saved += sent.saves
		}
	}
	return calls, saved
}
