package registry

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAKeyCommandRunsOnceAndAgainAfterARejection(t *testing.T) {
	t.Setenv("COUNT", filepath.Join(t.TempDir(), "count"))
	const command = `echo >>"$COUNT"; printf 'key-%d\r\nuser: ann\n' $(wc -l <"$COUNT")`
	var registry Registry
	for _, step := range [][2]string{{"", "key-1"}, {"", "key-1"}, {"key-1", "key-2"}, {"key-1", "key-2"}} {
		key, err := registry.keys.key(t.Context(), command, step[0])
		require.NoError(t, err)
		assert.Equal(t, step[1], key)
	}
	assert.Equal(t, []string{"key-1", "key-2"}, registry.FetchedKeys())
}

func TestAKeyCommandThatGivesNoKeySaysWhy(t *testing.T) {
	for command, want := range map[string]string{"echo locked >&2; exit 1": "failed: locked", "true": "printed nothing", "echo not signed in": "one word"} {
		_, err := runKeyCommand(t.Context(), command)
		assert.ErrorContains(t, err, want)
	}
}

func TestHeadersTakeVariablesAndNameAMissingOne(t *testing.T) {
	headers := map[string]string{"x-team": "${TEAM}", "Authorization": "Bearer ${GATEWAY_PASS}"}
	s := sources(t, map[string]Section{"gateway": {BaseURL: "http://gateway.test", Headers: headers}}, nil, map[string]string{"GATEWAY_PASS": "p4ss"})
	assert.EqualError(t, s.Provider("gateway").Ready(), "providers.gateway.headers.x-team: the variable TEAM is not set")
	t.Setenv("TEAM", "data")
	assert.Equal(t, "data", s.Provider("gateway").Headers["x-team"])
	assert.Contains(t, s.KeysInVariables(), "p4ss")
	assert.NotContains(t, s.KeysInVariables(), "data")
}

func TestAVendorsNameAtAGatewayStaysThereUntilTheVendorHasAKey(t *testing.T) {
	s := sources(t, nil, nil, nil)
	id, _ := s.Qualify("deepseek/deepseek-v4-pro", "openrouter/a/b")
	assert.Equal(t, "openrouter/deepseek/deepseek-v4-pro", id)
	t.Setenv("DEEPSEEK_API_KEY", "made-up")
	id, _ = s.Qualify("deepseek/deepseek-v4-pro", "openrouter/a/b")
	assert.Equal(t, "deepseek/deepseek-v4-pro", id)
}
