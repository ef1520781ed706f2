package prompt

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/scripted"
	"workbench/modes/prompt/tools"
	"workbench/transcript"
)

// summarising answers each request for a summary with a numbered one.
func (r *rig) summarising() {
	r.server.Respond(func(request scripted.Request) scripted.Reply {
		if isSummaryRequest(request) {
			return scripted.Reply{Text: fmt.Sprintf("digest-%d", len(r.summaryRequests()))}
		}
		return scripted.Reply{Text: "Done."}
	})
}

func (r *rig) summaryRequests() []scripted.Request {
	return slices.DeleteFunc(r.server.Requests(), func(request scripted.Request) bool { return !isSummaryRequest(request) })
}

// commands adds exchanges cmd-1 to cmd-N, with outputs out-1 to out-N padded by so many words.
func (r *rig) commands(n, words int) (inputs, outputs []transcript.ID) {
	for i := 1; i <= n; i++ {
		in, out := r.command(fmt.Sprintf("cmd-%d;", i), fmt.Sprintf("out-%d;", i)+strings.Repeat(" word", words))
		inputs, outputs = append(inputs, in), append(outputs, out)
	}
	return inputs, outputs
}

func (r *rig) compactNow(t *testing.T, how string) *transcript.Block {
	summary, err := r.Compact(t.Context(), how)
	require.NoError(t, err)
	return summary
}

func TestNearTheLimitOlderExchangesAreSummarised(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.window = 8000
	r.summarising()
	inputs, _ := r.commands(20, 400)
	r.log.Pin(inputs[1], true)
	body := r.ask(t, "what now")
	assert.Regexp(t, `digest-\d.*out-2;.*out-20;.*what now`, body)
	assert.NotContains(t, body, "out-1;")
	assert.Less(t, r.Use().Tokens, r.Use().Threshold)
	summaries := len(r.summaryRequests())
	r.ask(t, "and now")
	assert.Len(t, r.summaryRequests(), summaries)
}

func TestASummaryCanBeEditedAndUndone(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.summarising()
	r.commands(5, 1)
	summary := r.compactNow(t, "keep the file names")
	assert.Equal(t, "Summary of exchanges 1 to 3", summary.Meta.Title)
	assert.Contains(t, r.lastRequest(), "keep the file names")
	r.log.Edit(summary.ID, "my own words")
	assert.Regexp(t, "my own words.*out-4;", r.ask(t, "a"))
	r.log.Hide(summary.ID, true)
	assert.Contains(t, r.ask(t, "b"), "out-1;")
	assert.Len(t, r.summaryRequests(), 1)
}

func TestASummaryOfWhatIsHiddenOrEditedIsMadeAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.summarising()
	inputs, outputs := r.commands(6, 1)
	r.log.HideExchange(inputs[0], true)
	r.compactNow(t, "")
	assert.NotContains(t, r.lastRequest(), "out-1;")
	for i, change := range []func(){func() { r.log.Hide(outputs[1], true) }, func() { r.log.Edit(outputs[2], "changed") }} {
		change()
		assert.True(t, r.Use().Stale)
		assert.Contains(t, r.ask(t, "next"), fmt.Sprintf("digest-%d", i+2))
		assert.NotRegexp(t, fmt.Sprintf("digest|out-%d;", i+2), r.summaryRequests()[i+1].Body)
		assert.Contains(t, r.summaryRequests()[i+1].Body, "out-4;")
	}
}

func TestAFailedSummaryChangesNothing(t *testing.T) {
	t.Parallel()
	overflow, long := scripted.Reply{Status: 400, Error: "prompt is too long"}, scripted.Reply{Text: "half", Truncated: true}
	for _, replies := range [][]scripted.Reply{{{Status: 400}}, {{Text: " "}}, {{Text: "half", Cut: true}}, {overflow, overflow, overflow}, {long, long, long}} {
		r := newRig(t)
		r.commands(4, 1)
		before := r.nextRequest()
		r.server.Script(replies...)
		_, err := r.Compact(t.Context(), "")
		require.Error(t, err)
		assert.Equal(t, before.Messages, r.nextRequest().Messages)
		assert.Len(t, r.server.Requests(), len(replies))
	}
}

func TestFarMoreThanTheWindowTakesFewRequestsThatAllFit(t *testing.T) {
	t.Parallel()
	for exchanges, words := range map[int]int{1: 50_000, 2000: 100} {
		r := newRig(t)
		r.window = 8000
		r.summarising()
		r.commands(exchanges, words)
		assert.Contains(t, r.ask(t, "why"), fmt.Sprintf("out-%d;", exchanges))
		assert.LessOrEqual(t, len(r.server.Requests()), 9)
		for _, request := range r.server.Requests() {
			assert.Less(t, len(request.Body)/4, r.window)
		}
	}
}

func TestAnOverflowCompactsAndRetriesOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.commands(10, 100)
	overflow := scripted.Reply{Status: 400, Error: "This model's maximum context length is 4096 tokens"}
	r.server.Script(overflow)
	r.summarising()
	assert.Regexp(t, "digest.*out-10;", r.ask(t, "go"))
	assert.Len(t, r.server.Requests(), 2+len(r.summaryRequests()))
	assert.Equal(t, 4096, r.Use().Window)

	r = newRig(t)
	r.server.Respond(func(scripted.Request) scripted.Reply { return overflow })
	assert.True(t, returned(r.try("go")))
	assert.Len(t, r.server.Requests(), 2)
}

func TestAPromptLargerThanTheWindowCostsNoHistory(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.window = 8000
	r.commands(10, 200)
	r.server.Respond(func(scripted.Request) scripted.Reply { return scripted.Reply{Status: 400, Error: "prompt is too long"} })
	err := r.try(strings.Repeat("word ", 20_000))
	assert.True(t, returned(err))
	assert.ErrorContains(t, err, "Shorten it")
	assert.Len(t, r.server.Requests(), 1)
}

// readPages has the model read twelve long pages in a small window, and say something with each call.
func readPages(t *testing.T, comment string) (r *rig, body string) {
	r = newRig(t)
	r.window = 9000
	r.extra = []tools.Tool{toolThat("page", "", func(_ context.Context, name string, grant tools.Grant) error {
		grant.Answer(name+strings.Repeat(" word", 1000)+" end of "+name, "")
		return nil
	})}
	step := 0
	r.server.Respond(func(request scripted.Request) scripted.Reply {
		if isSummaryRequest(request) || step == 12 {
			return scripted.Reply{Text: "digest"}
		}
		step++
		reply := calling("page", fmt.Sprintf(`{"text":"page-%d;"}`, step))
		reply.Text = comment
		return reply
	})
	return r, r.ask(t, "read them all")
}

func TestOldResultsAreClearedInBatchesBeforeAnySummary(t *testing.T) {
	t.Parallel()
	r, body := readPages(t, "")
	assert.Empty(t, r.all(transcript.Summary))
	assert.Regexp(t, `page-12;( word){1000} end`, body)
	assert.NotContains(t, body, "end of page-1;")
	first := r.all(transcript.Result)[0]
	assert.Contains(t, body, fmt.Sprintf("read_block id=%d has it", first.ID))
	assert.Contains(t, first.Text, "end of page-1;")
	assert.LessOrEqual(t, len(r.all(transcript.Notice)), 3)

	r.restart()
	assert.NotContains(t, r.ask(t, "and now"), "end of page-1;")
}

func TestALongTurnSummarisesItsOwnSteps(t *testing.T) {
	t.Parallel()
	_, body := readPages(t, strings.Repeat("I see. ", 500))
	assert.Regexp(t, `read them all.*digest.*page-12;( word){1000} end`, body)
	assert.NotContains(t, body, "page-1;")
}

func TestASummaryThatIsCutOffIsAskedForInFewerWords(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.commands(4, 1)
	r.server.Script(scripted.Reply{Text: "half", Truncated: true}, scripted.Reply{Text: "whole"})
	assert.Equal(t, "whole", r.compactNow(t, "").Text)
	assert.Contains(t, r.lastRequest(), "at most 400 words")
}

func TestTheFallbackModelWritesASummary(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.settings.Fallback = "anthropic/spare"
	r.commands(4, 1)
	r.server.Script(scripted.Reply{Status: 503}, scripted.Reply{Text: "digest"})
	assert.Equal(t, "digest", r.compactNow(t, "").Text)
	assert.Contains(t, r.all(transcript.Notice)[0].Text, "anthropic/spare")
}

func TestWhatIsHiddenDuringASummaryIsInNoLaterPartOrRetry(t *testing.T) {
	t.Parallel()
	for _, first := range []scripted.Reply{{Status: 503}, {Text: "digest"}} {
		r := newRig(t)
		r.window, r.settings.MaxRetries = 8000, 1
		inputs, _ := r.commands(20, 400)
		r.server.Respond(func(scripted.Request) scripted.Reply {
			if len(r.server.Requests()) > 1 {
				return scripted.Reply{Text: "digest"}
			}
			r.log.HideExchange(inputs[0], true)
			r.log.HideExchange(inputs[14], true)
			return first
		})
		r.compactNow(t, "")
		assert.False(t, r.Use().Stale)
		for _, request := range r.server.Requests()[1:] {
			assert.NotRegexp(t, "out-(1|15);", request.Body)
		}
	}
}
