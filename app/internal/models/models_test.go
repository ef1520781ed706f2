package models

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/fake"
	"workbench/modes"
)

func open(t *testing.T, settings string) (*fake.Host, *Models) {
	host := fake.NewHost(t, settings+"\n"+fake.LocalProvider)
	return host, New(Options{Host: host, Config: host.Config, Connect: fake.Connect})
}

func TestOnlyTheFirstModelChosenIsSaved(t *testing.T) {
	host, m := open(t, "")
	_, _, err := m.Locate("")
	require.ErrorIs(t, err, ErrNoModel)

	host.MustRun(m.Commands(), "/model local/small")
	host.MustRun(m.Commands(), "/model large")
	assert.Equal(t, "local/large", m.Label(), "a bare name keeps its provider")
	assert.Contains(t, host.SettingsFile(), "local/small")
	assert.NotContains(t, host.SettingsFile(), "large")
}

func TestAWrongModelLeavesTheCurrentOne(t *testing.T) {
	host, m := open(t, "model = 'local/small'")
	for _, line := range []string{"/model two words", "/model opnai/gpt-5", "/model anthropic/", "/provider nobody"} {
		_, err := host.Run(m.Commands(), line)
		assert.Error(t, err, line)
		assert.Equal(t, "local/small", m.Label(), line)
	}
}

func TestTheProviderFlagQualifiesTheModelFlag(t *testing.T) {
	_, m := open(t, "model = 'openai/gpt-5'")
	require.NoError(t, m.UseProvider("local", []string{"think=h", "model=org/large"}))
	assert.Equal(t, "local/org/large", m.Label())
}

func TestAKeyIsAskedForMaskedAndNeverRepeated(t *testing.T) {
	const key = "a-key-for-the-test"
	host, m := open(t, "model = 'local/small'")
	_, err := host.Run(m.Commands(), "/key "+key)
	require.Error(t, err)
	assert.NotContains(t, err.Error(), key)

	host.WillAnswer(modes.Answer{Text: ` "` + key + `" `})
	assert.NotContains(t, host.MustRun(m.Commands(), "/key"), key)
	assert.True(t, host.Asked()[0].Masked)
	assert.Contains(t, m.Keys(), key)
}
