package app

import (
	"context"
	"slices"
	"sync"

	"workbench/modes"
)

// ClientOptions describes a client. The zero value only submits and watches.
type ClientOptions struct {
	// Name is recorded as the author of the client's inputs. It is empty for the user.
	Name string
	// Screen marks a client at which the user types. A cell or command that fails holds back its inputs.
	Screen bool
	// Guest marks a program that uses a session beside its user. It is asked only the questions of its own
	// inputs, and those never wait for a screen to come.
	Guest bool
	// Ask is called for each question, also for those that were open before the client joined, each on
	// a goroutine of its own. The first client to return settles the question. The contexts of the others
	// then end, with the cause modes.ErrAnswered. A client that cannot ask returns modes.ErrNoOneToAsk,
	// which leaves the question to the rest.
	Ask func(context.Context, modes.Question) (modes.Answer, error)
	// Intend gets what the client's own inputs want of it. It must not block.
	Intend func(Intent)
	// Watched reports whether the user is looking at the client now. Without it, the client gets no Notification.
	Watched func() bool
}

// Client is one user of a session: a screen, a script or another program. Any goroutine may use it.
type Client struct {
	session *Session
	opts    ClientOptions
	ctx     context.Context // ends when the client leaves
	leave   context.CancelFunc
	changed chan struct{}
	ended   chan struct{}
}

// Join adds a client. It may come at any time, and any number may be there at once.
func (s *Session) Join(opts ClientOptions) *Client {
	c := &Client{session: s, opts: opts, changed: make(chan struct{}, 1), ended: make(chan struct{}, 1)}
	c.ctx, c.leave = context.WithCancel(s.ctx)
	s.clients.add(c)
	s.questions.offerAll(c)
	return c
}

// Leave ends the client's signals, events and questions. What it has submitted goes on.
func (c *Client) Leave() {
	c.leave()
	c.session.clients.remove(c)
	c.forgetSize()
	c.session.questions.abstainFromAll(c)
	c.session.Notify()
}

// Changed receives after anything visible has changed. Changes that come together signal once.
func (c *Client) Changed() <-chan struct{} { return c.changed }

// Ended receives after a submission has ended. A client that paces its redraws draws that at once.
func (c *Client) Ended() <-chan struct{} { return c.ended }

// OnEvent is Session.OnEvent until the client leaves.
func (c *Client) OnEvent(fn func(Event)) { c.session.clients.listen(c, fn) }

// Changed is Client.Changed for the client that Options describes.
func (s *Session) Changed() <-chan struct{} { return s.opener.Changed() }

// Ended is Client.Ended for the client that Options describes.
func (s *Session) Ended() <-chan struct{} { return s.opener.Ended() }

// Screens counts the clients that are screens.
func (s *Session) Screens() int {
	count := 0
	for _, c := range s.clients.list() {
		if c.opts.Screen {
			count++
		}
	}
	return count
}

// Notify signals every client's Changed.
func (s *Session) Notify() {
	for _, c := range s.clients.list() {
		modes.Poke(c.changed)
	}
}

// clients are those that have joined and not left. It calls none of them while it is locked.
type clients struct {
	mu sync.Mutex
	// joined and listeners are replaced and never written to, so a reader needs no copy.
	joined    []*Client
	listeners []listener
	// returned holds text that was given back while there was no screen to take it.
	returned []Compose
}

type listener struct {
	client *Client
	handle func(Event)
}

func (cs *clients) list() []*Client {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return cs.joined
}

func (cs *clients) add(c *Client) {
	var returned []Compose
	cs.mu.Lock()
	cs.joined = append(slices.Clone(cs.joined), c)
	if c.takesIntentsOfScreens() {
		returned, cs.returned = cs.returned, nil
	}
	cs.mu.Unlock()
	for _, intent := range returned {
		c.opts.Intend(intent)
	}
}

func (cs *clients) remove(c *Client) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.joined = slices.DeleteFunc(slices.Clone(cs.joined), func(other *Client) bool { return other == c })
	cs.listeners = slices.DeleteFunc(slices.Clone(cs.listeners), func(l listener) bool { return l.client == c })
}

func (cs *clients) listen(c *Client, handle func(Event)) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if slices.Contains(cs.joined, c) {
		cs.listeners = append(slices.Clone(cs.listeners), listener{c, handle})
	}
}

func (cs *clients) listening() []listener {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return cs.listeners
}

func (cs *clients) signalEnded() {
	for _, c := range cs.list() {
		modes.Poke(c.ended)
	}
}

// intend hands an intent to the client whose input caused it.
func (cs *clients) intend(submitter *Client, intent Intent) {
	if c := cs.recipient(submitter, intent); c != nil && c.opts.Intend != nil {
		c.opts.Intend(intent)
	}
}

// recipient is the submitter while it is there. After a screen has left, the text that comes back
// to it is still the user's: it goes to the newest screen, or waits for the next. The rest is dropped.
func (cs *clients) recipient(submitter *Client, intent Intent) *Client {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if slices.Contains(cs.joined, submitter) {
		return submitter
	}
	compose, isText := intent.(Compose)
	if !isText || !submitter.opts.Screen {
		return nil
	}
	for _, c := range slices.Backward(cs.joined) {
		if c.takesIntentsOfScreens() {
			return c
		}
	}
	cs.returned = append(cs.returned, compose)
	return nil
}

func (c *Client) takesIntentsOfScreens() bool { return c.opts.Screen && c.opts.Intend != nil }

// Intent is something for a client to do: a Compose, SwitchMode, EditFile, ClearView, Print, Notification,
// Quit, Detach or Attach.
type Intent interface{ intent() }

type (
	// Compose puts text before the user, to be edited and submitted.
	Compose struct{ Input }
	// SwitchMode brings a mode to the front.
	SwitchMode struct{ Mode modes.Name }
	// EditFile opens a file in the user's editor, and then calls Done.
	EditFile struct {
		Path string
		Done func(error)
	}
	// ClearView scrolls all that is in the transcript out of sight.
	ClearView struct{}
	// Quit ends the program.
	Quit struct{}
	// Detach closes the screen, and leaves the session running.
	Detach struct{}
	// Attach takes the screen to the live session with an id.
	Attach struct{ ID string }
)

func (Compose) intent()    {}
func (SwitchMode) intent() {}
func (EditFile) intent()   {}
func (ClearView) intent()  {}
func (Quit) intent()       {}
func (Detach) intent()     {}
func (Attach) intent()     {}

// submitter is the client that submitted the running job of a queue.
func (s *Session) submitter(queue modes.Name) *Client {
	if job := s.queues.first(queue); job != nil {
		return job.client
	}
	return s.opener
}

// intendFrom hands an intent to the submitter of a queue's running job.
func (s *Session) intendFrom(queue modes.Name, intent Intent) {
	s.clients.intend(s.submitter(queue), intent)
}
