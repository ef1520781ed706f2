package registry

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"workbench/modes/prompt/llm"
	"workbench/modes/prompt/llm/catalog"
)

func sources(t *testing.T, sections map[string]Section, stored map[string]Credential, variables map[string]string) Sources {
	for _, provider := range catalog.Providers() {
		for _, name := range append(provider.KeyVariables, provider.AddressVariable, provider.DivertVariable) {
			if name != "" {
				t.Setenv(name, "")
			}
		}
	}
	for name, value := range variables {
		t.Setenv(name, value)
	}
	return Sources{Sections: sections, Credential: func(name string) (Credential, error) { return stored[name], nil }}
}

func TestQualify(t *testing.T) {
	s := sources(t, map[string]Section{"local": {}}, nil, nil)
	for _, c := range [][3]string{
		{"local/org/m", "", "local/org/m"}, {" OpenAI/gpt-5 ", "local/m", "openai/gpt-5"}, {"other", "local/m", "local/other"},
		{"anthropic/", "local/m", "anthropic/claude-sonnet-5-5"}, {"ollama/", "local/m", "ollama/"}, {"local/", "local/m", "local/m"},
		{"qwen/qwen3", "openrouter/a/b", "openrouter/qwen/qwen3"}, {"mistral", "ollama/llama3", "ollama/mistral"},
	} {
		got, err := s.Qualify(c[0], c[1])
		assert.NoError(t, err)
		assert.Equal(t, c[2], got)
	}
	_, err := s.Qualify("gpt-5", "")
	assert.ErrorContains(t, err, "PROVIDER/gpt-5")
	_, err = s.Qualify("opnai/gpt-5", "local/m")
	assert.ErrorContains(t, err, `"opnai"`)
}

func TestWhichKeyGoesWhere(t *testing.T) {
	const proxy = "http://proxy.test"
	for name, c := range map[string]struct {
		section    Section
		stored     Credential
		variables  map[string]string
		key, fault string
	}{
		"the usual variable":         {variables: map[string]string{"OPENAI_API_KEY": " v\r"}, key: "v"},
		"a stored key wins":          {stored: Credential{Key: "s"}, variables: map[string]string{"OPENAI_API_KEY": "v"}, key: "s"},
		"a named variable, alone":    {section: Section{APIKeyEnv: "MY_UNSET"}, variables: map[string]string{"OPENAI_API_KEY": "v"}, fault: "$MY_UNSET"},
		"a key in place of its name": {section: Section{APIKeyEnv: "sk-secret"}, fault: "not a key"},
		"stored for another address": {section: Section{BaseURL: proxy}, stored: Credential{"s", "https://api.openai.com"}, fault: "was not sent"},
		"a proxy's key":              {variables: map[string]string{"OPENAI_API_KEY": "v", "OPENAI_BASE_URL": proxy}, fault: "was not sent"},
		"that proxy, chosen":         {section: Section{BaseURL: proxy}, variables: map[string]string{"OPENAI_API_KEY": "v", "OPENAI_BASE_URL": proxy}, key: "v"},
		"a proxy that needs none":    {section: Section{BaseURL: proxy}},
		"none":                       {fault: "/key openai"},
	} {
		t.Run(name, func(t *testing.T) {
			p := sources(t, map[string]Section{"openai": c.section}, map[string]Credential{"openai": c.stored}, c.variables).Provider("openai")
			assert.Equal(t, c.key, p.Key)
			if c.fault == "" {
				assert.NoError(t, p.Ready())
			} else if assert.ErrorContains(t, p.Ready(), c.fault) {
				assert.NotContains(t, p.Ready().Error(), "secret")
			}
		})
	}
}

func TestAddressesFromVariables(t *testing.T) {
	for _, c := range [][4]string{
		{"ollama", "OLLAMA_HOST", "box", "http://box:11434"}, {"ollama", "OLLAMA_HOST", ":9", "http://127.0.0.1:9"},
		{"ollama", "OLLAMA_HOST", "https://box.test", "https://box.test"},
		{"azure", "AZURE_OPENAI_ENDPOINT", "https://r.test/", "https://r.test/openai/v1"},
		{"azure", "AZURE_OPENAI_ENDPOINT", "https://r.test/openai/", "https://r.test/openai/v1"},
		{"azure", "AZURE_OPENAI_ENDPOINT", "https://r.test/openai/v1/", "https://r.test/openai/v1"},
	} {
		assert.Equal(t, c[3], sources(t, nil, nil, map[string]string{c[1]: c[2]}).Provider(c[0]).BaseURL)
	}
}

func TestFacts(t *testing.T) {
	s, r := sources(t, map[string]Section{"local": {ContextWindow: 9000}}, nil, nil), &Registry{}
	assert.Equal(t, llm.Price{Input: 1, Output: 5, CacheRead: 0.1, CacheWrite: 1.25}, r.Facts(s.Provider("anthropic"), "claude-haiku-4-5").Price)
	assert.Equal(t, llm.Price{Input: 0.75, Output: 3.75, CacheRead: 0.075, CacheWrite: 0.75}, r.Facts(s.Provider("gemini"), "gemini-3.7-flash").Price)
	assert.Equal(t, "openai/gpt-9-new (272k tokens; no price known)", r.Describe(s.Provider("openai"), "gpt-9-new"))
	assert.Equal(t, "mistral/new (32k tokens assumed; no price known)", r.Describe(s.Provider("mistral"), "new"))
	assert.Equal(t, llm.Facts{Name: "gpt-oss-20b", Window: 9000}, r.Facts(s.Provider("local"), "gpt-oss-20b"))
	for name, version := range map[string]float64{
		"claude-3-7-sonnet-20250219": 3.7, "claude-sonnet-4-20250514": 4, "anthropic/claude-opus-4.6": 4.6, "claude-fable-5-1": 5.1, "qwen3": 0,
	} {
		assert.Equal(t, version, catalog.Version("claude", name), name)
	}
}
