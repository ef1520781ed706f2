package prompt

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"workbench/cmd/testkit/scripted"
	"workbench/modes/prompt/llm"
	"workbench/modes/prompt/tools"
	"workbench/transcript"
)

func TestHistoryIsByteStableAndKeepsItsSignatures(t *testing.T) {
	t.Parallel()
	for _, api := range scripted.APIs {
		r := newRig(t)
		r.settings.Model = api + "/main"
		r.command("ls", "a\nb\n")
		r.server.Script(scripted.Reply{Thinking: "first thought", Text: "Looking.", Calls: calling("echo", `{"text":"x"}`).Calls})
		r.ask(t, "one")
		first := r.nextRequest()
		r.restart()
		r.command("pwd", "/\n")
		body := r.ask(t, "two")
		assert.Equal(t, first.Messages, r.nextRequest().Messages[:len(first.Messages)], api)
		if api == scripted.Anthropic {
			assert.Contains(t, body, "first thought")
			r.log.Edit(r.all(transcript.Reply)[0].ID, "Edited.")
			assert.NotContains(t, r.ask(t, "three"), "first thought")
		}
	}
}

func TestRunningOutputIsSentAsTheTurnFoundIt(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	server := r.log.Add(transcript.Block{Kind: transcript.Shell, Text: "serve", Outcome: transcript.Outcome{State: transcript.Running}})
	output := r.log.Add(transcript.Block{Kind: transcript.Output, Parent: server, Text: "listening\n"})
	r.extra = []tools.Tool{
		toolThat("wait", "", func(context.Context, string, tools.Grant) error {
			r.log.Append(output, "later line\n")
			r.command("afterwards", "")
			return nil
		}),
		toolThat("hide", "", func(context.Context, string, tools.Grant) error { r.log.Hide(output, true); return nil }),
	}
	r.server.Script(calling("wait", ""), calling("hide", ""))
	assert.NotContains(t, r.ask(t, "why"), "listening")
	second := r.server.Requests()[1].Body
	assert.Contains(t, second, "listening")
	assert.NotContains(t, second, "later line")
	assert.NotContains(t, second, "afterwards")
}

func TestReadsRunSideBySideAndWritesAlone(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var bothBegun sync.WaitGroup
	bothBegun.Add(2)
	r.extra = []tools.Tool{
		toolThat("look", "read", func(context.Context, string, tools.Grant) error { bothBegun.Done(); bothBegun.Wait(); return nil }),
		toolThat("change", "edit", func(context.Context, string, tools.Grant) error {
			calls := r.all(transcript.ToolCall)
			assert.Equal(t, []transcript.State{transcript.Done, transcript.Done}, []transcript.State{calls[0].State, calls[1].State})
			assert.Empty(t, r.all(transcript.Result))
			return nil
		}),
	}
	r.server.Script(scripted.Reply{Calls: []scripted.Call{{Name: "look"}, {Name: "look"}, {Name: "change"}, {Name: "echo", Args: `{"text":"last"}`}}})
	assert.Contains(t, r.ask(t, "go"), "LAST")
}

func TestBrokenCallsGoBackAsErrors(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.server.Script(scripted.Reply{Calls: []scripted.Call{{Name: "echo", Args: `{"text": "cut`}, {Name: "missing"}}})
	body := r.ask(t, "go")
	assert.Contains(t, body, "not a JSON object")
	assert.Contains(t, body, "there is no tool named")
}

func TestCallsOfACutReplyNeverRun(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	reply := calling("echo", `{"text":"ran"}`)
	reply.Truncated = true
	r.server.Script(reply)
	require.ErrorContains(t, r.try("go"), "output limit")
	assert.NotContains(t, r.ask(t, "again"), "RAN")
}

func TestTheStepLimitAsksWhetherToGoOn(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.settings.MaxSteps, r.answers = 2, "yn"
	for i := range 9 {
		r.server.Script(calling("echo", fmt.Sprintf(`{"text":"%d"}`, i)))
	}
	require.NoError(t, r.try("go"))
	assert.Len(t, r.server.Requests(), 4)
	require.ErrorContains(t, r.try("go on"), "2 steps")
}

