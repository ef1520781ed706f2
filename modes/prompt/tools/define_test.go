package tools

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type line struct {
	Item  string `json:"item" help:"What to buy"`
	Count int    `json:"count,omitempty"`
}

type order struct {
	Lines  []line         `json:"lines" help:"At least one"`
	Gift   *line          `json:"gift,omitempty"`
	Rush   bool           `json:"rush,omitempty"`
	Weight float64        `json:"weight,omitempty"`
	Notes  map[string]any `json:"notes,omitempty"`
	Coupon string         `json:"coupon,omitempty" unlisted:"true"`
}

func orderTool(got *order) Tool {
	return Define("order", "web", "Order.", func(_ context.Context, args order) (*Action, error) {
		*got = args
		return &Action{}, nil
	})
}

func TestASchemaHasListsAndObjectsAndNothingSpare(t *testing.T) {
	const line = `{"type": "object", "required": ["item"],
		"properties": {"item": {"type": "string", "description": "What to buy"}, "count": {"type": "integer"}}}`
	assert.JSONEq(t, `{"type": "object", "required": ["lines"], "properties": {
		"lines": {"type": "array", "description": "At least one", "items": `+line+`}, "gift": `+line+`,
		"rush": {"type": "boolean"}, "weight": {"type": "number"},
		"notes": {"type": "object", "additionalProperties": {"description": "Any JSON value"}}}}`, string(orderTool(nil).Schema))
}

func TestArgumentsAreReadAsMeantOrNamed(t *testing.T) {
	var got order
	tool := orderTool(&got)
	for _, arguments := range []string{
		`{"lines": [{"item": "7", "count": 2.0}], "rush": true, "gift": null}`,
		`{"lines": [{"item": "7", "count": "2"}], "rush": "True", "other": null}`,
		`{"lines": "[{\"item\": \"7\", \"count\": 2}]", "rush": true}`,
	} {
		_, err := tool.Plan(t.Context(), []byte(arguments))
		require.NoError(t, err, arguments)
		assert.Equal(t, order{Lines: []line{{"7", 2}}, Rush: true}, got)
	}
	for arguments, want := range map[string]string{
		``:                                      `"lines" is missing`,
		`{"lines": null}`:                       `"lines" is missing`,
		`{"lines": [], "fast": 1}`:              `there is no argument "fast". Nothing was done; call it as order{lines: [{item: string, count?: integer}], gift?: {`,
		`{"lines": [{"item": "a", "size": 1}]}`: `there is no argument "lines.0.size"`,
		`{"lines": [], "coupon": 1}`:            `"coupon" must be of type string`,
		`[]`:                                    "not a JSON object",
		`{"lines": [{"count": 1}]}`:             `"lines.0.item" is missing`,
		`{"lines": "tea"}`:                      `"lines" must be of type array, not string`,
		`{"lines": [], "rush": "yes"}`:          `"rush" must be of type boolean, not string`,
	} {
		_, err := tool.Plan(t.Context(), []byte(arguments))
		assert.ErrorContains(t, err, want, arguments)
	}
}
