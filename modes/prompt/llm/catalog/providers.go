// Package catalog holds what is known of providers and models without asking them.
package catalog

import "sync"

// Provider is a provider that needs no settings.
type Provider struct {
	Name, Title, API, BaseURL string
	// KeyVariables are where its key usually is. It needs none if there are none.
	KeyVariables []string
	// AddressVariable is where its address usually is, for a provider that has no fixed one.
	AddressVariable string
	// DivertVariable is how other programs are sent, with the usual key, to another server.
	DivertVariable string
	// Program is the vendor's program, for a subscription.
	Program string
	// Default is its model. Without one, that is the first that it lists.
	Default string
	// Local is a server that the user runs.
	Local bool
	// Compatible is one of the many vendors that copy another's API.
	Compatible bool
}

// Providers lists the built-in providers, in the order that they are offered.
// Callers must not change the list.
var Providers = sync.OnceValue(func() []Provider { return append(mainProviders(), compatibleVendors()...) })

func mainProviders() []Provider {
	return []Provider{
		{
			Name: "anthropic", Title: "Anthropic", API: "anthropic", BaseURL: "https://api.anthropic.com", Default: "claude-sonnet-5-5",
			KeyVariables: []string{"ANTHROPIC_API_KEY"}, DivertVariable: "ANTHROPIC_BASE_URL",
		},
		{
			Name: "openai", Title: "OpenAI", API: "responses", BaseURL: "https://api.openai.com/v1", Default: "gpt-6.1-sol",
			KeyVariables: []string{"OPENAI_API_KEY"}, DivertVariable: "OPENAI_BASE_URL",
		},
		{
			Name: "gemini", Title: "Google Gemini", API: "gemini", BaseURL: "https://generativelanguage.googleapis.com", Default: "gemini-3.8-flash",
			KeyVariables: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}, DivertVariable: "GOOGLE_GEMINI_BASE_URL",
		},
		{
			Name: "mistral", Title: "Mistral", API: "chat", BaseURL: "https://api.mistral.ai/v1", Default: "mistral-medium-latest",
			KeyVariables: []string{"MISTRAL_API_KEY"},
		},
		{
			Name: "openrouter", Title: "OpenRouter", API: "chat", BaseURL: "https://openrouter.ai/api/v1", Default: "anthropic/claude-sonnet-5",
			KeyVariables: []string{"OPENROUTER_API_KEY"},
		},
		{Name: "azure", Title: "Azure OpenAI", API: "responses", KeyVariables: []string{"AZURE_OPENAI_API_KEY"}, AddressVariable: "AZURE_OPENAI_ENDPOINT"},
		{Name: "ollama", Title: "Ollama", API: "ollama", BaseURL: "http://127.0.0.1:11434", AddressVariable: "OLLAMA_HOST", Local: true},
		{Name: "lmstudio", Title: "LM Studio", API: "chat", BaseURL: "http://127.0.0.1:1234/v1", Local: true},
		{Name: "codex", Title: "a ChatGPT subscription", API: "codex", Program: "codex"},
		{Name: "claude_code", Title: "a Claude subscription", API: "claude_code", Program: "claude", Default: "sonnet"},
	}
}

// Builtin returns the built-in provider of a name.
func Builtin(name string) (Provider, bool) {
	for _, provider := range Providers() {
		if provider.Name == name {
			return provider, true
		}
	}
	return Provider{Name: name, Title: name, API: "chat"}, false
}
