package tabular

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestParseFilter(t *testing.T) {
	for _, c := range []struct {
		kind        Kind
		typed, want string
	}{
		{Number, "007", "= 7"}, {Number, ">=-1.50", ">= -1.5"}, {Number, "9007199254740993", "= 9007199254740993"},
		{Number, "~ 12", "~ 12"}, {Float, " NOT null ", "not null"}, {Bool, "TRUE", "= true"},
		{"text", "a b", "~ a b"}, {"text", `== " a"`, "=  a"}, {"text", `"null"`, "~ null"}, {"text", "!=x", "!= x"},
	} {
		filter, err := ParseFilter(Column{Kind: c.kind}, c.typed)
		require.NoError(t, err, c.typed)
		require.Equal(t, c.want, filter.Condition())
	}
}

func TestANumbersFilterHoldsOnlyANumber(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typed := rapid.StringMatching(`[<>=]?[-+0-9.e_xinfa() ]{0,8}`).Draw(t, "typed")
		if filter, err := ParseFilter(Column{Kind: Float}, typed); err == nil {
			require.Regexp(t, `^-?(0|[1-9]\d*)(\.\d+)?(e[-+]\d+)?$`, filter.Value)
		}
	})
}
