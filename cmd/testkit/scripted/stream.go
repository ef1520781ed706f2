package scripted

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

type object = map[string]any

// stream plays one reply.
type stream struct {
	Reply
	w       http.ResponseWriter
	request Request
	closing <-chan struct{}
}

func (s *stream) play() {
	map[string]func(){Chat: s.chat, Responses: s.responses, Anthropic: s.anthropic, Gemini: s.gemini, Ollama: s.ollama}[s.request.API]()
}

func (s *stream) write(text string) {
	if s.w.Header().Get("Content-Type") == "" {
		s.w.Header().Set("Content-Type", "text/event-stream")
	}
	_, _ = io.WriteString(s.w, text) // a client may leave at any time
}

func (s *stream) send(event object) {
	switch {
	case s.request.API == Ollama:
		s.write(encode(event) + "\n")
	case event["type"] != nil:
		s.write(fmt.Sprintf("event: %s\ndata: %s\n\n", event["type"], encode(event)))
	default:
		s.write("data: " + encode(event) + "\n\n")
	}
}

func (s *stream) pause(until <-chan struct{}) {
	if until == nil {
		return
	}
	select {
	case <-until:
	case <-s.request.Ended:
	case <-s.closing:
	}
}

// goesOn does what the script has for the point after the text, and reports whether more follows.
func (s *stream) goesOn() bool {
	s.write("")
	_ = http.NewResponseController(s.w).Flush()
	s.pause(s.Hold)
	if s.Error != "" {
		event := errorBody(s.request.API, http.StatusServiceUnavailable, s.Error)
		if s.request.API == Responses {
			event = object{"type": "response.failed", "response": event}
		}
		s.send(event)
	}
	return s.Error == "" && !s.Cut
}

// ending picks the API's word for how the reply ends.
func (s *stream) ending(finished, called, truncated string) string {
	switch {
	case s.Truncated:
		return truncated
	case len(s.Calls) > 0:
		return called
	}
	return finished
}

func errorBody(api string, status int, message string) object {
	kind := "invalid_request_error"
	switch {
	case status == http.StatusUnauthorized:
		kind = "authentication_error"
	case status == http.StatusTooManyRequests:
		kind = "rate_limit_error"
	case status >= 500:
		kind = "overloaded_error"
	}
	switch api {
	case Anthropic:
		return object{"type": "error", "error": object{"type": kind, "message": message}}
	case Gemini:
		return object{"error": object{"code": status, "message": message}}
	case Ollama:
		return object{"error": message}
	}
	return object{"error": object{"type": kind, "message": message}}
}

// words cuts text into the pieces that it streams in.
func words(text string) []string {
	pieces := strings.SplitAfter(text, " ")
	if last := len(pieces) - 1; pieces[last] == "" {
		return pieces[:last]
	}
	return pieces
}

// asObject is for the APIs that cannot carry broken arguments.
func (c Call) asObject() json.RawMessage {
	if !json.Valid([]byte(c.Args)) {
		return json.RawMessage("{}")
	}
	return json.RawMessage(c.Args)
}

func encode(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}
