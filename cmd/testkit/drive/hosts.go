package drive

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/app/host/live"
	"workbench/kernel/sys"
)

func (h *Home) liveDir() string {
	return filepath.Join(cmp.Or(h.Env["XDG_DATA_HOME"], h.Path("~/.local/share")), "workbench", "live")
}

// Hosts lists the home's live sessions, newest first.
func (h *Home) Hosts() []live.Host { return live.ListIn(h.liveDir()) }

// HostErrors is what the home's hosts have written to their standard error.
func (h *Home) HostErrors() string {
	log, _ := os.ReadFile(filepath.Join(h.liveDir(), filepath.Base(live.ErrorLog()))) // there is none before the first host
	return string(log)
}

// EndHosts stops the live sessions, as the end of the test does.
func (h *Home) EndHosts() {
	for _, host := range h.Hosts() {
		if err := host.Stop(); err != nil && host.Listens() {
			h.T.Errorf("a host did not stop: %v", err)
		}
	}
	assert.NotRegexp(h.T, `DATA RACE|panic:|fatal error:`, h.HostErrors())
}

// Host is the id of the process that runs the session: the host that the program started, or else the program's own.
func (s *Screen) Host() int {
	if host, started := s.ownHost(); started {
		return host.PID
	}
	return s.Cmd.Process.Pid
}

func (s *Screen) ownHost() (live.Host, bool) {
	for _, host := range s.home.Hosts() {
		if sys.Descends(host.PID, s.Cmd.Process.Pid) {
			return host, true
		}
	}
	return live.Host{}, false
}

// Kill ends the program, and the host that it started, as `kill -9` does.
func (s *Screen) Kill() {
	s.t.Helper()
	host, started := s.ownHost()
	if started {
		// Or it would notice the other's end, and tidy up.
		require.NoError(s.t, sys.Signal(host.PID, sys.Freeze))
	}
	require.NoError(s.t, s.Cmd.Process.Kill())
	if started {
		require.NoError(s.t, sys.Signal(host.PID, sys.Kill))
		require.Eventually(s.t, func() bool { return !host.Listens() }, Patience, LookPause)
	}
	s.Exit()
}
