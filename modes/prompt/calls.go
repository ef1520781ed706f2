package prompt

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync/atomic"

	"workbench/modes/prompt/tools"
	"workbench/modes/prompt/tools/dialect"
	"workbench/transcript"
)

const mostCallsAtOnce = 8

// act runs a step's calls, and adds to the last result what else the model should know by now. It reports
// whether the turn may go on.
func (t *turn) act(ctx context.Context, calls []transcript.ID) bool {
	var changes transcript.Block
	if !t.hasCalled && !t.isSubagent() {
		changes = t.opts.Surroundings.Changes(ctx)
	}
	t.hasCalled = true
	if !t.runCalls(ctx, calls) {
		return false
	}
	last := calls[len(calls)-1]
	if changes.Text != "" {
		t.attachOnce(last, changes)
	}
	t.relayJobEnds(last)
	return true
}

// company says which neighbours a call may run beside: those with the same.
type company int

const (
	alone company = iota
	readers
	subagents
)

// runCalls runs calls in order, neighbours that only read side by side. It reports whether the turn may go on.
func (t *turn) runCalls(ctx context.Context, calls []transcript.ID) bool {
	var stopped atomic.Bool
	run := func(ctx context.Context, id transcript.ID) {
		if stopped.Load() || ctx.Err() != nil {
			t.skip([]transcript.ID{id}, "the turn was stopped")
		} else if t.runCall(ctx, id) == transcript.Interrupted {
			stopped.Store(true)
		}
	}
	slots := make(chan struct{}, mostCallsAtOnce)
	var running elders
	before := alone
	for _, id := range calls {
		kind := alone
		if len(calls) > 1 {
			kind = t.companyOf(ctx, t.out.Log.Block(id))
		}
		if kind != before {
			running.wait()
			running = nil
		}
		before = kind
		if kind == alone {
			run(ctx, id)
			continue
		}
		own, done := ctx, make(chan struct{})
		if kind == subagents {
			own = context.WithValue(ctx, eldersKey{}, precedence{running, &stopped})
		}
		running = append(running, done)
		slots <- struct{}{}
		go func() {
			defer close(done)
			run(own, id)
			<-slots
		}()
	}
	running.wait()
	return !stopped.Load() && ctx.Err() == nil
}

// elders are calls that began earlier. Each closes when it has ended.
type elders []chan struct{}

func (e elders) wait() {
	for _, done := range e {
		<-done
	}
}

// precedence is what a sub-agent waits for before it does more than read, and whether the turn was stopped meanwhile.
type precedence struct {
	elders
	stopped *atomic.Bool
}

type eldersKey struct{}

// awaitTurn holds a sub-agent's call back until the sub-agents before it have ended, unless it only reads.
// So no two change things at once. It reports whether the call may still run.
func (t *turn) awaitTurn(ctx context.Context, meant dialect.Call) bool {
	p, _ := ctx.Value(eldersKey{}).(precedence)
	harmless := meant.Tool.Category == tools.Read || meant.Tool.Category == tools.Web || meant.Tool.Name == readBlockName
	if !t.isSubagent() || len(p.elders) == 0 || harmless || t.opts.Gate.ReadsUnasked(ctx, meant.Tool, meant.Arguments) {
		return true
	}
	p.wait()
	return !p.stopped.Load()
}

func (t *turn) companyOf(ctx context.Context, call *transcript.Block) company {
	meant, err := dialect.Translate(t.tools, call.Meta.Name, call.Text)
	switch {
	case err != nil:
	case meant.Tool.Name == subagentName:
		return subagents
	case t.opts.Gate.ReadsUnasked(ctx, meant.Tool, meant.Arguments):
		return readers
	}
	return alone
}

// withInstructions makes a tool note the instructions of the folders in which it runs.
func (t *turn) withInstructions(tool tools.Tool, found *[]transcript.Block) tools.Tool {
	plan := tool.Plan
	tool.Plan = func(ctx context.Context, arguments json.RawMessage) (*tools.Action, error) {
		action, err := plan(ctx, arguments)
		if err != nil {
			return nil, err
		}
		noting := *action
		noting.Run = func(ctx context.Context, grant tools.Grant) error {
			*found = t.opts.Surroundings.Instructions(grant.Touched, grant.MayRead)
			return action.Run(ctx, grant)
		}
		return &noting, nil
	}
	return tool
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
	if !t.awaitTurn(ctx, meant) {
		t.skip([]transcript.ID{id}, "the turn was stopped")
		return transcript.Interrupted
	}
	var instructions []transcript.Block
	outcome := t.opts.Gate.Call(ctx, t.withInstructions(meant.Tool, &instructions), &call, t.out.Log)
	if slices.ContainsFunc(t.out.Log.Snapshot().Group(id), isInterruptedTask) {
		outcome.State = transcript.Interrupted // what stops a sub-agent stops its caller
	}
	if len(meant.Notes) > 0 {
		t.out.Under(id).Add(transcript.Block{Kind: transcript.Result, Text: strings.Join(meant.Notes, "\n")})
	}
	for _, file := range instructions {
		t.attachOnce(id, file)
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
