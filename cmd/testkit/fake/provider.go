package fake

import (
	"context"

	"workbench/modes/prompt/llm"
)

// LocalProvider is the settings of a provider named local. With Connect, nothing is sent to its address.
const LocalProvider = "[providers.local]\napi = 'chat'\nbase_url = 'http://127.0.0.1:1/v1'\n"

// RefusedKey is the one key that Connect's providers do not take.
const RefusedKey = "refused-key"

// Connect is an llm.Connector whose providers offer the models small and large, and use no network.
func Connect(endpoint llm.Endpoint) (llm.Provider, error) { return provider{endpoint.Key}, nil }

type provider struct{ key string }

func (p provider) checkKey() error {
	if p.key == RefusedKey {
		return &llm.Error{Fault: llm.BadKey, Message: "the server refuses " + p.key}
	}
	return nil
}

func (p provider) Stream(context.Context, llm.Request, func(llm.Event)) (llm.Response, error) {
	return llm.Response{}, p.checkKey()
}

func (p provider) Models(context.Context) ([]llm.Facts, error) {
	if err := p.checkKey(); err != nil {
		return nil, err
	}
	return []llm.Facts{{Name: "large"}, {Name: "small"}}, nil
}
