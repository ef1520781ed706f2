package sandbox

import (
	"fmt"
	"net"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyAWritablePolicyHasTheNetwork(t *testing.T) {
	if version() < 4 {
		t.Skip(Status())
	}
	server, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer server.Close()
	connect := func(policy Policy) (string, error) {
		cmd := exec.CommandContext(t.Context(), "bash", "-c", "--", fmt.Sprintf(": < /dev/tcp/127.0.0.1/%d", server.Addr().(*net.TCPAddr).Port))
		cmd.Env = []string{"LC_ALL=C"}
		policy.Confine(cmd)
		output, err := cmd.CombinedOutput()
		return string(output), err
	}
	output, err := connect(Policy{})
	assert.Error(t, err)
	assert.Contains(t, output, "Permission denied")
	output, err = connect(Policy{Writable: []string{t.TempDir()}})
	assert.NoError(t, err, output)
}
