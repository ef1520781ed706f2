package lines

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func TestALongLineIsAnsweredUnderItsOwnID(t *testing.T) {
	params := `"params":{"id":9,"code":"` + strings.Repeat("x", 200_000) + `","id":8}`
	for message, id := range map[string]string{
		`{"jsonrpc":"2.0","id":1,"method":"m",` + params + `}`:              `1`,
		`{"method":"m",` + params + `,"jsonrpc":"2.0","id":"a b"}`:          `"a b"`,
		`{"method": "m", ` + params + `, "id": 3, "jsonrpc": "2.0"}` + "\r": `3`,
		`{"method":"m",` + params + `}`:                                     `null`,
		strings.Repeat("\x00", 100_001):                                     `null`,
	} {
		var replies strings.Builder
		passed, err := io.ReadAll(Limit(iotest.HalfReader(strings.NewReader("before\n\r\n"+message+"\nafter")), &replies, 100_000))
		require.NoError(t, err)
		assert.Equal(t, "before\nafter", string(passed))
		assert.Equal(t, "["+id+",-32600]", gjson.Get(replies.String(), "[id,error.code]").Raw)
	}
}
