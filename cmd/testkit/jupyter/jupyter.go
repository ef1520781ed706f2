// Package jupyter runs a real Jupyter server on loopback, for tests.
package jupyter

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/need"
)

// Token is every test server's token.
const Token = "made-up-token-5d41402a"

// Server is a Jupyter server under a base path, behind a relay whose link can be cut.
type Server struct {
	// URL has no token.
	URL string

	mu    sync.Mutex
	down  bool
	links []net.Conn
}

// Start returns once the server listens. It ends with the test.
func Start(t testing.TB) *Server {
	t.Helper()
	python, home := need.Installed(t, "python/bin/python"), shortTempDir(t)
	runtime, socket := filepath.Join(home, "runtime"), filepath.Join(shortTempDir(t), "server")
	cmd := exec.Command(python, "-m", "jupyter_server", "--allow-root", "--sock="+socket,
		"--ServerApp.base_url=/user/ada/", "--IdentityProvider.token="+Token, "--KernelRestarter.time_to_dead=0.2")
	cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "JUPYTER_RUNTIME_DIR=" + runtime, "PATH=" + filepath.Dir(python) + ":/usr/bin:/bin"}
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // its kernels watch for that
		_ = cmd.Wait()
	})
	require.Eventually(t, func() bool {
		info, _ := os.ReadFile(filepath.Join(runtime, fmt.Sprintf("jpserver-%d.json", cmd.Process.Pid)))
		_, err := os.Stat(socket)
		return json.Valid(info) && err == nil
	}, 2*time.Minute, 20*time.Millisecond, "the Jupyter server did not start")

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	s := &Server{URL: "http://" + listener.Addr().String() + "/user/ada"}
	var relays sync.WaitGroup
	relays.Go(func() { s.relay(listener, socket, &relays) })
	t.Cleanup(func() {
		_ = listener.Close()
		s.Cut()
		relays.Wait()
	})
	return s
}

// shortTempDir has room for a socket's name, which t.TempDir may not. Nor does it fail the test if a
// kernel that is still ending writes there while it is removed.
func shortTempDir(t testing.TB) string {
	dir, err := os.MkdirTemp("/tmp", "jupyter")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func (s *Server) relay(listener net.Listener, socket string, relays *sync.WaitGroup) {
	for {
		near, err := listener.Accept()
		if err != nil {
			return
		}
		s.mu.Lock()
		if far, err := s.dial(socket); err != nil {
			_ = near.Close()
		} else {
			s.links = append(s.links, near, far)
			relays.Go(func() { forward(near, far) })
			relays.Go(func() { forward(far, near) })
		}
		s.mu.Unlock()
	}
}

func (s *Server) dial(socket string) (net.Conn, error) {
	if s.down {
		return nil, net.ErrClosed
	}
	return net.Dial("unix", socket)
}

func forward(to, from net.Conn) {
	_, _ = io.Copy(to, from)
	_ = to.Close()
}

// Cut drops every connection, and refuses new ones until Mend.
func (s *Server) Cut() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, link := range s.links {
		_ = link.Close()
	}
	s.down, s.links = true, nil
}

// Mend ends a Cut.
func (s *Server) Mend() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.down = false
}
