// Package host keeps a session alive beyond its terminal. It serves the session's clients over a
// private socket, and decides when the session ends.
package host

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"workbench/app"
	"workbench/app/host/link"
	"workbench/app/host/live"
	"workbench/kernel/sys"
	"workbench/transcript"
	"workbench/transcript/store"
)

const (
	// helloWait is how long a client may take to say who it is.
	helloWait = 10 * time.Second
	// leaveWait is how long clients may hold up the session's end, and then the host's.
	leaveWait = 2 * time.Second
)

// Options is what a host needs.
type Options struct {
	// Session is closed by the host.
	Session *app.Session
	// Listed makes the host one that others can find, and that can outlive its first client.
	Listed bool
	// Release names this build of the program, for a client that it cannot serve.
	Release string
	// Serve has a function for each kind of client. It must call Visit.Leave, and returns when it has
	// said its last to the client.
	Serve map[link.Kind]func(*Visit)
	// Ending is called before the session is closed, once its clients have left.
	Ending func()
}

type host struct {
	Options
	dir     string
	listing *live.Listing

	// ending is done once the session is to end. No visit begins after that.
	ending context.Context
	end    context.CancelFunc
	// closed closes after the session has, with closeErr set.
	closed   chan struct{}
	closeErr error
	// present counts the visits that have not left, and speaking those whose links are open.
	present, speaking sync.WaitGroup

	mu              sync.Mutex
	visits, screens int
	// arrivals counts all visits, so that a decision made without the lock can tell if it is stale.
	arrivals int
	// absence is set while the session is kept with no screen.
	absence *absence
}

// Run serves first, which needs no secret, and whoever comes later, until the session or ctx ends.
func Run(ctx context.Context, first *link.Conn, opts Options) {
	h := &host{Options: opts, dir: opts.Session.Dir(), closed: make(chan struct{})}
	h.ending, h.end = context.WithCancel(ctx)
	defer h.end()
	h.listing = live.NewListing(h.dir, func(conn *link.Conn) { h.serve(conn, false) })
	if h.Listed {
		h.Session.OnTranscript(func(*transcript.Log) {
			if err := h.listing.Publish(h.Session.ID()); err != nil {
				h.Session.Warn(fmt.Errorf("this session cannot be attached to, and will end with its terminal: %w", err))
			}
		})
	}
	go func() {
		if !h.serve(first, true) {
			h.end()
		}
	}()

	<-h.ending.Done()
	h.mu.Lock() // waits for a visit that is just beginning
	slog.Debug("host ending", "visits", h.visits)
	h.mu.Unlock()
	waitBriefly(&h.present)
	h.Ending()
	noteNotRun(h.Session)
	h.closeErr = h.Session.Close()
	// Only now, so that a client never finds the file held by a host that is not listed.
	h.listing.Close()
	close(h.closed)
	waitBriefly(&h.speaking)
}

func waitBriefly(group *sync.WaitGroup) {
	done := make(chan struct{})
	go func() {
		group.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(leaveWait):
	}
}

// serve holds one conversation, and reports whether it was a visit.
func (h *host) serve(conn *link.Conn, first bool) (visited bool) {
	defer conn.Close()
	var hello link.Hello
	if !first {
		conn.SetDeadline(time.Now().Add(helloWait))
	}
	err := conn.Receive(&hello)
	file := conn.TakeFile()
	defer file.Close()
	if errors.Is(err, link.ErrGone) {
		return false
	}
	if err == nil {
		err = h.check(hello, conn.Peer(), first)
	}
	// A client that has gone fails these sends, and is owed nothing.
	if err != nil {
		_ = conn.Send(link.Welcome{Refusal: err.Error()})
		return false
	}
	conn.SetDeadline(time.Time{})
	slog.Debug("client came", "kind", hello.Kind)
	switch hello.Kind {
	case link.Status:
		_ = conn.Send(link.Welcome{})
		_ = conn.Send(h.status())
	case link.Stop:
		_ = conn.Send(link.Welcome{})
		h.end()
		<-h.closed
	default:
		visit := &Visit{Conn: conn, Hello: hello, File: file, First: first, Ending: h.ending, host: h}
		if !h.admit(visit) {
			<-h.closed // the client can then resume from the file
			return false
		}
		defer h.speaking.Done()
		if conn.Send(link.Welcome{}) != nil {
			visit.Leave(Lost)
			return true
		}
		h.Serve[hello.Kind](visit)
		return true
	}
	return false
}

// check says why a client is not served.
func (h *host) check(hello link.Hello, pid int, first bool) error {
	switch {
	case !first && !h.listing.Admits(hello.Secret):
		return errors.New("the host's secret was not given")
	case hello.Kind == link.Status || hello.Kind == link.Stop:
		return nil
	case hello.Version != link.Version || h.Serve[hello.Kind] == nil:
		return fmt.Errorf("session %s runs in workbench %s, which cannot serve this program. Use that version, "+
			"or end the session with `workbench sessions stop %[1]s` and resume it with `workbench -r %[1]s`", h.Session.ID(), h.Release)
	case !first && hello.Kind == link.Screen && sys.Descends(pid, os.Getpid()):
		return fmt.Errorf("you are already inside session %s", h.Session.ID())
	}
	return nil
}

func (h *host) status() live.Status {
	status := live.Status{Screens: h.Session.Screens(), Work: "idle"}
	if log := h.Session.Log(); log.Snapshot().Exchanges() > 0 {
		status.Title = store.CardOf(h.dir, log).Title
	}
	if len(h.Session.Questions()) > 0 {
		status.Work = "asking"
	} else if working(h.Session) {
		status.Work = "working"
	}
	return status
}
