package scenarios

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/scripted"
	"workbench/transcript"
)

func faultEachAPI(t *testing.T, test func(t *testing.T, h *drive.Home, api string)) {
	t.Parallel()
	for _, api := range scripted.APIs {
		t.Run(api, func(t *testing.T) {
			t.Parallel()
			h := drive.New(t)
			h.Configure(api, "")
			test(t, h, api)
		})
	}
}

// faultCutter stands before the model, and ends the reply to the next request early.
type faultCutter struct {
	model *scripted.Server
	// next is how to cut, and events is how many the last reply that was cut had in all.
	next   atomic.Pointer[faultCut]
	events atomic.Int64
}

type faultCut struct {
	after int // events
	// torn drops the connection in the middle of the following event. Otherwise the body ends properly.
	torn bool
}

func (c *faultCutter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	whole, before := httptest.NewRecorder(), len(c.model.Requests())
	c.model.ServeHTTP(whole, r)
	maps.Copy(w.Header(), whole.Header())
	if asksForReply := len(c.model.Requests()) > before; !asksForReply || c.next.Load() == nil {
		w.WriteHeader(whole.Code)
		_, _ = whole.Body.WriteTo(w)
		return
	}
	cut := c.next.Swap(nil)
	separator := map[bool]string{true: "\n\n", false: "\n"}[bytes.HasSuffix(whole.Body.Bytes(), []byte("\n\n"))]
	events := slices.DeleteFunc(strings.SplitAfter(whole.Body.String(), separator), func(event string) bool { return event == "" })
	c.events.Store(int64(len(events)))
	_, _ = io.WriteString(w, strings.Join(events[:cut.after], ""))
	if cut.torn {
		_, _ = io.WriteString(w, events[cut.after][:len(events[cut.after])*3/4])
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	}
}

func TestFaultAStreamCutAtEveryEvent(t *testing.T) {
	faultEachAPI(t, func(t *testing.T, h *drive.Home, api string) {
		cutter := &faultCutter{model: h.Model}
		server := httptest.NewServer(cutter)
		t.Cleanup(server.Close)
		h.Model.URL = server.URL
		h.Configure(api, "")
		h.Model.Respond(func(request scripted.Request) scripted.Reply {
			if strings.Contains(request.Body, "ran-42") {
				return agentDone
			}
			return scripted.Reply{Thinking: "Hm, yes.", Text: "On it.", Calls: []scripted.Call{turnShellCall("echo ran-$((6 * 7)) | tee -a ran")}}
		})
		cutter.events.Store(1)
		cuts := 0
		// Each cut costs the half second before a retry.
		for after := 0; after < int(cutter.events.Load()); after += faultCount(5, 1) {
			for _, torn := range []bool{false, true}[:faultCount(1, 2)] {
				h.Write("ran", "")
				cutter.next.Store(&faultCut{after, torn})
				before := len(h.Model.Requests())
				result, where := h.Run("run", "-y", ".go"), fmt.Sprintf("after %d events, torn %t", after, torn)
				require.Zero(t, result.Exit, "%s: %s", where, result.All())
				assert.Contains(t, result.Stdout, agentDone.Text, where)
				assert.Equal(t, "ran-42\n", h.Read("ran"), where)
				assert.Equal(t, 1, strings.Count(h.LastRequest(), "On it."), where)
				assert.LessOrEqual(t, len(h.Model.Requests())-before, 3, where)
				cuts++
			}
		}
		t.Logf("%d cuts", cuts)
	})
}

func TestFaultRefusalsAreTriedAgainAndThenNamed(t *testing.T) {
	faultEachAPI(t, func(t *testing.T, h *drive.Home, _ string) {
		soon := http.Header{"Retry-After": {"0.001"}}
		for _, status := range []int{429, 500, 502, 503, 529}[:faultCount(2, 5)] {
			refusal := scripted.Reply{Status: status, Error: "not just now", Header: soon}
			h.Model.Script(refusal, refusal, agentDone)
			h.Model.Script(slices.Repeat([]scripted.Reply{refusal}, 5)...)
			before := len(h.Model.Requests())
			result := h.Run("run", ".first", ".second", ".third")
			assert.Equal(t, 1, result.Exit)
			assert.Equal(t, agentDone.Text+scripted.DefaultText, strings.ReplaceAll(result.Stdout, "\n", ""))
			assert.Contains(t, result.Stderr, "not just now")
			require.Len(t, h.Model.Requests(), before+3+5+1, status)
		}
	})
}

func TestFaultAStallCanBeCancelled(t *testing.T) {
	faultEachAPI(t, func(t *testing.T, h *drive.Home, _ string) {
		never := make(chan struct{})
		h.Model.Script(scripted.Reply{Wait: never}, scripted.Reply{Text: "half way", Hold: never})
		s := h.Start()
		for i, shown := range []string{"#1", "half way"} {
			s.Submit(".go")
			request := h.Model.Await(i + 1)
			s.WaitFor(shown)
			run(s, 2*i+1, "!echo the shell still works")
			s.Key("ctrl-C")
			s.WaitDone(2*i + 1)
			<-request.Ended
		}
		run(s, 4, ".go")
		assert.Equal(t, "half way"+scripted.DefaultText, faultText(faultSaved(h).Blocks, transcript.Reply))
	})
}

func TestFaultASilentModelIsWaitedFor(t *testing.T) {
	t.Parallel()
	h := drive.New(t)
	speak := make(chan struct{})
	h.Model.Script(scripted.Reply{Text: "at last", Wait: speak})
	s := h.Start("-p")
	s.Submit("go")
	elapsed := regexp.MustCompile(map[bool]string{false: `\ds`, true: `2m ?\d\ds`}[faultLong()])
	text, err := s.Await(5*time.Minute, elapsed.MatchString)
	require.NoError(t, err, text)
	close(speak)
	s.WaitFor("at last")
	assert.Len(t, h.Model.Requests(), 1)
}
