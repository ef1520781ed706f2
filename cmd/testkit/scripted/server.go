// Package scripted is a model server for tests. It speaks every API, chosen by the request's path,
// answers from a script, and rejects what the real API would reject.
package scripted

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// The APIs, named as the setting names them.
const (
	Chat      = "chat"
	Responses = "responses"
	Anthropic = "anthropic"
	Gemini    = "gemini"
	Ollama    = "ollama"
)

// APIs lists every API that the server speaks.
var APIs = []string{Chat, Responses, Anthropic, Gemini, Ollama}

// DefaultText is the reply when the script is empty.
const DefaultText = "Scripted reply."

// Reply is the answer to one request. Its parts stream in the order thinking, text, calls.
type Reply struct {
	Text, Thinking string
	Calls          []Call
	// Truncated ends the reply as the output limit does.
	Truncated bool
	// Refusal ends the reply as Anthropic's filter does, with this explanation.
	Refusal string
	// Input and Output are the token counts, estimated where zero. Cached is a part of Input.
	Input, Output, Cached int

	// Status, with Error as its message, refuses the request. Error alone comes in mid-stream, after the text.
	Status int
	Error  string
	Header http.Header
	// Cut ends the stream after the text, with no proper ending.
	Cut bool
	// Raw is sent as the whole body, in place of all the above but Status and Header.
	Raw string

	// Wait keeps the server silent until it closes. Hold pauses the stream after the text.
	Wait, Hold <-chan struct{}
}

// Call is a tool call. Args is JSON, and empty means {}. An empty ID gets a fresh one.
type Call struct{ Name, Args, ID string }

// Request is a request for a reply, as it arrived.
type Request struct {
	API, Path, Body string
	Header          http.Header
	// Ended closes when the reply is over or the client has hung up.
	Ended <-chan struct{}
}

// Server is a running scripted server. Any goroutine may use it.
type Server struct {
	// URL is the base_url for every API.
	URL string

	t       testing.TB
	closing chan struct{}

	mu       sync.Mutex
	script   []Reply
	respond  func(Request) Reply
	models   []Model
	refuses  map[string]string // messages, by the path of a field
	requests []Request
	lookups  []Request
	synonyms [][]string
	embedded []string
	arrived  chan struct{} // closed and replaced at each request
}

// Start runs a server on loopback until the test ends.
func Start(t testing.TB) *Server {
	s := &Server{t: t, closing: make(chan struct{}), arrived: make(chan struct{}), models: []Model{{Name: "scripted"}}, refuses: map[string]string{}}
	server := httptest.NewServer(s)
	s.URL = server.URL
	t.Cleanup(func() {
		close(s.closing)
		server.Close()
	})
	return s
}

// Script adds replies, each of which answers one request.
func (s *Server) Script(replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = append(s.script, replies...)
}

// Respond sets what answers a request when the script is empty.
func (s *Server) Respond(respond func(Request) Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.respond = respond
}

// RefuseField makes the server answer 400 with a message to each request that has the field, as a
// server does that lacks it or that the account may not use it on. The path is gjson's.
func (s *Server) RefuseField(path, message string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refuses[path] = message
}

func (s *Server) objection(request Request) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, path := range slices.Sorted(maps.Keys(s.refuses)) {
		if gjson.Get(request.Body, path).Exists() {
			return s.refuses[path]
		}
	}
	return ""
}

// Requests returns the requests for replies so far, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Await returns request number n, from 1, once it has arrived.
func (s *Server) Await(n int) Request {
	s.t.Helper()
	patience := time.After(time.Minute)
	for {
		s.mu.Lock()
		requests, arrived := s.requests, s.arrived
		s.mu.Unlock()
		if len(requests) >= n {
			return requests[n-1]
		}
		select {
		case <-arrived:
		case <-patience:
			s.t.Fatalf("waited for request %d, and only %d came", n, len(requests))
		}
	}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the client left
	}
	request := Request{API: apiAt(r.URL.Path), Path: r.URL.Path, Body: string(body), Header: r.Header, Ended: r.Context().Done()}
	if s.embed(w, request) {
		return
	}
	if request.API == "" {
		s.lookUp(w, request)
		return
	}
	fault := request.Check()
	objection := s.objection(request)
	reply, number := s.next(request, fault == nil && objection == "")
	if objection != "" {
		reply = Reply{Status: http.StatusBadRequest, Error: objection}
	}
	if fault != nil {
		s.t.Errorf("the %s API would reject request %d: %v\n%.4000s", request.API, number, fault, body)
		reply = Reply{Status: http.StatusBadRequest, Error: fault.Error()}
	}
	out := &stream{w: w, request: request, closing: s.closing, Reply: reply.filled(request, number)}
	out.pause(reply.Wait)
	maps.Copy(w.Header(), reply.Header)
	switch {
	case reply.Status != 0:
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(reply.Status)
		_, _ = io.WriteString(w, cmp.Or(reply.Raw, encode(errorBody(request.API, reply.Status, reply.Error))))
	case reply.Raw != "":
		out.write(reply.Raw)
	default:
		out.play()
	}
}

func (s *Server) next(request Request, valid bool) (reply Reply, number int) {
	s.mu.Lock()
	s.requests = append(s.requests, request)
	close(s.arrived)
	s.arrived = make(chan struct{})
	number, respond := len(s.requests), s.respond
	reply = Reply{Text: DefaultText}
	if valid && len(s.script) > 0 {
		reply = s.script[0]
		s.script = s.script[1:]
		respond = nil
	}
	s.mu.Unlock()
	if valid && respond != nil {
		reply = respond(request)
	}
	return reply, number
}

func (r Reply) filled(request Request, number int) Reply {
	r.Input = cmp.Or(r.Input, r.Cached+len(request.Body)/4)
	r.Output = cmp.Or(r.Output, 1+len(r.Text+r.Thinking)/4)
	r.Calls = slices.Clone(r.Calls)
	for i, call := range r.Calls {
		r.Calls[i] = Call{call.Name, cmp.Or(call.Args, "{}"), cmp.Or(call.ID, fmt.Sprintf("call_%d_%d", number, i))}
	}
	return r
}

func apiAt(path string) string {
	for ending, api := range map[string]string{
		"/chat/completions": Chat, "/responses": Responses, "/messages": Anthropic,
		":streamGenerateContent": Gemini, "/api/chat": Ollama,
	} {
		if strings.HasSuffix(path, ending) {
			return api
		}
	}
	return ""
}
