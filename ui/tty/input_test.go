package tty

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// lateDevice has the rest of a sequence waiting, which its reader hands on only once it is asked about.
type lateDevice struct {
	Device
	chunks chan []byte
	rest   string
}

func (d lateDevice) HasInput() bool {
	d.chunks <- []byte(d.rest)
	return true
}

func TestASequenceIsNotGivenUpWhileItsRestWaitsToBeRead(t *testing.T) {
	chunks := make(chan []byte, 1)
	var dark bool
	in := &input{Device: lateDevice{chunks: chunks, rest: "00/0000/0000\ax"}, chunks: chunks, onBackground: func(is bool) { dark = is }}
	chunks <- []byte("\x1b]11;rgb:00")
	keys := make([]byte, 64)
	n, err := in.Read(keys)
	require.NoError(t, err)
	assert.Equal(t, "x", string(keys[:n]))
	assert.True(t, dark)
}
