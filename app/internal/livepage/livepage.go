// Package livepage serves the transcript to a browser on this machine, read-only and as it grows.
package livepage

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"workbench/app/slash"
	"workbench/transcript"
	"workbench/transcript/page"
	"workbench/transcript/redact"
)

// Secrets withholds from the page what it would from an export.
type Secrets interface {
	// Redactor is the same one until a secret is learnt.
	Redactor() *redact.Redactor
	RedactGroups(*transcript.Log, []transcript.Group) int
}

// Options is what a Server needs.
type Options struct {
	Host    slash.Host
	Secrets Secrets
	// Port is the one that the user has fixed, or 0.
	Port func() int
	// Environ is the user's environment, which tells of ssh.
	Environ func() []string
	// Library returns the JavaScript that draws a kind of chart, or nothing.
	Library func(context.Context, page.Library) string
}

// Server is one session's page. It listens from the first time that its address is asked for. Any goroutine may use it.
type Server struct {
	opts   Options
	pieces pieces

	mu     sync.Mutex
	http   *http.Server
	secret string
	port   int
	closed bool
	// switched is closed when the session moves to another transcript.
	switched chan struct{}
}

// New opens no port.
func New(opts Options) *Server {
	return &Server{opts: opts, pieces: pieces{secrets: opts.Secrets}, switched: make(chan struct{})}
}

// Follow has open pages show the session's new transcript.
func (s *Server) Follow(*transcript.Log) {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.switched)
	s.switched = make(chan struct{})
}

// Close ends the page, and its connections.
func (s *Server) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	if s.http == nil {
		return nil
	}
	return s.http.Close()
}

// Link is the way to the page.
type Link struct {
	URL string
	// Forward is the command that brings the page to the user's own machine. It is empty if they are at this one.
	Forward string
}

func (l Link) String() string {
	if l.Forward == "" {
		return "The page is at\n" + l.URL
	}
	return "On your own machine, run\n" + l.Forward + "\nand then open\n" + l.URL
}

// Link starts the server if need be, and leads to a block, or with 0 to the end.
func (s *Server) Link(block transcript.ID) (Link, error) {
	port, secret, err := s.listen()
	if err != nil {
		return Link{}, err
	}
	link := Link{URL: fmt.Sprintf("http://127.0.0.1:%d/%s/", port, secret), Forward: forwarding(s.opts.Environ(), port)}
	log := s.opts.Host.Log()
	for b := log.Block(block); b != nil; b = log.Block(b.Parent) {
		if b.Depth <= 1 {
			link.URL += "#" + page.Anchor(b.ID)
			break
		}
	}
	return link, nil
}

// Tell is /view without an argument.
func (s *Server) Tell(context.Context) (string, error) {
	link, err := s.Link(0)
	if err != nil {
		return "", err
	}
	return link.String(), nil
}

// IsRemote reports whether the user has come over ssh, and so sees nothing that opens on this machine.
func (s *Server) IsRemote() bool { return forwarding(s.opts.Environ(), 0) != "" }

func (s *Server) listen() (port int, secret string, err error) {
	fixed := s.opts.Port()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return 0, "", errors.New("the session has ended")
	}
	if s.http != nil && (fixed == 0 || fixed == s.port) {
		return s.port, s.secret, nil
	}
	listener, err := net.Listen("tcp4", net.JoinHostPort("127.0.0.1", strconv.Itoa(fixed)))
	if err != nil {
		return 0, "", fmt.Errorf("the page cannot use port %d (%w): /set page.port 0 takes any free one", fixed, errors.Unwrap(err))
	}
	if s.http != nil {
		_ = s.http.Close() // its port is not needed again
	}
	s.secret = rand.Text()
	s.port = listener.Addr().(*net.TCPAddr).Port
	server := &http.Server{
		Handler: guarded(s.secret, s.routes()), ReadHeaderTimeout: 10 * time.Second,
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
	}
	s.http = server
	go func() { _ = server.Serve(listener) }() // until Close
	return s.port, s.secret, nil
}

// forwarding is the ssh command for a port, where the environment is that of a login over ssh.
func forwarding(environ []string, port int) string {
	get := func(name string) (value string) {
		for _, entry := range slices.Backward(environ) {
			if value, found := strings.CutPrefix(entry, name+"="); found {
				return value
			}
		}
		return ""
	}
	// The client's address and port, and then the server's.
	connection := strings.Fields(get("SSH_CONNECTION"))
	if len(connection) != 4 {
		return ""
	}
	command := fmt.Sprintf("ssh -N -L %d:127.0.0.1:%[1]d ", port)
	if connection[3] != "22" {
		command += "-p " + connection[3] + " "
	}
	if user := get("USER"); user != "" {
		command += user + "@"
	}
	return command + connection[2]
}
