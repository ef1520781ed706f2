package plain

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"workbench/modes"
)

func TestOnlyOneKeyAloneChooses(t *testing.T) {
	choices := []modes.Choice{{Key: 'y'}, {Key: 'n'}}
	for typed, want := range map[string]int{"y": 0, "N": 1, "yes please": -1, "\x1b[y": -1, "": -1} {
		assert.Equal(t, want, chosen(choices, typed), "%q", typed)
	}
}

func TestAListingNumbersItsMatchesAndCountsTheRest(t *testing.T) {
	items := make([]modes.Item, 30)
	var matches []int
	for i := range items {
		items[i].Label = "item"
		matches = append(matches, i)
	}
	assert.Equal(t, []string{"3", "item"}, strings.Fields(listing(items, []int{2})))
	assert.Contains(t, listing(items, matches), "and 10 more")
	assert.Equal(t, "Nothing matches.\n", listing(items, nil))
}
