package transcript

import (
	"maps"
	"strconv"
)

// Standing is what has become of the code of a cell or a call since it ran. Usually it is empty.
type Standing string

const (
	// Stale code read something that has changed since.
	Stale Standing = "stale"
	// Superseded code has run again as a later cell, perhaps edited.
	Superseded Standing = "superseded"
	// Undone code had its changes to the variables taken back.
	Undone Standing = "undone"
)

// In Meta.Extra, so that they stay behind when a block leaves its session.
const (
	standingKey = "standing"
	rerunsKey   = "reruns"
)

// Standing is that of the block's code.
func (m Meta) Standing() Standing { return Standing(m.Extra[standingKey]) }

// SetStanding is for Log.Describe.
func (m *Meta) SetStanding(s Standing) { m.setExtra(standingKey, string(s)) }

// Reruns is the cell or the call that this cell runs again, or zero.
func (m Meta) Reruns() ID {
	id, _ := strconv.Atoi(m.Extra[rerunsKey]) // most have none
	return ID(id)
}

// SetReruns makes a new cell the successor of another.
func (m *Meta) SetReruns(id ID) { m.setExtra(rerunsKey, strconv.Itoa(int(id))) }

func (m *Meta) setExtra(key, value string) {
	extra := map[string]string{}
	maps.Copy(extra, m.Extra)
	extra[key] = value
	m.Extra = extra
}

// Source is the code that a cell or a call ran in the kernel, before any edit. Other blocks have none.
func (b *Block) Source() string {
	switch {
	case b.Kind != Code:
		return b.Meta.Ran
	case b.Original != nil:
		return *b.Original
	}
	return b.Text
}
