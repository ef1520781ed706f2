// Package llm holds the request and event types that every model API is translated to and from.
package llm

import (
	"context"
	"encoding/json"
	"slices"

	"workbench/transcript"
)

// Provider speaks one API to one server.
type Provider interface {
	// Stream sends a request once, with no retry, and calls emit for each event on the calling goroutine.
	Stream(ctx context.Context, req Request, emit func(Event)) (Response, error)
	// Models lists what the server offers.
	Models(ctx context.Context) ([]Facts, error)
}

// Describer is a Provider that has to be asked about a model before it is used.
type Describer interface {
	Describe(ctx context.Context, name string) (Facts, error)
}

// Encoder is a Provider that can show the JSON body that Stream sends for a request.
type Encoder interface {
	Body(req Request) any
}

// Model is a provider with one of its models chosen.
type Model struct {
	Provider Provider
	// ID is PROVIDER/MODEL.
	ID    string
	Facts Facts
}

// Facts is what is known about a model. The zero value is an unknown one, assumed to be capable.
type Facts struct {
	// Name is the model's name at its provider.
	Name      string
	Window    int // tokens
	MaxOutput int
	NoTools   bool
	NoVision  bool
	// NoTemperature is set once the server has refused one.
	NoTemperature bool
	Thinks        bool
	// Efforts are the words for effort that the model takes, where they are known.
	Efforts []string
	Price   Price
}

// Price is in US dollars per million tokens, and zero where unknown.
type Price struct{ Input, Output, CacheRead, CacheWrite float64 }

// Request is one call to a model.
type Request struct {
	Model       Facts     `json:"-"`
	System      string    `json:"system"`
	Tools       []Tool    `json:"tools,omitempty"`
	Messages    []Message `json:"messages"`
	Think       string    `json:"think,omitempty"` // l, m, h or x
	Temperature *float64  `json:"temperature,omitempty"`
	MaxTokens   int       `json:"max_tokens,omitempty"`
	// CacheKey is the same for every request of a session.
	CacheKey string `json:"-"`
}

// Effort is Think in the model's own word, or empty when it is not to be sent.
func (r Request) Effort() string {
	if !r.Model.Thinks {
		return ""
	}
	nearest := map[string][]string{"l": {"low", "medium"}, "m": {"medium", "high"}, "h": {"high"}, "x": {"xhigh", "max", "high"}}[r.Think]
	taken := r.Model.Efforts
	if len(taken) == 0 {
		taken = []string{"low", "medium", "high"}
	}
	for _, effort := range nearest {
		if slices.Contains(taken, effort) {
			return effort
		}
	}
	return ""
}

// OutputLimit is MaxTokens, held to what the model can write. Zero leaves it to the model.
func (r Request) OutputLimit() int {
	if r.Model.MaxOutput > 0 {
		return min(r.MaxTokens, r.Model.MaxOutput)
	}
	return r.MaxTokens
}

// Tool describes a tool to the model.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
}

// Role is who speaks a message.
type Role string

// The roles.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// Message is one turn. Roles alternate, beginning and ending with User. Each call in an assistant
// message has its result in the next message, in order and before any other part.
type Message struct {
	Role  Role   `json:"role"`
	Parts []Part `json:"parts"`
}

// PartKind says what a Part holds.
type PartKind string

// The kinds of part.
const (
	Text     PartKind = "text"
	Image    PartKind = "image"    // MIME, Data
	Thinking PartKind = "thinking" // Text, perhaps empty
	Call     PartKind = "call"     // CallID, Name, and a JSON object in Text
	Result   PartKind = "result"   // CallID, Name, Text, Images, IsError
)

// Part is a piece of a message.
type Part struct {
	Kind    PartKind `json:"kind"`
	Text    string   `json:"text,omitempty"`
	MIME    string   `json:"mime,omitempty"`
	Data    []byte   `json:"-"`
	CallID  string   `json:"call_id,omitempty"`
	Name    string   `json:"name,omitempty"`
	Images  []Part   `json:"images,omitempty"`
	IsError bool     `json:"is_error,omitempty"`
	// Replay is what the adapter wants back with this part, such as a signature. A request holds it
	// only for the model that made it, and only while all that came before is unchanged.
	Replay json.RawMessage `json:"-"`
}

// Event is a step in a streamed response: Delta more of a Text or Thinking part, or else the end of
// a part. A part's end carries its Replay and, for a Call alone, its Text. Parts do not overlap. A
// part with nothing to replay needs no end: a delta of another kind ends it.
type Event struct {
	Part
	Delta bool
	// Retracts takes back the part of this Kind that is streaming, whose text then comes again as another kind.
	Retracts bool
}

// Stop is why a response ended.
type Stop string

// Calls are run only after Finished.
const (
	Finished  Stop = "finished"
	Truncated Stop = "truncated" // the output limit
	Refused   Stop = "refused"   // a filter, or a reason unknown here
)

// Response is what is known when a stream has ended.
type Response struct {
	Stop Stop
	// Reason is the API's own word for Stop.
	Reason string
	// Detail is the provider's explanation of a refusal, if it gave one.
	Detail string
	Usage  transcript.Usage
}
