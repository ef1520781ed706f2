package main

import (
	"testing"

	"early"
	"github.com/stretchr/testify/assert"

	"workbench/app/host"
)

func TestTheEarlyHostGetsTheHostsArgument(t *testing.T) {
	assert.Equal(t, host.Argument, early.HostArgument)
}
