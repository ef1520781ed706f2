package scenarios

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/drive"
)

// Every start pays for package initialisers. Allocations measure them without a clock.
func TestNoSlowInitialiserCreepsIn(t *testing.T) {
	t.Parallel()
	const mostForOne, mostForOurs, mostInAll = 5000, 200, 75_000
	unavoidable := map[string]bool{
		"github.com/santhosh-tekuri/jsonschema/v6": true, // mcp-go's client imports its server, which imports this
		"github.com/alecthomas/chroma/v2/lexers":   true, // it parses the header of every lexer
	}
	h := drive.New(t)
	h.Env["GODEBUG"] = "inittrace=1"
	total := 0
	for line := range strings.Lines(h.Run("--version").Stderr) {
		var name string
		var at, took float64
		var bytes, allocations int
		_, err := fmt.Sscanf(line, "init %s @%f ms, %f ms clock, %d bytes, %d allocs", &name, &at, &took, &bytes, &allocations)
		require.NoError(t, err, line)
		total += allocations
		if strings.HasPrefix(name, "workbench/") || name == "main" {
			require.Less(t, allocations, mostForOurs, line)
		} else if !unavoidable[name] {
			require.Less(t, allocations, mostForOne, line)
		}
	}
	require.Positive(t, total)
	require.Less(t, total, mostInAll)
}
