package mcpserver

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"workbench/modes"
)

const (
	// consentField is the one field of an approval's form. A form without any is accepted unseen by some clients.
	consentField = "allow"
	// parkingTime is how long a call holds up the session for a client that may never come back.
	parkingTime = 10 * time.Minute
)

// client is what the MCP client says of itself.
type client struct {
	name   string
	canAsk bool
}

// clientOf reads the handshake, or from the protocol of 2026 on, the request itself.
func clientOf(ctx context.Context) client {
	var info *mcp.Implementation
	var abilities *mcp.ClientCapabilities
	if server.IsModernRequest(ctx) {
		request := server.RequestProtocolInfoFromContext(ctx)
		info, abilities = request.ClientInfo, request.ClientCapabilities
	} else if session, knows := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo); knows {
		info, abilities = new(session.GetClientInfo()), new(session.GetClientCapabilities())
	}
	c := client{canAsk: abilities != nil && abilities.Elicitation != nil}
	if info != nil {
		c.name = info.Name
	}
	return c
}

func form(q *modes.Question) mcp.ElicitationParams {
	return mcp.ElicitationParams{
		Message: strings.Join([]string{"workbench: " + q.Title, q.Preview, q.Detail}, "\n\n"),
		RequestedSchema: map[string]any{
			"type": "object", "required": []string{consentField},
			"properties": map[string]any{consentField: map[string]any{"type": "boolean", "title": "Allow this call", "default": false}},
		},
	}
}

func (c *call) answer(q *modes.Question, filled *mcp.ElicitationResult) {
	if filled == nil {
		c.work.Answer(q, modes.Answer{}, modes.ErrNoOneToAsk)
		return
	}
	answer := modes.Answer{Key: modes.No.Key}
	fields, _ := filled.Content.(map[string]any)
	if filled.Action == mcp.ElicitationResponseActionAccept && fields[consentField] == true {
		answer.Key = modes.Yes.Key
	}
	c.work.Answer(q, answer, nil)
}

// elicit asks a client that takes requests from its server.
func (l *lender) elicit(ctx context.Context, c *call, q *modes.Question) {
	filled, _ := l.server.RequestElicitation(ctx, mcp.ElicitationRequest{Params: form(q)}) // nil if it could not ask
	c.answer(q, filled)
}

// park asks a client that takes none. It repeats the call with the answer.
func (l *lender) park(c *call, q *modes.Question) *mcp.CallToolResult {
	state := rand.Text()
	l.mu.Lock()
	defer l.mu.Unlock()
	c.asked = q
	l.parked[state] = c
	time.AfterFunc(parkingTime, func() {
		if l.unpark(state) != nil {
			c.work.Answer(q, modes.Answer{}, modes.ErrNoOneToAsk)
		}
	})
	return server.NewInputRequestBuilder(state).Elicit(consentField, form(q)).ToolResult()
}

// awaitsAnswer reports whether a parked call is still open. One that a screen has settled is not.
func (l *lender) awaitsAnswer() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, c := range l.parked {
		select {
		case <-c.ended:
		default:
			return true
		}
	}
	return false
}

func (l *lender) unpark(state string) *call {
	l.mu.Lock()
	defer l.mu.Unlock()
	c := l.parked[state]
	delete(l.parked, state)
	return c
}

func (l *lender) resume(request mcp.CallToolRequest) (*call, error) {
	c := l.unpark(request.Params.RequestState)
	if c == nil {
		return nil, errors.New("that question is no longer open: read_transcript shows what became of the call")
	}
	c.answer(c.asked, server.ElicitationResponse(request.Params.InputResponses, consentField))
	return c, nil
}
