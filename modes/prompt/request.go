package prompt

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"workbench/modes/prompt/llm"
	"workbench/modes/prompt/tools"
	"workbench/modes/prompt/tools/dialect"
	"workbench/modes/prompt/window"
	"workbench/transcript"
)

const lostReply = "The reply arrived empty, as when it calls a tool that does not exist or gives invalid JSON. Try again."

// respond gets the model's next response, and from the fallback model if that fails.
func (t *turn) respond(ctx context.Context) (*response, error) {
	id, reply := cmp.Or(t.fallback, t.ownModel, t.opts.Host.Settings().Model), &response{}
	model, err := t.model(ctx, id)
	if err == nil {
		reply, err = t.respondWith(ctx, model)
	}
	fallback, fault := t.fallbackFor(id, err)
	if fault == nil {
		return reply, err
	}
	t.fallback = fallback
	t.ceiling = 0
	t.compactionFailed = false
	reply.withdraw()
	t.notice(fmt.Sprintf("%s\nThe fallback model %s takes this turn from %s.", cmp.Or(fault.Cause, fault.Message), fallback, id))
	return t.respond(ctx)
}

// fallbackFor returns the model that takes over after an error, and the fault. That is nil if none does.
func (m *Mode) fallbackFor(failed string, err error) (string, *llm.Error) {
	fallback := m.opts.Host.Settings().Fallback
	if fault, ok := errors.AsType[*llm.Error](err); ok && fault.Fault != llm.BadKey && fallback != "" && fallback != failed {
		return fallback, fault
	}
	return "", nil
}

// respondWith tries again after each fault that has a cure. An *llm.Error comes with the response so far.
func (t *turn) respondWith(ctx context.Context, model llm.Model) (*response, error) {
	retries := t.newRetries()
	overflowed, lostOne := false, false
	for {
		t.makeRoom(ctx, model)
		if t.hiddenSinceItBegan() {
			t.notice("Stopped, because this is now hidden from the model.")
			return nil, errStopped
		}
		request := t.build(model)
		reply, err := t.stream(ctx, model, request)
		fault, failed := errors.AsType[*llm.Error](err)
		switch {
		case err == nil && reply.isLost() && !lostOne:
			lostOne = true
			t.out.Add(transcript.Block{Kind: transcript.Event, Text: lostReply})
		case !failed:
			return reply, err
		case fault.Fault == llm.Overflow && !overflowed:
			overflowed = true
			model = t.narrow(model, fault.Window)
			if t.outgrows(model) {
				return reply, &llm.Error{Fault: llm.Overflow, Message: fmt.Sprintf(
					"This prompt has about %d tokens, too many for %s. Shorten it, attach the long part as @FILE, or switch with /model.", window.Tokens(t.head.Text), model.ID)}
			}
			t.notice(fmt.Sprintf("%s finds the context too long, so it is shortened for a window of %s tokens. /context shows what is sent.", model.ID, transcript.Abbreviate(model.Facts.Window)))
			t.afterOverflow(ctx, model, request)
		default:
			if err := retries.wait(ctx, fault); err != nil {
				return reply, err
			}
		}
		if len(reply.blocks) > 0 {
			reply.withdraw()
			t.notice("The reply broke off, and is asked for again: " + fault.Message)
		}
	}
}

func (t *turn) stream(ctx context.Context, model llm.Model, request window.Request) (*response, error) {
	t.step++
	reply := &response{out: t.out, stamp: request.Stamp(model.ID, t.step)}
	var err error
	reply.Response, err = model.Provider.Stream(ctx, request.Request, reply.record)
	reply.endPart(stateAfter(ctx, err))
	if err == nil && reply.Stop == llm.Refused {
		reply.withdraw() // else the provider would refuse each later request too
		err = refusal(reply.Response)
	}
	if err != nil {
		t.skip(reply.calls, "the reply was cut off")
	}
	if usage := t.account(t.out.Log, model, reply.Usage, request.Tokens); usage != (transcript.Usage{}) {
		t.out.Log.Describe(t.head.Root, func(m *transcript.Meta) { m.Usage = m.Usage.Plus(usage) })
	}
	return reply, cmp.Or(ctx.Err(), err)
}

func (t *turn) build(model llm.Model) window.Request {
	request := t.opts.Window.Build(t.out.Log, t.spec(model))
	request.Request = t.withSettings(request.Request)
	if request.Shortened && !t.warned {
		t.warned = true
		t.notice("The window is full, so the model gets long blocks cut shorter than usual. /context shows what takes the room.")
	}
	return request
}

func (m *Mode) withSettings(request llm.Request) llm.Request {
	settings := m.opts.Host.Settings()
	request.Think = settings.Think
	request.Temperature = settings.Temperature
	request.MaxTokens = settings.MaxTokens
	request.CacheKey = m.opts.Host.ID()
	return request
}

// spec is what every request to a model has in common.
func (m *Mode) spec(log *transcript.Log, model llm.Model) window.Spec {
	return window.Spec{Model: model, Dir: m.opts.Dir, MaxLines: m.opts.Host.Settings().MaxOutputLines, Budget: m.limits(log, model).budget}
}

func (t *turn) spec(model llm.Model) window.Spec {
	spec := t.Mode.spec(t.out.Log, model)
	spec.System, spec.Tools = t.system, describe(t.tools, model)
	spec.Turn, spec.Began = t.head.ID, t.began
	if t.ceiling > 0 {
		spec.Budget = min(spec.Budget, t.ceiling)
	}
	return spec
}

func describe(table []tools.Tool, model llm.Model) []llm.Tool {
	described := make([]llm.Tool, len(table))
	for i, tool := range table {
		described[i] = tool.Tool
	}
	return dialect.Offer(described, model.ID)
}
