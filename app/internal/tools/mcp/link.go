package mcp

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	protocol "github.com/mark3labs/mcp-go/mcp"

	"workbench/modes"
)

const (
	clientName = "workbench"
	// maxMessage is the most bytes in one message from a server.
	maxMessage = 32 << 20
	// connectLimit leaves time for npx or uvx to download the server.
	connectLimit = 2 * time.Minute
)

// silent keeps the library's log off the screen.
func silent() *slog.Logger { return slog.New(slog.DiscardHandler) }

// link is one connection to a server, from the start to its end. Its run goroutine owns the process.
type link struct {
	server Server
	opts   *Options
	began  time.Time
	// ctx ends with the link. Its cause says why.
	ctx context.Context
	end context.CancelCauseFunc
	// settled closes when connecting is over, either way.
	settled chan struct{}
	// poke tells run that one of the server's lists has changed.
	poke   chan struct{}
	status atomic.Pointer[Status]
	// worked is whether the server has been ready, so that it is worth another try when it fails.
	worked atomic.Bool
	// demand is the server's latest demand for a login.
	demand atomic.Pointer[loginNeeded]
	// progress holds a func(text string) for each running call, by its token.
	progress sync.Map

	// These are set before settled closes.
	client  *client.Client
	process *process
	folders []string
}

var errClosed = errors.New("it was disconnected")

func (l *link) publish(status Status) {
	l.status.Store(&status)
	l.opts.Changed(status)
}

func (l *link) run() {
	settle := sync.OnceFunc(func() { close(l.settled) })
	defer l.hangUp()
	defer settle()
	status, err := l.connect()
	for err == nil {
		l.worked.Store(true)
		l.publish(status)
		settle()
		select {
		case <-l.poke:
			if next, err := l.list(l.ctx, status); err == nil { // else the old lists stand
				status = next
			}
		case <-l.ctx.Done():
			err = context.Cause(l.ctx)
		}
	}
	l.end(err)
	if errors.Is(context.Cause(l.ctx), errClosed) {
		l.status.Store(&Status{Name: l.server.Name, State: Failed, Err: errClosed})
		return
	}
	if l.process != nil {
		err = l.process.explain(err)
	}
	failed := Status{Name: l.server.Name, State: Failed, Err: l.plain(err)}
	if errors.As(err, new(loginNeeded)) {
		failed.State = NeedsLogin
	}
	l.publish(failed)
}

// plain drops the library's wrapping, and the address, which may hold a key. It notes a demand for a login.
func (l *link) plain(err error) error {
	if demand := (loginNeeded{}); errors.As(err, &demand) {
		l.demand.Store(&demand)
		return demand
	}
	if failed := new(url.Error); errors.As(err, &failed) {
		return failed.Err
	}
	return err
}

func (l *link) hangUp() {
	if l.client != nil {
		_ = l.client.Close() // nothing is left to lose
	}
	if l.process != nil {
		l.process.stop()
	}
}

// connectMethod is a transport with an era of the protocol.
type connectMethod struct {
	transport string
	modern    bool
}

// connectMethods puts the handshake that every server but the newest knows first, so that none is probed or waited on.
func (s Server) connectMethods() []connectMethod {
	address, _ := url.Parse(s.URL)
	switch {
	case s.Command != "":
		return []connectMethod{{overStdio, false}, {overStdio, true}}
	case s.Type == overSSE:
		return []connectMethod{{overSSE, false}}
	case s.Type == overHTTP:
		return []connectMethod{{overHTTP, false}, {overHTTP, true}}
	case strings.HasSuffix(address.Path, "/sse"):
		return []connectMethod{{overSSE, false}, {overHTTP, false}, {overHTTP, true}}
	}
	return []connectMethod{{overHTTP, false}, {overHTTP, true}, {overSSE, false}}
}

