package config

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAProvidersBodyTakesAnyValueAtAnyDepth(t *testing.T) {
	dir := scratch(t)
	put(t, Dir(), "config.toml", `
[providers.gateway]
body = { service_tier = "flex", provider = { order = ["a", "b"] } }
[providers.gateway.body.chat_template_kwargs]
enable_thinking = false
`)
	c := load(t, dir, "providers.gateway.body.top_k=20", "providers.gateway.body.provider.sort=price")
	assert.Equal(t, map[string]any{
		"service_tier": "flex", "top_k": int64(20),
		"provider":             map[string]any{"order": []any{"a", "b"}, "sort": "price"},
		"chat_template_kwargs": map[string]any{"enable_thinking": false},
	}, c.Get().Providers["gateway"].Body)
	assert.Equal(t, "false", c.List("providers.gateway.body.chat")[0].Value)
}
