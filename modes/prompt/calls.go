package prompt

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"workbench/modes/prompt/tools/dialect"
	"workbench/transcript"
)

const mostCallsAtOnce = 8

// runCalls runs a step's calls in order, neighbours that only read side by side. It reports whether
// the turn may go on.
func (t *turn) runCalls(ctx context.Context, calls []transcript.ID) bool {
	var stopped atomic.Bool
	var readers sync.WaitGroup
	slots := make(chan struct{}, mostCallsAtOnce)
	run := func(id transcript.ID) {
		if stopped.Load() || ctx.Err() != nil {
			t.skip([]transcript.ID{id}, "the turn was stopped")
		} else if t.runCall(ctx, id) == transcript.Interrupted {
			stopped.Store(true)
		}
	}
	for _, id := range calls {
		if len(calls) == 1 || !t.onlyReads(ctx, t.out.Log.Block(id)) {
			readers.Wait()
			run(id)
			continue
		}
		slots <- struct{}{}
		readers.Go(func() {
			run(id)
			<-slots
		})
	}
	readers.Wait()
	return !stopped.Load() && ctx.Err() == nil
}

func (t *turn) onlyReads(ctx context.Context, call *transcript.Block) bool {
	meant, err := dialect.Translate(t.tools, call.Meta.Name, call.Text)
	// A sub-agent declares no effects of its own, but its calls may write.
	return err == nil && meant.Tool.Name != subagentName && t.opts.Gate.ReadsUnasked(ctx, meant.Tool, meant.Arguments)
}

func (t *turn) runCall(ctx context.Context, id transcript.ID) transcript.State {
	// The log keeps the model's own words, and the gate gets the call as it will run.
	call := *t.out.Log.Block(id)
	meant, err := dialect.Translate(t.tools, call.Meta.Name, call.Text)
	if err != nil {
		t.out.Under(id).Add(transcript.Block{Kind: transcript.Error, Text: transcript.Inert(err.Error())})
		t.out.Log.Finish(id, transcript.Outcome{State: transcript.Failed})
		return transcript.Failed
	}
	call.Text = meant.Arguments
	outcome := t.opts.Gate.Call(ctx, meant.Tool, &call, t.out.Log)
	if slices.ContainsFunc(t.out.Log.Snapshot().Group(id), isInterruptedTask) {
		outcome.State = transcript.Interrupted // what stops a sub-agent stops its caller
	}
	if len(meant.Notes) > 0 {
		t.out.Under(id).Add(transcript.Block{Kind: transcript.Result, Text: strings.Join(meant.Notes, "\n")})
	}
	t.out.Log.Finish(id, outcome)
	return outcome.State
}

func isInterruptedTask(b *transcript.Block) bool {
	return b.Kind == transcript.Task && b.State == transcript.Interrupted
}

// skip finishes calls that will never run.
func (t *turn) skip(calls []transcript.ID, reason string) {
	for _, id := range calls {
		t.out.Under(id).Add(transcript.Block{Kind: transcript.Error, Text: "not run: " + reason})
		t.out.Log.Finish(id, transcript.Outcome{State: transcript.Failed})
	}
}
