package grep

import (
	"bytes"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// needle is text that a match must contain. Looking for its rarest byte runs at the speed of memory.
type needle struct {
	text []byte
	fold bool // it is ASCII, in either case
	rare int  // the index of the byte to look for
}

// byFrequency is the bytes of source code and prose, commonest first.
const byFrequency = " e\tt,rnsaio0.cl/d)(upfm_\"1xg=hb:2v{}yTSA-RE3CI4kw8P6LNODM5F*9[]7;UB'VG<>&zHW#\\X!|+`qjKYZ%Q$J?@^~"

func frequency(b byte) int {
	if rank := strings.IndexByte(byFrequency, b); rank >= 0 {
		return len(byFrequency) - rank
	}
	return 0
}

// needlesOf returns texts of which every match holds at least one, or nil if there is no such short list.
func needlesOf(re *syntax.Regexp) []needle {
	const most = 8
	switch re.Op {
	case syntax.OpLiteral:
		return literalNeedle(re)
	case syntax.OpCapture, syntax.OpPlus:
		return needlesOf(re.Sub[0])
	case syntax.OpConcat:
		var best []needle
		for _, sub := range re.Sub {
			if next := needlesOf(sub); next != nil && (best == nil || cost(next) < cost(best)) {
				best = next
			}
		}
		return best
	case syntax.OpAlternate:
		var all []needle
		for _, sub := range re.Sub {
			next := needlesOf(sub)
			all = append(all, next...)
			if next == nil || len(all) > most {
				return nil
			}
		}
		return all
	}
	return nil
}

// cost estimates how often a search for the needles stops in vain.
func cost(needles []needle) int {
	total := 0
	for _, n := range needles {
		total += frequency(n.text[n.rare]) + 1000>>(2*min(len(n.text), 5))
	}
	return total
}

func literalNeedle(re *syntax.Regexp) []needle {
	fold := re.Flags&syntax.FoldCase != 0
	// Leave out what other bytes match too: even k and s have a third case outside ASCII.
	pieces := strings.FieldsFunc(string(re.Rune), func(r rune) bool {
		return r == utf8.RuneError || fold && (r > unicode.MaxASCII || strings.ContainsRune("kKsS", r))
	})
	if len(pieces) == 0 {
		return nil
	}
	n := needle{text: []byte(slices.MaxFunc(pieces, func(a, b string) int { return len(a) - len(b) })), fold: fold}
	if fold {
		n.text = bytes.ToLower(n.text)
	}
	for i, b := range n.text {
		if frequency(b) < frequency(n.text[n.rare]) {
			n.rare = i
		}
	}
	upper := needle{bytes.ToUpper(n.text), fold, n.rare}
	if !fold || upper.text[n.rare] == n.text[n.rare] {
		return []needle{n}
	}
	return []needle{n, upper}
}

// index is the place of the first occurrence at or after from, or len(text).
func (n *needle) index(text []byte, from int) int {
	for last := len(text) - len(n.text); from <= last; from++ {
		skipped := bytes.IndexByte(text[from+n.rare:last+n.rare+1], n.text[n.rare])
		if skipped < 0 {
			break
		}
		from += skipped
		if there := text[from : from+len(n.text)]; there[0]|0x20 == n.text[0]|0x20 && (bytes.Equal(there, n.text) || n.fold && bytes.EqualFold(there, n.text)) {
			return from
		}
	}
	return len(text)
}
