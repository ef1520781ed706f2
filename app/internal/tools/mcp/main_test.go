package mcp

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"workbench/modes"
)

// roleVariable makes the test binary play a program that a test starts.
const roleVariable = "MCP_TEST_ROLE"

func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case "client":
		conformanceClient(os.Args[len(os.Args)-1])
	case "server":
		serveOddly()
	default:
		os.Exit(m.Run())
	}
}

// agreeable is a user who says yes, and takes every default.
type agreeable struct{}

func (agreeable) Ask(_ context.Context, q modes.Question) (modes.Answer, error) {
	return modes.Answer{Key: 'y', Text: q.Initial}, nil
}

func newPool(dir string) *Pool {
	return NewPool(Options{Dir: dir, Logins: dir, Root: func() string { return dir }, Asker: agreeable{}, Changed: func(Status) {}})
}

// connect returns a pool whose one server is ready.
func connect(t *testing.T, server Server) *Pool {
	t.Helper()
	pool := newPool(t.TempDir())
	t.Cleanup(func() { require.NoError(t, pool.Close()) })
	pool.Use([]Server{server})
	_, err := pool.Status(t.Context(), server.Name)
	require.NoError(t, err)
	return pool
}

func call(t *testing.T, pool *Pool, tool, arguments string) string {
	t.Helper()
	blocks, err := pool.Call(t.Context(), pool.Statuses()[0].Name, tool, []byte(arguments), func(string) {})
	require.NoError(t, err)
	return Text(blocks)
}

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, 20*time.Millisecond)
}

func names(items []Item) (all []string) {
	for _, item := range items {
		all = append(all, item.Name)
	}
	return all
}
