package mcp

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	"workbench/modes"
)

// Options connects a Pool to its session.
type Options struct {
	// Dir is the project's folder.
	Dir string
	// Logins is the folder of OAuth tokens.
	Logins string
	// Root is the folder that servers are told to work in, or empty.
	Root func() string
	// Asker puts a server's questions to the user.
	Asker modes.Asker
	// Changed is called when a server has connected, has failed, or has changed what it offers.
	Changed func(Status)
}

// Pool is a session's servers. Any goroutine may use it.
type Pool struct {
	opts    Options
	running sync.WaitGroup

	mu     sync.Mutex
	links  []*link
	root   string
	closed bool
}

// NewPool returns a pool with no server.
func NewPool(opts Options) *Pool { return &Pool{opts: opts} }

// Use connects to servers in the background, and leaves all others. One that has not changed stays as it is.
func (p *Pool) Use(servers []Server) {
	p.mu.Lock()
	defer p.mu.Unlock()
	old := p.links
	p.links = nil
	for _, server := range servers {
		if at := slices.IndexFunc(old, func(l *link) bool { return reflect.DeepEqual(l.server, server) }); at >= 0 {
			p.links = append(p.links, old[at])
		} else if !p.closed {
			p.links = append(p.links, p.start(server, false))
		}
	}
	for _, l := range old {
		if !slices.Contains(p.links, l) {
			l.end(errClosed)
		}
	}
}

func (p *Pool) start(server Server, worked bool) *link {
	l := &link{server: server, opts: &p.opts, began: time.Now(), settled: make(chan struct{}), poke: make(chan struct{}, 1)}
	l.ctx, l.end = context.WithCancelCause(context.Background())
	l.status.Store(&Status{Name: server.Name, State: Connecting})
	l.worked.Store(worked)
	p.running.Go(l.run)
	return l
}

// restart replaces a link with a new one, unless that has been done.
func (p *Pool) restart(l *link) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if at := slices.Index(p.links, l); at >= 0 {
		l.end(errClosed)
		p.links[at] = p.start(l.server, l.server.URL != "" && l.worked.Load()) // a network comes back
	}
}

// Close ends every connection and process, and waits for that.
func (p *Pool) Close() error {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.Use(nil)
	p.running.Wait()
	return nil
}

func (p *Pool) current() []*link {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.links)
}

// Statuses lists the servers in use.
func (p *Pool) Statuses() []Status {
	var statuses []Status
	for _, l := range p.current() {
		statuses = append(statuses, *l.status.Load())
	}
	return statuses
}

// Prepare readies the servers for use. It starts again those that worked and were lost, and waits for
// each that is connecting until patience has passed since its start, so that a hung one costs that once.
func (p *Pool) Prepare(ctx context.Context, patience time.Duration) {
	root := p.opts.Root()
	p.mu.Lock()
	moved := p.root != "" && p.root != root
	p.root = root
	p.mu.Unlock()
	for _, l := range p.current() {
		if l.isLost() {
			p.restart(l)
		} else if moved && l.status.Load().State == Ready {
			brief, cancel := context.WithTimeout(ctx, patience)
			_ = l.client.RootListChanges(brief) // a server that misses this keeps the old root
			cancel()
		}
	}
	for _, l := range p.current() {
		select {
		case <-l.settled:
		case <-time.After(time.Until(l.began.Add(patience))):
		case <-ctx.Done():
		}
	}
}

func (l *link) isLost() bool {
	select {
	case <-l.settled:
		return l.worked.Load() && l.ctx.Err() != nil
	default:
		return false
	}
}

func (p *Pool) find(name string) (*link, error) {
	for _, l := range p.current() {
		if l.server.Name == name {
			return l, nil
		}
	}
	return nil, fmt.Errorf("the MCP server %s is not in use", name)
}

// settled returns a server's link once it has connected or failed.
func (p *Pool) settled(ctx context.Context, name string) (*link, error) {
	l, err := p.find(name)
	if err == nil && l.isLost() {
		p.restart(l)
		l, err = p.find(name)
	}
	if err != nil {
		return nil, err
	}
	select {
	case <-l.settled:
		return l, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("the MCP server %s is still connecting: %w", name, context.Cause(ctx))
	}
}

// Status waits for a server to connect. A failure to is the error.
func (p *Pool) Status(ctx context.Context, name string) (Status, error) {
	l, err := p.settled(ctx, name)
	if err != nil {
		return Status{}, err
	}
	status := *l.status.Load()
	return status, status.Fault()
}

// Fault is Err with the server's name.
func (s Status) Fault() error {
	if s.Err == nil {
		return nil
	}
	return fmt.Errorf("MCP server %s: %w", s.Name, s.Err)
}

// Probe is Status for a new connection.
func (p *Pool) Probe(ctx context.Context, name string) (Status, error) {
	if l, err := p.find(name); err == nil && l.status.Load().State != Connecting {
		p.restart(l)
	}
	return p.Status(ctx, name)
}
