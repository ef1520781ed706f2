package grep

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// automaton runs a pattern over ASCII lines at one table look-up a byte, where package regexp would
// take twenty times as long. It builds its states as it meets them, for one goroutine.
type automaton struct {
	program *syntax.Prog
	states  []state
	known   map[string]int32
	// table holds 256 moves for each state: the next state's offset in table, or a negative verdict.
	table []int32
}

type state struct {
	threads  []uint32
	previous rune // stands for its class: a word character, another one, or -1 at the start of a line
}

const (
	unexplored int32 = -1 - iota
	matched
	undecided // a byte outside ASCII, left to package regexp
)

const maxStates = 2048

func newAutomaton(program *syntax.Prog) *automaton {
	a := &automaton{program: program}
	a.reset()
	return a
}

func (a *automaton) reset() {
	a.states = nil
	a.table = a.table[:0]
	a.known = map[string]int32{}
	a.intern(state{previous: -1})
}

func (a *automaton) intern(s state) int32 {
	key := []byte{byte(s.previous)}
	for _, thread := range s.threads {
		key = binary.AppendUvarint(key, uint64(thread))
	}
	offset, found := a.known[string(key)]
	if !found {
		offset = int32(len(a.table))
		a.known[string(key)], a.states = offset, append(a.states, s)
		a.table = append(a.table, slices.Repeat([]int32{unexplored}, 256)...)
	}
	return offset
}

// scan returns a place in the first line of text that is matched or undecided, with that verdict.
// Without such a line it returns -1.
func (a *automaton) scan(text []byte) (int, int32) {
	at, table := int32(0), a.table
	for i, b := range text {
		next := table[int(at)+int(b)]
		if next < 0 {
			next = a.move(at, b)
			if next < 0 {
				return i, next
			}
			table = a.table
		}
		at = next
	}
	if len(text) > 0 && text[len(text)-1] != '\n' && a.move(at, '\n') == matched {
		return len(text) - 1, matched
	}
	return -1, 0
}

func (a *automaton) move(from int32, b byte) int32 {
	if known := a.table[int(from)+int(b)]; known != unexplored {
		return known
	}
	if b >= utf8.RuneSelf {
		return undecided
	}
	next, isMatch := a.follow(a.states[from/256], rune(b))
	if len(a.states) >= maxStates && !isMatch {
		a.reset()
		return a.intern(next)
	}
	to := matched
	if !isMatch {
		to = a.intern(next)
	}
	a.table[int(from)+int(b)] = to
	return to
}

// follow advances every thread, and a new one from the start of the pattern, over a character.
func (a *automaton) follow(from state, r rune) (to state, isMatch bool) {
	switch {
	case r == '\n':
		r, to.previous = -1, -1
	case syntax.IsWordChar(r):
		to.previous = 'a'
	default:
		to.previous = ' '
	}
	context := syntax.EmptyOpContext(from.previous, r)
	seen := make([]bool, len(a.program.Inst))
	for pending := append(slices.Clone(from.threads), uint32(a.program.Start)); len(pending) > 0; {
		thread := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if seen[thread] {
			continue
		}
		seen[thread] = true
		switch inst := &a.program.Inst[thread]; inst.Op {
		case syntax.InstMatch:
			return to, true
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			pending = append(pending, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^context == 0 {
				pending = append(pending, inst.Out)
			}
		default:
			if r >= 0 && inst.MatchRune(r) {
				to.threads = append(to.threads, inst.Out)
			}
		}
	}
	slices.Sort(to.threads)
	to.threads = slices.Compact(to.threads)
	return to, false
}
