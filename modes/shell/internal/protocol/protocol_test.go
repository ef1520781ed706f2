package protocol

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// split shows each marker in angle brackets.
func split(data []byte, readSize int) string {
	var out strings.Builder
	s := NewSplitter("NONCE", func(text []byte) { out.Write(text) }, func(marker string) { out.WriteString("<" + marker + ">") })
	for read := range slices.Chunk(data, readSize) {
		s.Write(bytes.Clone(read))
	}
	return out.String() + string(s.held)
}

func TestOnlyMarkersWithTheNonceCount(t *testing.T) {
	data := "a\x1b\x1b]7717;NONCE;end\ab\x1b]7717;OTHER;end\a"
	for size := 1; size <= len(data); size++ {
		assert.Equal(t, "a\x1b<end>b\x1b]7717;OTHER;end\a", split([]byte(data), size))
	}
}

func FuzzMarkersAcrossReads(f *testing.F) {
	f.Add([]byte("a\x1b]7717;NONCE;idle 3\a\x1b]7717;NON\x1b]7717;NONCE;\x1b]7717;NONCE;end\a"), uint8(3))
	f.Fuzz(func(t *testing.T, data []byte, size uint8) {
		require.Equal(t, split(data, len(data)+1), split(data, int(size)+1))
	})
}

func TestACutRecordIsDropped(t *testing.T) {
	var got []Record
	ReadRecords(strings.NewReader("N state 1\x000\x00/tmN state 1\x00130\x00/tmp\x00N\x00"), "N", func(r Record) { got = append(got, r) })
	assert.Equal(t, []Record{{"state", 1, []string{"130", "/tmp"}}}, got)
}

func FuzzRecordsAfterAnyBytes(f *testing.F) {
	f.Add("N state 1\x000\x00/tm")
	f.Fuzz(func(t *testing.T, before string) {
		var last Record
		ReadRecords(strings.NewReader(before+"\x00N state 7\x00/tmp\x00N\x00"), "N", func(r Record) { last = r })
		require.Equal(t, Record{"state", 7, []string{"/tmp"}}, last)
	})
}
