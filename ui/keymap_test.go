package ui

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"workbench/ui/keys"
)

func TestEveryActionHasItsOwnNameAndCanBeGivenItsOwnKeys(t *testing.T) {
	w := newWorkspace(t.Context(), nil, nil, nil)
	chosen := map[string][]string{}
	for _, table := range w.Keys {
		for _, action := range table.Actions {
			assert.NotContains(t, chosen, action.Name)
			chosen[action.Name] = action.Keys
		}
	}
	bound, faults := keys.Bind(w.keyGroups(), chosen)
	assert.Empty(t, faults)
	assert.Equal(t, keys.Bindings(chosen), bound)
}
