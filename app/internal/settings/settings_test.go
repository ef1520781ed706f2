package settings

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/app/slash"
	"workbench/cmd/testkit/fake"
)

func open(t *testing.T, text string) (*fake.Host, *Settings) {
	host := fake.NewHost(t, text)
	return host, New(Options{
		Config: host.Config, Faults: slash.NewFaults(host.Warn), Changed: func() {}, MentionUntrusted: func() {},
		QualifyModel: func(id string) (string, error) { return "local/" + id, nil },
		Command:      func(string) *slash.Command { return nil },
	})
}

func TestASettingIsWrittenInAnyOfThreeWays(t *testing.T) {
	for _, line := range []string{"/set think h", "/set think=h", "/set think = h"} {
		host, s := open(t, "think = 'l'\n")
		host.MustRun(s.Commands(), line)
		assert.Equal(t, "h", host.Config.Get().Think, line)
	}
}

func TestOnlySaveTouchesTheFile(t *testing.T) {
	const text = "# mine\n"
	host, s := open(t, text)
	host.MustRun(s.Commands(), "/set model small")
	_, err := host.Run(s.Commands(), "/set think much")
	require.Error(t, err)
	assert.Equal(t, text, host.SettingsFile())

	assert.Contains(t, host.MustRun(s.Commands(), "/config save"), "Saved model in")
	assert.Contains(t, host.SettingsFile(), text)
	assert.Contains(t, host.SettingsFile(), "local/small", "a bare name is saved with its provider")
}

func TestReloadKeepsThisSessionsValuesAndTellsOfFaultsAgain(t *testing.T) {
	host, s := open(t, "")
	changes := 0
	s.opts.Changed = func() { changes++ }
	require.NoError(t, s.Set("think", "h"))
	require.NoError(t, os.WriteFile(host.Config.Path(), []byte("think = 'l'\nmax_tokens = 99\nmodle = 'x'\n"), 0o600))
	s.Reload()
	s.Reload()
	assert.Equal(t, "h", host.Config.Get().Think)
	assert.EqualValues(t, 99, host.Config.Get().MaxTokens)
	assert.Len(t, host.Log().Snapshot().Blocks, 2)
	assert.Equal(t, 3, changes)
}
