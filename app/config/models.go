package config

// Models holds the top-level settings about models.
type Models struct {
	Model         string              `toml:"model" help:"PROVIDER/MODEL that answers prompts"`
	SuggestModel  string              `toml:"suggest_model" help:"The model for suggestions; empty uses model"`
	FallbackModel string              `toml:"fallback_model" help:"The model tried when model keeps failing"`
	Think         string              `toml:"think" default:"m" choices:"l,m,h,x" spelt:"low,medium,high,xhigh" help:"How hard a model that can think does so"`
	Temperature   *float64            `toml:"temperature" help:"Sampling temperature, for models that take one"`
	MaxTokens     int                 `toml:"max_tokens" help:"The most tokens in one response; 0 leaves it to the model"`
	Providers     map[string]Provider `toml:"providers"`
}

// Provider is a [providers.NAME] section.
type Provider struct {
	API           string            `toml:"api" choices:"chat,responses,anthropic,gemini,ollama" help:"The protocol that the server speaks"`
	BaseURL       string            `toml:"base_url" help:"The server's address"`
	APIKeyEnv     string            `toml:"api_key_env" help:"The variable that holds the key"`
	KeyCommand    string            `toml:"key_command" help:"A command that prints the key, in place of a variable"`
	Headers       map[string]string `toml:"headers" secret:"true" help:"A header for each request; ${VARIABLE} takes one of yours"`
	Body          map[string]any    `toml:"body" help:"A field for the body of each request"`
	ContextWindow int               `toml:"context_window" help:"The window in tokens, where the model's is unknown or wrong"`
	TokenFile     string            `toml:"token_file" help:"A file of Google OAuth credentials, used by the gemini API in place of a key"`
	Program       string            `toml:"program" help:"The program that codex or claude_code runs, where it is not on PATH"`
}
