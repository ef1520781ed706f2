// Package width says how many cells text takes on a terminal. It measures as tcell does, with uniseg,
// so that a program's screen, the layout and what is drawn all agree.
package width

import (
	"sync/atomic"
	"unicode"

	"github.com/rivo/uniseg"
)

// Next measures the first whole character of text: its bytes, and its cells, which are at most two.
func Next(text string) (size, cells int) {
	cluster, _, cells, _ := uniseg.FirstGraphemeClusterInString(text, -1)
	return len(cluster), min(cells, 2)
}

// String is how many cells a line of plain text takes.
func String(text string) int {
	total := 0
	for text != "" {
		size, cells := Next(text)
		total += cells
		text = text[size:]
	}
	return total
}

// Truncate cuts a line of plain text to at most limit cells, and ends it with tail if it was longer.
func Truncate(text string, limit int, tail string) string {
	room := limit - String(tail)
	var used, kept int
	for at := 0; at < len(text); {
		size, cells := Next(text[at:])
		at += size
		used += cells
		if used > limit {
			return text[:kept] + tail
		}
		if used <= room {
			kept = at
		}
	}
	return text
}

const pageSize = 256

// pages remembers widths, since uniseg searches its tables for each character. A page is filled at its first use.
var pages [(unicode.MaxRune + 1) / pageSize]atomic.Pointer[[pageSize]uint8]

// Rune is how many cells a valid character takes when it stands alone.
func Rune(char rune) int {
	slot := &pages[char/pageSize]
	page := slot.Load()
	if page == nil {
		page = measurePage(char - char%pageSize)
		slot.Store(page)
	}
	return int(page[char%pageSize])
}

func measurePage(first rune) *[pageSize]uint8 {
	var page [pageSize]uint8
	for i := range page {
		_, cells := Next(string(first + rune(i)))
		page[i] = uint8(cells)
	}
	return &page
}
