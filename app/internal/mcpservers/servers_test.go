package mcpservers

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/app/slash"
	"workbench/cmd/testkit/fake"
	"workbench/modes"
)

func open(t *testing.T, settings string) (*fake.Host, *Servers, []slash.Command) {
	host := fake.NewHost(t, settings)
	s := New(Options{Host: host, Config: host.Config, Workspace: host.Dir, Faults: slash.NewFaults(host.Warn)})
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return host, s, []slash.Command{s.Command()}
}

const allOff = "[mcp]\nenabled = false\n"

func TestAServerIsAddedSwitchedAndRemovedInTheSettings(t *testing.T) {
	host, _, commands := open(t, allOff)
	assert.Contains(t, host.MustRun(commands, "/mcp add notes notes-server --quiet"), "does not start")
	assert.Equal(t, []string{"--quiet"}, host.Config.Get().MCP.Servers["notes"].Args)
	_, err := host.Run(commands, "/mcp add notes another-server")
	require.ErrorContains(t, err, "already")

	host.MustRun(commands, "/mcp disable notes")
	assert.False(t, host.Config.Get().MCP.Servers["notes"].Enabled)
	host.MustRun(commands, "/mcp enable notes")
	assert.True(t, host.Config.Get().MCP.Servers["notes"].Enabled)
	host.MustRun(commands, "/mcp remove notes")
	assert.NotContains(t, host.SettingsFile(), "notes")
}

func TestNothingIsInstalledWithoutAYes(t *testing.T) {
	host, _, commands := open(t, allOff)
	host.WillAnswer(modes.Answer{Index: 1}, modes.Answer{Key: 'n'})
	_, err := host.Run(commands, "/mcp install some-package")
	require.ErrorContains(t, err, "nothing was installed")
	assert.Equal(t, "uvx some-package", host.Asked()[1].Preview)
	assert.Equal(t, allOff, host.SettingsFile())
}

func TestAServersFaultIsToldOnce(t *testing.T) {
	const missing = "[mcp.servers.notes]\ncommand = '/no/such/server'\n"
	t.Run("by the command that waits for it", func(t *testing.T) {
		host, _, commands := open(t, missing)
		_, err := host.Run(commands, "/mcp tools notes")
		require.ErrorContains(t, err, "/no/such/server")
		assert.Empty(t, host.Log().Snapshot().Blocks)
	})
	t.Run("or else as a notice", func(t *testing.T) {
		host, s, _ := open(t, missing)
		s.Check(t.Context())
		assert.Empty(t, s.Tools(t.Context()))
		assert.Len(t, host.Log().Snapshot().Blocks, 1)
	})
}

func TestAPromptIsACommandBeforeItsServerConnects(t *testing.T) {
	_, s, _ := open(t, "[mcp.servers.'my notes']\ncommand = 'notes-server'\n")
	assert.NotNil(t, s.PromptCommand("my-notes:summary"))
	assert.Nil(t, s.PromptCommand("other:summary"))
}
