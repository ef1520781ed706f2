package config

// Bindings is the [keys] section: the keys that the user chose, by the name of their action.
type Bindings map[string][]string

// Key is a key of an action, for a message. usual is the one that it has by default.
func (b Bindings) Key(action, usual string) string {
	keys, chosen := b[action]
	switch {
	case !chosen:
		return usual
	case len(keys) == 0:
		return action + " in the palette"
	}
	return keys[0]
}
