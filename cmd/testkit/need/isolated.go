package need

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Isolated runs the test again with a cleared environment but for extra, a scratch home and no network but
// loopback. It returns the path of a vendor's program in that run, and nothing in this one.
func Isolated(t *testing.T, name string, extra ...string) string {
	if program := os.Getenv("ISOLATED_PROGRAM"); program != "" {
		return program
	}
	if testing.Short() {
		t.Skip("the vendors' programs are slow")
	}
	t.Parallel()
	program, unshare, ip := Installed(t, "clis/node_modules/.bin/"+name), Program(t, "unshare"), Program(t, "ip")
	if exec.Command(unshare, "-rn", "true").Run() != nil {
		Missing(t, "a network namespace")
	}
	cmd := exec.CommandContext(t.Context(), unshare, "-rn", "sh", "-c", `"$0" link set lo up && exec "$@"`, ip, os.Args[0], "-test.timeout=5m", "-test.run=^"+t.Name()+"$")
	cmd.Env = []string{"ISOLATED_PROGRAM=" + program, "HOME=" + t.TempDir(), "PATH=" + filepath.Dir(Program(t, "node")) + ":/usr/bin:/bin"}
	cmd.Env = append(cmd.Env, extra...)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return ""
}
