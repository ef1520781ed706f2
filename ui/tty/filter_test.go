package tty

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

type recorder struct{ strings.Builder }

func (r *recorder) keys(data []byte)     { r.Write(data) }
func (r *recorder) paste(p Paste)        { fmt.Fprintf(r, "<paste %s %t>", p.Text, p.TooLong) }
func (r *recorder) background(dark bool) { fmt.Fprintf(r, "<dark %t>", dark) }
func (r *recorder) answer(text string)   { fmt.Fprintf(r, "<%s>", text[1:]) }

// filtered feeds chunks, where an empty one stands for a long pause.
func filtered(chunks ...string) string {
	var f filter
	var r recorder
	for _, chunk := range chunks {
		if chunk != "" {
			f.feed([]byte(chunk), &r)
		} else if f.undecided() {
			f.giveUp(&r)
		}
	}
	return r.String()
}

func TestASplitAnywhereChangesNothing(t *testing.T) {
	const input = "a\x1b[A\x1b[200~x\x1b[31m\ny\x1b[201~\x1b]11;rgb:ffff/ffff/ffff\x1b\\\x1bOP\x1b[<64;10;5Mb\x1bP>|foot(1)\x1b\\\x1b[?62;4c\x1b[6;20;10t\x1b[?1;0;256S"
	const want = "a\x1b[A<paste x\x1b[31m\ny false><dark false>\x1bOP\x1b[<64;10;5Mb<P>|foot(1)><[?62;4c><[6;20;10t>"
	for at := 1; at < len(input); at++ {
		require.Equal(t, want, filtered(input[:at], input[at:]), at)
	}
}

func TestEscapeAndAlt(t *testing.T) {
	require.Equal(t, "\x1b[27;1u", filtered("\x1b", ""))
	require.Equal(t, "\x1b[27;1u:", filtered("\x1b", ":"))
	require.Equal(t, "\x1b[27;1u\x1b[<64;1;1M", filtered("\x1b", "", "[<64;1;1M"))
	require.Equal(t, "\x1b[88;3ua\x1b[95;3ub\x1b[93;3uc", filtered("\x1bXa\x1b_b\x1b]c"))
}

func TestAPasteOverTheLimitIsRefusedWhole(t *testing.T) {
	half := strings.Repeat("x", MaxPaste/2+10)
	require.Equal(t, "<paste  true>a", filtered(pasteStart, half, half, half, pasteEnd+"a"))
}

func FuzzFilter(f *testing.F) {
	f.Add("\x1b[200~a", "\x1b[201~\x1b]11;?\a\x1b")
	f.Fuzz(func(t *testing.T, first, second string) {
		require.True(t, strings.HasSuffix(filtered(first, second, "", pasteEnd, "", "key"), "key"))
	})
}
