package redact

// Seal is enough to recognise a value in text, for a file that must not hold the value.
type Seal struct {
	Fingerprint Fingerprint `json:"fingerprint"`
	Length      int         `json:"length"`
	// Start is a short hash of its first bytes, which spares most positions the fingerprint.
	Start uint64 `json:"start"`
}

// WhyAdded is the reason of a value that the user named.
const WhyAdded = "added with /secrets"

// SealOf takes a value of at least Shortest bytes.
func SealOf(value string) Seal {
	var key uint64
	for i := range Shortest {
		key = roll(key, value[i])
	}
	return Seal{FingerprintOf(value), len(value), bit(key)}
}

func unseal(text string, seals []Seal) (matches []Match) {
	if len(seals) == 0 {
		return nil
	}
	var key uint64
	for i := range len(text) {
		key = roll(key, text[i])
		start := i + 1 - Shortest
		for _, seal := range seals {
			end := start + seal.Length
			if seal.Start != bit(key) || start < 0 || end <= start || end > len(text) || FingerprintOf(text[start:end]) != seal.Fingerprint {
				continue
			}
			if m, ok := wholeValue(text, start, Secret{text[start:end], WhyAdded}); ok {
				matches = append(matches, m)
			}
		}
	}
	return matches
}
