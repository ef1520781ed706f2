package host

import (
	"context"
	"os"

	"workbench/app/host/link"
)

// Visit is one client's stay with a session.
type Visit struct {
	*link.Conn
	Hello link.Hello
	// File came with the Hello, or is nil. It is closed after the visit.
	File *os.File
	// First is set for the client that started the host.
	First bool
	// Ending is done once the session is to end, and the client should then leave.
	Ending context.Context

	host *host
}

// Departure is how a client leaves.
type Departure int

const (
	// Lost is any way but the user's own choice. The session stays if it has something to lose.
	Lost Departure = iota
	// Detached asks the session to stay.
	Detached
	// Unsaved leaves something that only the host holds, so the session stays even if it is empty.
	Unsaved
	// Quit ends the session, unless another screen has it.
	Quit
)

// Outcome is what became of the session when a client left.
type Outcome struct {
	Ended bool
	// Err is from closing the session.
	Err error
}

// admit begins a visit, unless the session is ending.
func (h *host) admit(v *Visit) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.ending.Err() != nil {
		return false
	}
	h.present.Add(1)
	h.speaking.Add(1)
	h.visits++
	h.arrivals++
	if v.Hello.Kind != link.Screen {
		return true
	}
	h.screens++
	if h.absence != nil {
		h.absence.end()
		h.absence = nil
	}
	return true
}

// Leave ends the visit. If that ends the session, it waits until the session is closed.
func (v *Visit) Leave(how Departure) Outcome {
	h := v.host
	h.mu.Lock()
	h.visits--
	if v.Hello.Kind == link.Screen {
		h.screens--
	}
	unattended := h.screens == 0 && h.absence == nil
	arrivals := h.arrivals
	h.mu.Unlock()
	h.present.Done()

	for unattended && h.ending.Err() == nil {
		unattended, arrivals = h.settle(how, arrivals)
	}
	if h.ending.Err() == nil {
		return Outcome{}
	}
	<-h.closed
	return Outcome{Ended: true, Err: h.closeErr}
}

// settle keeps or ends a session that has no screen. If a client came while it looked at the session,
// it does neither, and says whether to look again.
func (h *host) settle(how Departure, arrivals int) (again bool, arrivalsNow int) {
	canStay := how != Quit && h.Listed && h.Session.Settings().Detach.Enabled && h.listing.Publish(h.Session.ID()) == nil
	asked := how == Unsaved || how == Detached && h.Session.Log().Snapshot().Exchanges() > 0
	stays := canStay && (asked || hasSomethingToLose(h.ending, h.Session))

	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.screens > 0 || h.absence != nil:
	case h.arrivals != arrivals:
		return true, h.arrivals
	case stays:
		h.absence = beginAbsence(h.ending, h.Session, h.endIfUnvisited)
	case !canStay || h.visits == 0:
		h.end()
	}
	return false, h.arrivals
}

// endIfUnvisited ends the session with some last words, unless a client is there.
func (h *host) endIfUnvisited(lastWords string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.visits == 0 && h.ending.Err() == nil {
		h.Session.Tell("%s", lastWords)
		h.end()
	}
}