func TestARepeatedCallStopsTheTurn(t *testing.T) {
	t.Parallel()
	for tool, steps := range map[string]int{"echo": 3, "poll": 6} {
		r := newRig(t)
		r.extra = []tools.Tool{toolThat("poll", "", func(_ context.Context, _ string, grant tools.Grant) error {
			grant.Answer(fmt.Sprint(grant.Out.Parent), "")
			return nil
		})}
		r.server.Respond(func(scripted.Request) scripted.Reply { return calling(tool, "") })
		require.ErrorContains(t, r.try("go"), "repeated the same "+tool)
		assert.Len(t, r.server.Requests(), steps)
	}
}

func TestAStopHookMakesTheModelGoOn(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.stopHook = "run the tests"
	assert.Contains(t, r.ask(t, "go"), "run the tests")
	assert.Len(t, r.server.Requests(), 2)
}

func TestASubagentHasAFreshContextAndOnlyItsReportComesBack(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.command("earlier-command", "")
	r.server.Script(calling("subagent", `{"task":"count the files"}`), calling("echo", `{"text":"inner work"}`), scripted.Reply{Text: "There are 3."})
	outer := r.ask(t, "go")
	inner := r.server.Requests()[2].Body
	assert.Contains(t, inner, "INNER WORK")
	assert.NotContains(t, inner, "earlier-command")
	assert.NotContains(t, inner, `"subagent"`)
	assert.Contains(t, outer, "There are 3.")
	assert.NotContains(t, outer, "INNER WORK")
}

func TestACallThatStopsASubagentStopsTheWholeTurn(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.extra = []tools.Tool{toolThat("halt", "", func(context.Context, string, tools.Grant) error { return errStopped })}
	r.call = func(ctx context.Context, tool tools.Tool, call *transcript.Block, log *transcript.Log) transcript.Outcome {
		outcome := callUngated(ctx, tool, call, log)
		if tool.Name != subagentName {
			return outcome
		}
		return transcript.Outcome{State: transcript.Failed}
	}
	r.server.Script(scripted.Reply{Calls: []scripted.Call{{Name: "subagent", Args: `{"task":"work"}`}, {Name: "echo"}}}, calling("halt", ""))
	require.NoError(t, r.try("go"))
	assert.Len(t, r.server.Requests(), 2)
	assert.Empty(t, r.all(transcript.Result))
}

func TestHidingARunningTurnStopsIt(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.settings.MaxRetries = 1
	r.server.Respond(func(scripted.Request) scripted.Reply {
		r.log.HideExchange(r.all(transcript.Prompt)[0].ID, true)
		return scripted.Reply{Status: 503, Header: http.Header{"Retry-After-Ms": {"1"}}}
	})
	require.NoError(t, r.try("regretted"))
	assert.Len(t, r.server.Requests(), 1)
}

func TestAPrivatePromptIsSeenByItsOwnTurnOnly(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.server.Script(calling("echo", `{"text":"aside"}`))
	require.NoError(t, r.submit(t.Context(), transcript.Block{Text: "my diary", Private: true}))
	assert.Contains(t, r.lastRequest(), "my diary")
	assert.Contains(t, r.lastRequest(), "ASIDE")
	r.server.Script(calling("read_block", `{"id":1}`))
	assert.NotRegexp(t, "my diary|ASIDE", r.ask(t, "next"))
}

func TestReadBlockFetchesWhatWasCutUntilItIsHidden(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.settings.MaxOutputLines = 4
	_, output := r.command("seq", "one\ntwo\nthree\nfour\nfive\nsix\nseven\n")
	assert.Contains(t, gjson.Get(r.ask(t, "look"), "messages.1").String(), `two\n[… 3 lines (16 bytes) cut; read_block id=2 offset=8 has them …]\nsix`)
	r.server.Script(calling("read_block", `{"id":2,"offset":8}`))
	assert.Contains(t, r.ask(t, "more"), `three\nfour\nfive`)
	r.log.Hide(output, true)
	assert.NotContains(t, r.ask(t, "now"), "four")
}

