package guest

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"workbench/app"
	"workbench/app/host/link"
	"workbench/app/host/live"
	"workbench/modes"
)

// ErrNotLive is the error of Find when no session fits.
var ErrNotLive = errors.New("no live session")

// Find returns the live session whose id starts with prefix, or without one, the newest that began in dir.
func Find(dir, prefix string) (live.Host, error) {
	hosts := live.WithPrefix(prefix)
	if prefix == "" {
		hosts = slices.DeleteFunc(hosts, func(h live.Host) bool { return !h.IsIn(dir) })
	}
	switch {
	case len(hosts) == 0 && prefix == "":
		return live.Host{}, fmt.Errorf("%s has %w: start one with `workbench`, or name one of `workbench sessions live` with -r", dir, ErrNotLive)
	case len(hosts) == 0:
		return live.Host{}, fmt.Errorf("%w has an id that starts with %q: see `workbench sessions live`", ErrNotLive, prefix)
	case len(hosts) > 1 && prefix != "":
		return live.Host{}, fmt.Errorf("the ids of %d live sessions start with %q: see `workbench sessions live`", len(hosts), prefix)
	}
	return hosts[0], nil
}

// Client is the guest's end of the conversation. Any goroutine may use it.
type Client struct {
	conn *link.Conn
	gone chan struct{}

	mu     sync.Mutex
	lastID int
	works  map[int]*Work
}

// Join becomes a host's guest.
func Join(h live.Host) (*Client, error) {
	conn, err := h.Connect(Kind, nil, nil)
	if err != nil {
		return nil, err
	}
	return NewClient(conn), nil
}

// NewClient takes over a link whose host has been greeted.
func NewClient(conn *link.Conn) *Client {
	c := &Client{conn: conn, gone: make(chan struct{}), works: map[int]*Work{}}
	go c.listen()
	return c
}

// Close leaves the session.
func (c *Client) Close() error { return c.conn.Close() }

// Gone closes when the conversation has ended, after every reply has been received.
func (c *Client) Gone() <-chan struct{} { return c.gone }

func (c *Client) listen() {
	defer close(c.gone)
	for {
		var reply Reply
		if c.conn.Receive(&reply) != nil {
			return
		}
		c.mu.Lock()
		w := c.works[reply.ID]
		c.mu.Unlock()
		if w == nil {
			continue
		}
		select {
		case w.replies <- reply:
		case <-w.closed:
		}
	}
}

// Work is a request on its way.
type Work struct {
	client  *Client
	id      int
	replies chan Reply
	closed  chan struct{}
}

// Run sends an input.
func (c *Client) Run(text string) *Work { return c.start(Request{Run: &text}) }

// Call sends another agent's call.
func (c *Client) Call(call app.AgentCall) *Work { return c.start(Request{Call: &call}) }

func (c *Client) start(request Request) *Work {
	c.mu.Lock()
	c.lastID++
	w := &Work{client: c, id: c.lastID, replies: make(chan Reply), closed: make(chan struct{})}
	c.works[w.id] = w
	c.mu.Unlock()
	w.send(request)
	return w
}

func (w *Work) send(request Request) {
	request.ID = w.id
	_ = w.client.conn.Send(request) // Gone tells of a host that has ended
}

// Replies must be received until Close, as the client's other work waits behind them.
func (w *Work) Replies() <-chan Reply { return w.replies }

// Answer gives the outcome of asking a question.
func (w *Work) Answer(q *modes.Question, answer modes.Answer, err error) {
	w.send(Request{Answer: newAnswer(q.ID, answer, err)})
}

// Cancel interrupts the work. Its replies go on until Done.
func (w *Work) Cancel() { w.send(Request{Cancel: true}) }

// Close drops any further replies.
func (w *Work) Close() {
	w.client.mu.Lock()
	defer w.client.mu.Unlock()
	delete(w.client.works, w.id)
	close(w.closed)
}
