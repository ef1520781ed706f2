package kernel

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
)

// Info describes a kernel.
type Info struct {
	// ID attaches to it.
	ID string
	// Name is its kernelspec, Builtin, or empty for the project's Python.
	Name string
	// Label is a short name for people.
	Label string
	// Place is its program, connection file or server. It holds no token.
	Place string
	// Gateway is the URL of its server, without the token, or empty.
	Gateway string
	// Fallback is why ipykernel did not start, if the built-in kernel runs in its place.
	Fallback error

	Language, Version, Implementation string
}

// host is what holds a kernel: a process of ours, another program, or a server.
type host interface {
	interrupt(c *Client) error
	// keep lets the kernel outlive this program.
	keep(ctx context.Context, c *Client) error
	// stop ends the kernel.
	stop(c *Client) error
	// explain turns the end of the link into the reason for it.
	explain(cause error) error
}

// Client is a connection to one kernel. Any goroutine may use it.
type Client struct {
	// Info does not change once the client is handed out.
	Info
	session string
	link    transport
	host    host
	changed chan struct{}
	done    chan struct{}
	err     error // why done closed

	kept, used, hasHelpers atomic.Bool
	// untuned is set for an attached kernel until its first cell, since it may be busy before.
	untuned atomic.Bool

	mu    sync.Mutex
	calls map[string]*call
	// outputs outlive their calls, because a cell's threads can print at any time.
	outputs map[string]func(Output)
	// working is the request that the kernel is on, which may be another client's.
	working string
}

// call is a request on its way. Each channel takes what its reader needs, and drops repeats.
type call struct {
	id          string
	began, idle chan *message
	reply, asks chan *message
	// lost receives when a dropped link may have taken the rest of the answer.
	lost chan *message
	sent atomic.Bool
}

var errLost = errors.New("the link to the kernel dropped and took the answer with it: this cell may or may not have run to its end")

func newClient(info Info, link transport, host host) *Client {
	c := &Client{
		Info: info, session: uuid.NewString(), link: link, host: host,
		changed: make(chan struct{}, 1), done: make(chan struct{}),
		calls: map[string]*call{}, outputs: map[string]func(Output){},
	}
	go c.read()
	return c
}

// Done closes when the kernel has ended or is out of reach for good.
func (c *Client) Done() <-chan struct{} { return c.done }

// Changed receives when Reconnecting changes, or Busy for another client's work.
func (c *Client) Changed() <-chan struct{} { return c.changed }

// Err says why Done closed, and is nil before.
func (c *Client) Err() error {
	select {
	case <-c.done:
		return c.err
	default:
		return nil
	}
}

// Busy reports whether the kernel is running code, for this client or another.
func (c *Client) Busy() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.working != ""
}

// Reconnecting reports whether the link to a server is down for now.
func (c *Client) Reconnecting() bool {
	socket, ok := c.link.(*websocketLink)
	return ok && socket.down()
}

// Kept reports whether Close leaves the kernel running.
func (c *Client) Kept() bool { return c.kept.Load() }

// Used reports whether the kernel may hold anyone's work.
func (c *Client) Used() bool { return c.used.Load() }

// Keep lets the kernel outlive this program, to be attached to by its ID.
func (c *Client) Keep(ctx context.Context) error {
	if c.Kept() {
		return nil
	}
	if err := c.host.keep(ctx, c); err != nil {
		return err
	}
	c.kept.Store(true)
	return nil
}

// Interrupt is the kernel's ctrl-C.
func (c *Client) Interrupt() error { return c.host.interrupt(c) }

// Close ends the kernel, unless it is kept or was attached to.
func (c *Client) Close() error {
	if !c.Kept() {
		return c.Stop()
	}
	c.disconnect()
	return nil
}

// Stop ends the kernel, whoever started it.
func (c *Client) Stop() error {
	defer c.disconnect()
	return c.host.stop(c)
}

func (c *Client) disconnect() {
	c.link.close()
	<-c.done
}

