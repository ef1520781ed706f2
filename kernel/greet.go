package kernel

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// How long a kernel may take to answer for the first time.
const (
	startLimit  = 5 * time.Minute
	attachLimit = 30 * time.Second
)

var errSlowStart = errors.New("the kernel gave no answer in 5 minutes")

// ping asks for the kernel's info until its status is heard too: a subscriber misses what was
// published before it joined.
func (c *Client) ping(ctx context.Context, channel string) (*message, error) {
	for patience := 50 * time.Millisecond; ; patience *= 2 {
		call, err := c.begin(ctx, channel, "kernel_info_request", fields{}, nil)
		if err != nil {
			return nil, err
		}
		var idle *message
		reply, err := c.await(ctx, call.reply, nil)
		if err == nil {
			idle, err = c.await(ctx, call.idle, time.After(patience))
		}
		c.forget(call)
		if idle != nil || err != nil {
			return reply, err
		}
	}
}

// catchUp follows a reconnection. A kernel answers in order, so a request from before a ping that
// has no whole answer after it will never have one.
func (c *Client) catchUp() {
	c.mu.Lock()
	earlier := make([]*call, 0, len(c.calls))
	for _, call := range c.calls {
		if call.sent.Load() {
			earlier = append(earlier, call)
		}
	}
	working := c.working
	c.mu.Unlock()
	if _, err := c.ping(context.Background(), shell); err != nil {
		return
	}
	c.mu.Lock()
	if c.working == working {
		c.working = ""
	}
	c.mu.Unlock()
	for _, call := range earlier {
		offer(call.lost, nil)
	}
}

// greet waits until the kernel answers on one of the channels, and learns its language.
func (c *Client) greet(ctx context.Context, channels ...string) error {
	ctx, cancel := context.WithCancel(ctx)
	var pings sync.WaitGroup
	defer pings.Wait()
	defer cancel()
	replies := make(chan *message, 1)
	for _, channel := range channels {
		pings.Go(func() {
			if reply, err := c.ping(ctx, channel); err == nil {
				offer(replies, reply)
			}
		})
	}
	reply, err := c.await(ctx, replies, nil)
	if err != nil {
		return err
	}
	info := decode[struct {
		Implementation string
		Language       struct{ Name, Version string } `json:"language_info"`
	}](reply)
	c.Language = languageName(info.Language.Name)
	c.Version = info.Language.Version
	c.Implementation = info.Implementation
	if c.Implementation == "ipython" {
		c.Implementation = "ipykernel"
	}
	return nil
}

// started finishes the start of a kernel of ours, and ends it if that fails.
func (c *Client) started(ctx context.Context) (*Client, error) {
	err := c.greet(ctx, shell)
	if err == nil {
		err = c.tune(ctx, "tune_ipykernel()")
	}
	if err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

// tune makes a call of setup.py in a kernel that may be ipykernel.
func (c *Client) tune(ctx context.Context, call string) error {
	if c.Language != python || c.Name == Builtin {
		return nil
	}
	// An old Python may refuse the helpers, and still runs cells.
	if err := c.helper(ctx, "setup", call, nil); !errors.As(err, &Exception{}) {
		return err
	}
	return nil
}

// attached finishes joining a running kernel. A busy one can answer only on the control channel.
func (c *Client) attached(ctx context.Context) (*Client, error) {
	c.kept.Store(true)
	c.used.Store(true)
	c.untuned.Store(true)
	ctx, cancel := context.WithTimeoutCause(ctx, attachLimit, fmt.Errorf("kernel %s does not answer: it is busy, or its key has changed", c.ID))
	defer cancel()
	if err := c.greet(ctx, shell, control); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	// Work that began before we came shows only in that this request waits behind it.
	probe := newMessage(c.session, shell, "kernel_info_request", fields{})
	c.mu.Lock()
	c.working = probe.Header.ID
	c.mu.Unlock()
	_ = c.link.send(ctx, probe) // the reader meets the same fault
	return c, nil
}