func (l *link) connect() (Status, error) {
	server, err := l.server.resolved(l.opts.Dir)
	if err != nil {
		return Status{}, err
	}
	l.folders = server.namedFolders()
	overdue := time.AfterFunc(connectLimit, func() { l.end(fmt.Errorf("it did not answer within %v", connectLimit)) })
	defer overdue.Stop()
	var first error
	for _, method := range server.connectMethods() {
		l.hangUp()
		l.client, l.process = nil, nil
		status, err := l.dial(server, method)
		if err == nil {
			return l.list(l.ctx, status)
		}
		if l.ctx.Err() != nil {
			return status, context.Cause(l.ctx)
		}
		if errors.As(err, new(*url.Error)) || method.transport == overStdio && (l.process == nil || errors.As(err, new(*transport.Error))) {
			return status, err // no other way would get further
		}
		if first == nil {
			first = err
		}
	}
	if errors.Is(first, transport.ErrLegacySSEServer) {
		first = errors.New("it refuses both streamable HTTP and SSE: check its url and headers")
	}
	return Status{}, first
}

func (l *link) dial(server Server, method connectMethod) (Status, error) {
	// Losing an attempt that has been given up must not end the link.
	var established atomic.Bool
	lost := func(err error) {
		if established.Load() || errors.Is(err, errTooLong) {
			l.end(fmt.Errorf("the connection was lost: %w", err))
		}
	}
	wire, err := l.open(server, method, lost)
	if err != nil {
		return Status{}, err
	}
	options := []client.ClientOption{client.WithRootsHandler(l), client.WithElicitationHandler(l), client.WithDiscoverTimeout(connectLimit)}
	if !method.modern {
		options = append(options, client.WithLegacyProtocolOnly()) //nolint:staticcheck // most servers still speak the older protocol
	}
	l.client = client.NewClient(wire, options...)
	l.client.OnNotification(l.notified)
	l.client.OnConnectionLost(lost)
	if err := l.client.Start(l.ctx); err != nil {
		return Status{}, err
	}
	hello, err := l.client.Initialize(l.ctx, protocol.InitializeRequest{Params: protocol.InitializeParams{
		ClientInfo: protocol.Implementation{Name: clientName, Version: "1"},
	}})
	if err != nil {
		return Status{}, err
	}
	established.Store(true)
	if protocol.IsModernProtocol(hello.ProtocolVersion) {
		changes := protocol.SubscriptionFilter{ToolsListChanged: true, PromptsListChanged: true, ResourcesListChanged: true}
		_, _ = l.client.ListenAsync(l.ctx, changes, nil) // without it, the lists are as at the start
	}
	about := strings.TrimSpace(hello.ServerInfo.Name + " " + hello.ServerInfo.Version)
	return Status{
		Name: server.Name, State: Ready, Transport: method.transport, About: about + ", protocol " + hello.ProtocolVersion,
		Instructions: strings.TrimSpace(hello.Instructions),
	}, nil
}

func (l *link) open(server Server, method connectMethod, lost func(error)) (wire transport.Interface, err error) {
	if method.transport == overStdio {
		l.process, err = startProcess(server)
		if err != nil {
			return nil, err
		}
		return l.process.transport(lost), nil
	}
	c := authorizer{server: server, login: readLogin(loginPath(l.opts.Logins, server))}
	if c.login != nil {
		c.oauth = c.login.handler("")
	}
	if method.transport == overSSE {
		return newSSE(c)
	}
	return newStreamable(c, method.modern)
}

// notified runs on the library's reader, and must not wait for the server.
func (l *link) notified(n protocol.JSONRPCNotification) {
	if strings.HasSuffix(n.Method, "/list_changed") {
		modes.Poke(l.poke)
	}
	fields := n.Params.AdditionalFields
	token, _ := fields["progressToken"].(string)
	if report, running := l.progress.Load(token); running && n.Method == "notifications/progress" {
		text := fmt.Sprint(fields["progress"])
		if total, known := fields["total"]; known {
			text += fmt.Sprint(" of ", total)
		}
		if message, _ := fields["message"].(string); message != "" {
			text += ": " + message
		}
		report.(func(string))(text)
	}
}

// ListRoots answers the server.
func (l *link) ListRoots(context.Context, protocol.ListRootsRequest) (*protocol.ListRootsResult, error) {
	folders := l.folders
	if root := l.opts.Root(); len(folders) == 0 && root != "" {
		folders = []string{root}
	}
	var result protocol.ListRootsResult
	for _, folder := range folders {
		result.Roots = append(result.Roots, protocol.Root{URI: (&url.URL{Scheme: "file", Path: folder}).String(), Name: filepath.Base(folder)})
	}
	return &result, nil
}
