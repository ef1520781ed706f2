package llm

import "context"

// Endpoint says how to reach a provider.
type Endpoint struct {
	Name, API, BaseURL, Key string
	// KeySource says where Key came from, for messages. It is empty for one just typed.
	KeySource string
	// FetchKey, where it is set, gives the key in place of Key. It gives a new one if told that its last was rejected.
	FetchKey func(ctx context.Context, rejected string) (string, error)
	// Headers go with every request, and Fields into the body of each.
	Headers map[string]string
	Fields  map[string]any
	// TokenFile holds Google OAuth credentials, which stand in for a Key.
	TokenFile string
	// Program is the vendor's own program, for a subscription.
	Program string
}

// Connector makes the Provider for an endpoint. It does no I/O.
type Connector func(Endpoint) (Provider, error)
