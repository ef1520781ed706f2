package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"

	"workbench/cmd/testkit/need"
)

// TestConformance runs the client scenarios of @modelcontextprotocol/conformance, but for those of extensions.
func TestConformance(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts Node 23 times")
	}
	node := need.Installed(t, "node/bin/node")
	runner := need.Installed(t, "mcp/node_modules/@modelcontextprotocol/conformance/dist/index.js")
	for _, scenario := range []string{
		"initialize", "tools_call", "elicitation-sep1034-client-defaults", "sse-retry",
		"auth/metadata-default", "auth/metadata-var1", "auth/metadata-var2", "auth/metadata-var3", "auth/basic-cimd",
		"auth/scope-from-www-authenticate", "auth/scope-from-scopes-supported", "auth/scope-omitted-when-undefined",
		"auth/scope-step-up", "auth/scope-retry-limit", "auth/pre-registration", "auth/resource-mismatch",
		"auth/token-endpoint-auth-basic", "auth/token-endpoint-auth-post", "auth/token-endpoint-auth-none",
		"auth/2025-03-26-oauth-metadata-backcompat", "auth/2025-03-26-oauth-endpoint-fallback",
		"auth/offline-access-scope", "auth/offline-access-not-supported",
	} {
		t.Run(scenario, func(t *testing.T) {
			if scenario != "sse-retry" { // it measures a delay, so it runs alone
				t.Parallel()
			}
			cmd := exec.Command(node, runner, "client", "--scenario", scenario, "--command", os.Args[0])
			cmd.Dir = t.TempDir()
			cmd.Env = []string{roleVariable + "=client", "HOME=" + cmd.Dir}
			output, err := cmd.CombinedOutput()
			assert.NoError(t, err, "%s", output)
			assert.Regexp(t, `Passed: [1-9]\d*/\d+, 0 failed, 0 warnings`, string(output))
		})
	}
}

// conformanceClient does what a user would: logs in when told to, and calls each tool.
func conformanceClient(address string) {
	ctx, pool := context.Background(), newPool(os.Getenv("HOME"))
	defer pool.Close()
	var given struct {
		ID     string `json:"client_id"`
		Secret string `json:"client_secret"`
	}
	_ = json.Unmarshal([]byte(os.Getenv("MCP_CONFORMANCE_CONTEXT")), &given) // most scenarios give none
	if os.Getenv("MCP_CONFORMANCE_SCENARIO") == "auth/basic-cimd" {
		given.ID = "https://conformance-test.local/client-metadata.json" // a name, which nobody fetches
	}
	pool.Use([]Server{{Name: "s", URL: address, ClientID: given.ID, ClientSecret: given.Secret}})
	work := func() error {
		status, err := pool.Status(ctx, "s")
		for _, tool := range status.Tools {
			_, failed := pool.Call(ctx, "s", tool.Name, []byte(`{"a":2,"b":3}`), func(string) {})
			err = errors.Join(err, failed)
		}
		return err
	}
	err := work()
	for logins := 0; errors.As(err, new(loginNeeded)) && logins < 2; logins++ {
		if _, err = pool.Login(ctx, "s", browse); err == nil {
			err = work()
		}
	}
	fmt.Println("ended with:", err)
}

func browse(address string) {
	if response, err := http.Get(address); err == nil {
		_ = response.Body.Close()
	}
}
