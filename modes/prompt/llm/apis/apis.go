// Package apis joins every adapter under one llm.Connector. It is apart from llm because the SDKs
// are slow to link.
package apis

import (
	"fmt"

	"workbench/modes/prompt/llm"
	"workbench/modes/prompt/llm/internal/anthropic"
	"workbench/modes/prompt/llm/internal/gemini"
	"workbench/modes/prompt/llm/internal/ollama"
	"workbench/modes/prompt/llm/internal/openai"
	"workbench/modes/prompt/llm/internal/subscription"
	"workbench/modes/prompt/llm/internal/wire"
)

// Connect is an llm.Connector.
func Connect(endpoint llm.Endpoint) (llm.Provider, error) {
	switch endpoint.API {
	case "codex":
		return subscription.Codex(endpoint), nil
	case "claude_code":
		return subscription.Claude(endpoint), nil
	}
	adapter := map[string]func(*wire.Server) llm.Provider{
		"chat": openai.Chat, "responses": openai.Responses, "anthropic": anthropic.New, "gemini": gemini.New, "ollama": ollama.New,
	}[endpoint.API]
	if adapter == nil {
		return nil, fmt.Errorf("providers.%s.api is %q, and must be chat, responses, anthropic, gemini or ollama", endpoint.Name, endpoint.API)
	}
	server, err := wire.NewServer(endpoint)
	if err != nil {
		return nil, err
	}
	return adapter(server), nil
}
