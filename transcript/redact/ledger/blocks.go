package ledger

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"workbench/transcript"
)

// Plain is the text in which a block's secrets are looked for.
func Plain(b *transcript.Block) string {
	text := b.Content()
	// Piped input may be coloured too, and a colour in the middle of a secret would hide it.
	fromTerminal := b.Kind == transcript.Output || b.Kind == transcript.Error || b.Kind == transcript.Attachment
	if fromTerminal && strings.Contains(text, "\x1b") {
		return ansi.Strip(text)
	}
	return text
}

// ChangedSince is the end of blocks, from the first that differs from before.
func ChangedSince(before, blocks []*transcript.Block) []*transcript.Block {
	if len(before) > 0 && len(before) == len(blocks) && &before[0] == &blocks[0] {
		return nil
	}
	same := 0
	for same < min(len(before), len(blocks)) && before[same] == blocks[same] {
		same++
	}
	return blocks[same:]
}