func TestTransientFaultsAreRetriedWithACountdown(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.settings.MaxRetries = 2
	r.server.Script(scripted.Reply{Text: "half an ans", Cut: true}, scripted.Reply{Status: 429, Header: http.Header{"Retry-After": {"100"}}})
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- r.submit(ctx, transcript.Block{Text: "go"}) }()
	for !strings.HasPrefix(r.Progress(), "retry 2") {
		<-r.changed
	}
	assert.Regexp(t, `^retry 2 of 2 in (100|\d\d)s: .*rate`, r.Progress())
	cancel()
	require.ErrorIs(t, <-done, context.Canceled)
	assert.NotContains(t, r.lastRequest(), "half an ans")
	assert.Empty(t, r.Progress())
}

func TestTheFallbackModelTakesOverButNotForABadKey(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.settings.MaxRetries, r.settings.Fallback = 1, "anthropic/spare"
	busy := scripted.Reply{Status: 503, Header: http.Header{"Retry-After-Ms": {"1"}}}
	r.server.Script(busy, busy)
	assert.Contains(t, r.ask(t, "go"), `"spare"`)
	assert.Contains(t, r.all(transcript.Notice)[0].Text, "fallback model anthropic/spare")

	r.server.Script(scripted.Reply{Status: 401})
	assert.True(t, returned(r.try("lost words")))
	assert.Len(t, r.server.Requests(), 4)
	r.server.Script(calling("read_block", fmt.Sprintf(`{"id":%d}`, r.all(transcript.Prompt)[1].ID)))
	assert.NotContains(t, r.ask(t, "next"), "lost words")
}

func TestCancelClosesTheRequestAndKeepsThePartialReply(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.server.Script(scripted.Reply{Text: "Partial", Hold: make(chan struct{})})
	ctx, stop := r.cancelAt(func(op transcript.Op) bool { return op.Block != nil && op.Block.Kind == transcript.Reply })
	defer stop()
	require.ErrorIs(t, r.submit(ctx, transcript.Block{Text: "go"}), context.Canceled)
	<-r.server.Await(1).Ended
	reply := r.all(transcript.Reply)[0]
	assert.Equal(t, transcript.Interrupted, reply.State)
	assert.Contains(t, r.ask(t, "next"), reply.Text)
}

func TestUsageIsBookedAndCorrectsTheEstimate(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	assert.False(t, r.Use().Measured)
	r.server.Script(scripted.Reply{Text: "ok", Input: 1000, Cached: 400, Output: 50})
	r.ask(t, "go")
	use := r.Use()
	assert.True(t, use.Measured)
	assert.InDelta(t, 1000, use.Tokens, 50)
	assert.Equal(t, transcript.Usage{Input: 1000, CacheRead: 400, Output: 50}, use.Ledger.Total)
	assert.InDelta(t, 0.00267, cost(use.Ledger.Total, llm.Price{Input: 3, Output: 15, CacheRead: 0.3}), 1e-9)
}

func TestContinuationDropsEchoesAndFences(t *testing.T) {
	t.Parallel()
	for _, reply := range []string{"ad(5)", "df.head(5)\n", "```python\nx = 1\ndf.head(5)\n```"} {
		assert.Equal(t, "ad(5)", continuation("x = 1\ndf.he", reply))
	}
}

func TestAReplyThatTheServerDroppedIsAskedForOnceMore(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.server.Script(scripted.Reply{Output: 49}, scripted.Reply{Text: "Here."})
	assert.Contains(t, r.ask(t, "fix it"), lostReply)

	r.server.Script(scripted.Reply{Output: 49}, scripted.Reply{Output: 49})
	assert.True(t, returned(r.try("and this")))
	assert.Len(t, r.server.Requests(), 4)
}
