package scenarios

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
	"workbench/cmd/testkit/scripted"
)

// faultFootprint is what the program holds at rest.
type faultFootprint struct{ goroutines, descriptors, processes, kilobytes int }

// faultSoak runs exchanges of every kind on the full screen, and then has the runtime list its goroutines.
func faultSoak(t *testing.T, exchanges int) faultFootprint {
	h := drive.New(t)
	h.Configure("chat", faultMCP(h))
	h.Write("edited", "edit 0.")
	cmd := h.Command(drive.Binary(t), "-y", "--set", "providers.local.context_window=16000")
	cmd.Cancel, cmd.WaitDelay = nil, 0 // a long soak outlasts the usual limit on a program
	s := h.Spawn(cmd, 100, 30)
	s.WaitFor("─")
	const inARound = 5
	for round := range exchanges / inARound {
		calls := scripted.Reply{Text: "Some **calls**."}
		for _, reply := range []scripted.Reply{
			gateShell("seq 3"), agentCall("run_code", "code", "x"), agentCall("mcp_own_pid"),
			agentEdit("edited", fmt.Sprintf("edit %d.", round), fmt.Sprintf("edit %d.", round+1)),
		} {
			calls.Calls = append(calls.Calls, reply.Calls...)
		}
		called := false
		h.Model.Respond(func(request scripted.Request) scripted.Reply {
			if called || !strings.Contains(request.Body, `"tools":`) { // a summary is asked for without them
				return agentDone
			}
			called = true
			return calls
		})
		run(s, round*inARound, fmt.Sprintf("x = %d; print(x)", round), "!seq 5", "1 // 0", "!false", ".work")
	}
	require.Equal(t, fmt.Sprintf("edit %d.", exchanges/inARound), h.Read("edited"))

	host := s.Host()
	folder := fmt.Sprint("/proc/", host)
	descriptors, err := os.ReadDir(folder + "/fd")
	require.NoError(t, err)
	status, err := os.ReadFile(folder + "/status")
	require.NoError(t, err)
	kilobytes, err := strconv.Atoi(string(regexp.MustCompile(`RssAnon:\s*(\d+)`).FindSubmatch(status)[1]))
	require.NoError(t, err)
	processes := len(strings.Fields(children(t, host))) // zombies too
	require.NoError(t, syscall.Kill(host, syscall.SIGQUIT))
	s.Exit()
	footprint := faultFootprint{strings.Count(h.HostErrors(), "\ngoroutine "), len(descriptors), processes, kilobytes}
	t.Logf("after %d exchanges: %+v", exchanges, footprint)
	return footprint
}

func TestFaultSoak(t *testing.T) {
	t.Parallel()
	exchanges := faultCount(100, 5000)
	early, late := faultSoak(t, 10), faultSoak(t, exchanges)
	// Work in the background, such as a count of tokens, may be under way in either.
	const slack = 10
	assert.Positive(t, early.goroutines)
	assert.Less(t, late.goroutines, early.goroutines+slack)
	assert.Less(t, late.descriptors, early.descriptors+slack)
	assert.LessOrEqual(t, late.processes, early.processes+1)
	if !faultRace() {
		// The transcript itself grows with each exchange.
		assert.Less(t, late.kilobytes, early.kilobytes+30_000+10*exchanges)
	}
}
