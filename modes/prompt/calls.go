package prompt

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"workbench/modes/prompt/tools"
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
	tool, ok := t.tool(call.Meta.Name)
	// A sub-agent declares no effects of its own, but its calls may write.
	return ok && tool.Name != subagentName && t.opts.Gate.ReadsUnasked(ctx, tool, call.Text)
}

func (t *turn) tool(name string) (tools.Tool, bool) {
	if at := slices.IndexFunc(t.tools, func(tool tools.Tool) bool { return tool.Name == name }); at >= 0 {
		return t.tools[at], true
	}
	return tools.Tool{}, false
}

func (t *turn) runCall(ctx context.Context, id transcript.ID) transcript.State {
	call := t.out.Log.Block(id)
	outcome := transcript.Outcome{State: transcript.Failed}
	if tool, ok := t.tool(call.Meta.Name); ok {
		outcome = t.opts.Gate.Call(ctx, tool, call, t.out.Log)
		if slices.ContainsFunc(t.out.Log.Snapshot().Group(id), isInterruptedTask) {
			outcome.State = transcript.Interrupted // what stops a sub-agent stops its caller
		}
	} else {
		var names []string
		for _, tool := range t.tools {
			names = append(names, tool.Name)
		}
		problem := fmt.Sprintf("there is no tool named %q; there are %s", call.Meta.Name, strings.Join(names, ", "))
		t.out.Under(id).Add(transcript.Block{Kind: transcript.Error, Text: problem})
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
