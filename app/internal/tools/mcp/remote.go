package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	protocol "github.com/mark3labs/mcp-go/mcp"
)

// authorizer adds a server's headers and login to each request, and lets none go to another origin.
type authorizer struct {
	server Server
	// oauth is nil without a login.
	oauth *transport.OAuthHandler
	login *login
}

func (c authorizer) RoundTrip(request *http.Request) (*http.Response, error) {
	if own, _ := url.Parse(c.server.URL); !sameOrigin(own, request.URL) {
		return nil, fmt.Errorf("it redirects to %s, which its url does not name", request.URL.Host)
	}
	ctx := request.Context()
	if request.Method == http.MethodDelete { // the goodbye must not hold up quitting
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, exitGrace)
		defer cancel()
	}
	response, err := c.send(request.Clone(ctx))
	if err == nil && response.StatusCode == http.StatusUnauthorized && c.refresh(ctx) {
		_ = response.Body.Close()
		again := request.Clone(ctx)
		if request.GetBody != nil {
			again.Body, _ = request.GetBody() // the body is in memory
		}
		response, err = c.send(again)
	}
	if err != nil {
		return nil, err
	}
	demand := parseChallenge(response.Header)
	if response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden && demand["error"] == "insufficient_scope" {
		_ = response.Body.Close()
		if request.Header.Get("Authorization") == "" && c.hasOwnKey() {
			return nil, fmt.Errorf("it refuses the Authorization header of its settings (%s)", response.Status)
		}
		return nil, loginNeeded{c.server.Name, demand}
	}
	return response, nil
}

func (c authorizer) hasOwnKey() bool {
	for name := range c.server.Headers {
		if strings.EqualFold(name, "Authorization") {
			return true
		}
	}
	return false
}

func (c authorizer) send(request *http.Request) (*http.Response, error) {
	if c.oauth != nil {
		if header, err := c.oauth.GetAuthorizationHeader(request.Context()); err == nil { // else the server says what it wants
			request.Header.Set("Authorization", header)
		}
	}
	for name, value := range c.server.Headers {
		request.Header.Set(name, value)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		slog.Debug("MCP request got no answer", "server", c.server.Name, "method", request.Method)
		return nil, err
	}
	slog.Debug("MCP request", "server", c.server.Name, "method", request.Method, "status", response.StatusCode)
	return response, nil
}

// refresh renews a token that the server refuses before its time.
func (c authorizer) refresh(ctx context.Context) bool {
	if c.oauth == nil {
		return false
	}
	token, err := c.login.GetToken(ctx)
	if err != nil || token.RefreshToken == "" {
		return false
	}
	_, err = c.oauth.RefreshToken(ctx, token.RefreshToken)
	return err == nil
}

func sameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && strings.EqualFold(a.Host, b.Host) }

// newStreamable listens for the server's own messages on a standing stream, unless the protocol is the modern one, which has none.
func newStreamable(c authorizer, modern bool) (transport.Interface, error) {
	options := []transport.StreamableHTTPCOption{
		transport.WithHTTPBasicClient(&http.Client{Transport: c}), transport.WithHTTPLogger(silent()), transport.WithHTTPMaxMessageBytes(maxMessage),
	}
	if !modern {
		//nolint:staticcheck // under the older protocol, list changes come no other way
		options = append(options, transport.WithContinuousListening(), transport.WithContinuousListeningBackoff(time.Second, 10*time.Minute))
	}
	return transport.NewStreamableHTTP(c.server.URL, options...)
}

// answeringSSE is the library's SSE transport, which drops the server's requests, with answers to
// them: roots, pings and questions. It reads the event stream over the library's shoulder.
type answeringSSE struct {
	*transport.SSE
	authorizer authorizer
	handler    atomic.Pointer[transport.RequestHandler]
}

func newSSE(c authorizer) (transport.Interface, error) {
	wire := &answeringSSE{authorizer: c}
	var err error
	wire.SSE, err = transport.NewSSE(c.server.URL, transport.WithHTTPClient(&http.Client{Transport: wire}), transport.WithSSELogger(silent()),
		transport.WithMaxMessageBytes(maxMessage), transport.WithResponseTimeout(24*time.Hour)) // each request has its own limit
	return wire, err
}

func (s *answeringSSE) SetRequestHandler(handler transport.RequestHandler) { s.handler.Store(&handler) }

func (s *answeringSSE) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := s.authorizer.RoundTrip(request)
	if err == nil && request.Method == http.MethodGet {
		response.Body = &lineWatcher{ReadCloser: response.Body, each: func(line []byte) {
			var asked transport.JSONRPCRequest
			data, isData := bytes.CutPrefix(line, []byte("data:"))
			if isData && json.Unmarshal(data, &asked) == nil && asked.Method != "" && !asked.ID.IsNil() && s.handler.Load() != nil {
				go s.answer(request.Context(), asked)
			}
		}}
	}
	return response, err
}

func (s *answeringSSE) answer(ctx context.Context, asked transport.JSONRPCRequest) {
	answer, err := (*s.handler.Load())(ctx, asked)
	if err != nil {
		answer = transport.NewJSONRPCErrorResponse(asked.ID, protocol.INTERNAL_ERROR, err.Error(), nil)
	}
	body, _ := json.Marshal(answer) // its result is JSON already
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.GetEndpoint().String(), bytes.NewReader(body))
	if err != nil {
		return
	}
	request.Header.Set("Content-Type", "application/json")
	if response, err := s.authorizer.RoundTrip(request); err == nil {
		_ = response.Body.Close()
	}
}

// lineWatcher shows each line to a function as it is read.
type lineWatcher struct {
	io.ReadCloser
	partial []byte
	each    func(line []byte)
}

func (t *lineWatcher) Read(data []byte) (int, error) {
	n, err := t.ReadCloser.Read(data)
	for piece := range bytes.Lines(data[:n]) {
		t.partial = append(t.partial, piece...)
		if piece[len(piece)-1] == '\n' {
			t.each(t.partial)
			t.partial = nil
		}
	}
	return n, err
}
