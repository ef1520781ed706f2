package app

import (
	"slices"
	"sync"
)

// sizes gives commands the size of the screen that was last typed in.
type sizes struct {
	mu sync.Mutex
	// screens has the last typed in last.
	screens []screenSize
}

type screenSize struct {
	client     *Client
	cols, rows int
}

// Resize says how much room the client has for a command. A client's first size applies at once.
func (c *Client) Resize(cols, rows int) {
	c.changeSizes(func(screens []screenSize, own int) []screenSize {
		if own < 0 {
			return append(screens, screenSize{c, cols, rows})
		}
		screens[own] = screenSize{c, cols, rows}
		return screens
	})
}

// NoteTyping makes the client's size the one in force.
func (c *Client) NoteTyping() {
	c.changeSizes(func(screens []screenSize, own int) []screenSize {
		if own < 0 {
			return screens
		}
		size := screens[own]
		return append(slices.Delete(screens, own, own+1), size)
	})
}

func (c *Client) forgetSize() {
	c.changeSizes(func(screens []screenSize, _ int) []screenSize {
		return slices.DeleteFunc(screens, func(size screenSize) bool { return size.client == c })
	})
}

// changeSizes calls change with the list and the client's place in it, and applies the size that then comes last.
func (c *Client) changeSizes(change func(screens []screenSize, own int) []screenSize) {
	s := &c.session.sizes
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.inForce()
	s.screens = change(s.screens, slices.IndexFunc(s.screens, func(size screenSize) bool { return size.client == c }))
	if now := s.inForce(); now != before && now.client != nil {
		c.session.Resize(now.cols, now.rows)
	}
}

func (s *sizes) inForce() screenSize {
	if len(s.screens) == 0 {
		return screenSize{}
	}
	return s.screens[len(s.screens)-1]
}