func (c *Client) read() {
	var catchingUp sync.WaitGroup
	defer catchingUp.Wait()
	defer close(c.done)
	for {
		m, err := c.link.receive()
		switch {
		case errors.Is(err, errDropped):
			offer(c.changed, struct{}{})
		case errors.Is(err, errReconnected):
			offer(c.changed, struct{}{})
			catchingUp.Go(c.catchUp)
		case err != nil:
			c.link.close()
			c.err = c.host.explain(err)
			return
		default:
			c.route(m)
		}
	}
}

func (c *Client) route(m *message) {
	c.mu.Lock()
	call, show := c.calls[m.Parent.ID], c.outputs[m.Parent.ID]
	idle := m.Header.Type == "status" && executionState(m) == "idle"
	if m.Header.Type == "execute_input" {
		c.working = m.Parent.ID
	} else if idle && c.working == m.Parent.ID {
		c.working = ""
	}
	c.mu.Unlock()
	switch kind := OutputType(m.Header.Type); kind {
	case Stream, Result, Display, Update, Clear, Error:
		if show != nil {
			output := decode[Output](m)
			output.Type = kind
			show(output)
		}
		return
	}
	switch {
	case call == nil:
		if idle || m.Header.Type == "execute_input" {
			offer(c.changed, struct{}{})
		}
	case idle:
		offer(call.idle, m)
	case m.Header.Type == "execute_input":
		offer(call.began, m)
	case m.Channel == stdin:
		offer(call.asks, m)
	case m.Channel != iopub:
		offer(call.reply, m)
	}
}

func executionState(m *message) string {
	return decode[struct {
		State string `json:"execution_state"`
	}](m).State
}

func offer[T any](to chan T, value T) {
	select {
	case to <- value:
	default:
	}
}

// begin sends a request. The caller forgets the call when it is done with it.
func (c *Client) begin(ctx context.Context, channel, kind string, content fields, show func(Output)) (*call, error) {
	m := newMessage(c.session, channel, kind, content)
	slot := func() chan *message { return make(chan *message, 1) }
	call := &call{id: m.Header.ID, began: slot(), idle: slot(), reply: slot(), asks: slot(), lost: slot()}
	c.mu.Lock()
	c.calls[call.id] = call
	if show != nil {
		c.outputs[call.id] = show
	}
	c.mu.Unlock()
	if err := c.link.send(ctx, m); err != nil {
		c.forget(call)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		// The reader meets the same fault, and learns its cause.
		if _, cause := c.await(ctx, nil, time.After(exitGrace)); cause != nil {
			return nil, cause
		}
		return nil, fmt.Errorf("cannot reach the kernel: %w", err)
	}
	call.sent.Store(true)
	return call, nil
}

func (c *Client) forget(call *call) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.calls, call.id)
}

// await returns the next message, or nil at the time limit.
func (c *Client) await(ctx context.Context, from chan *message, limit <-chan time.Time) (*message, error) {
	select {
	case m := <-from:
		return m, nil
	case <-limit:
		return nil, nil
	case <-c.done:
		return nil, c.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// ask sends a request and returns the content of its reply.
func ask[T any](ctx context.Context, c *Client, channel, kind string, content fields) (reply T, err error) {
	call, err := c.begin(ctx, channel, kind, content, nil)
	if err != nil {
		return reply, err
	}
	defer c.forget(call)
	m, err := c.await(ctx, call.reply, nil)
	if err != nil {
		return reply, err
	}
	return decode[T](m), nil
}

// tell sends a control request whose reply is of no use.
func (c *Client) tell(channel, kind string, content fields) error {
	ctx, cancel := context.WithTimeout(context.Background(), exitGrace)
	defer cancel()
	return c.link.send(ctx, newMessage(c.session, channel, kind, content))
}

// askToEnd tries an idle ipykernel's shell channel first. Asked on control, as the protocol prefers, it
// hangs about once in a hundred times, when that thread races the main one's exit.
func (c *Client) askToEnd() error {
	ask := func(channel string) error { return c.tell(channel, "shutdown_request", fields{"restart": false}) }
	if c.Implementation == "ipython" && !c.Busy() && ask(shell) == nil {
		if _, gone := c.await(context.Background(), nil, time.After(time.Second)); gone != nil {
			return nil
		}
	}
	return ask(control)
}
