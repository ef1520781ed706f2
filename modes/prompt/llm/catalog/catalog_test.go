package catalog

import (
	"slices"
	"testing"

	"charm.land/catwalk/pkg/catwalk"
	"charm.land/catwalk/pkg/embedded"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCompatibleVendorsAreAsTheCatalogHasThem(t *testing.T) {
	all := embedded.GetAll()
	for _, vendor := range compatibleVendors() {
		at := slices.IndexFunc(all, func(p catwalk.Provider) bool { return string(p.ID) == vendor.Name })
		require.GreaterOrEqual(t, at, 0, vendor.Name)
		assert.Equal(t, all[at].APIEndpoint, vendor.BaseURL)
		assert.Equal(t, all[at].APIKey, "$"+vendor.KeyVariables[0])
		facts := Find(vendor.Name, vendor.Default)
		assert.Positive(t, facts.Window, vendor.Name)
		assert.Positive(t, facts.Price.Input, vendor.Name)
	}
}
