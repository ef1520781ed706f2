package redact

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// maskWord is in every mask, before its number.
const maskWord = "REDACTED-"

// Unnumbered stood for every secret in the sessions of the first release.
const Unnumbered = "[REDACTED]"

// Mask is what stands in the place of a secret.
func Mask(number int) string { return "[" + maskWord + strconv.Itoa(number) + "]" }

// Fingerprint names a value in a file that must not hold it.
type Fingerprint string

// FingerprintOf is the same in every session.
func FingerprintOf(value string) Fingerprint {
	sum := sha256.Sum256([]byte(value))
	return Fingerprint(base64.RawURLEncoding.EncodeToString(sum[:9]))
}

// Masked is a value that has a mask. Of one from before a resume, only the fingerprint is known.
type Masked struct {
	Secret
	Fingerprint Fingerprint
}

// Masks gives each value a number, from 1. The zero value is ready, and any goroutine may use it.
type Masks struct {
	// HasUnnumbered is set, before any use, for a session in which the model has seen Unnumbered as a mask.
	HasUnnumbered bool

	mu      sync.Mutex
	numbers map[Fingerprint]int
	masked  []Masked
}

// ResumeMasks goes on from the numbers that were given earlier, in order.
func ResumeMasks(earlier []Fingerprint) *Masks {
	m := &Masks{}
	for _, fingerprint := range earlier {
		m.number(fingerprint)
	}
	return m
}

func (m *Masks) number(fingerprint Fingerprint) int {
	if m.numbers == nil {
		m.numbers = map[Fingerprint]int{}
	}
	if m.numbers[fingerprint] == 0 {
		m.masked = append(m.masked, Masked{Fingerprint: fingerprint})
		m.numbers[fingerprint] = len(m.masked)
	}
	return m.numbers[fingerprint]
}

// For returns a secret's mask.
func (m *Masks) For(secret Secret) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	number := m.number(FingerprintOf(secret.Value))
	masked := &m.masked[number-1]
	if masked.Value == "" {
		masked.Value = strings.Clone(secret.Value)
	}
	masked.Why = cmp.Or(masked.Why, secret.Why)
	return Mask(number)
}

// After lists the values whose numbers are higher than this one, in order.
func (m *Masks) After(number int) []Masked {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.masked[min(number, len(m.masked)):])
}

// In lists the masks in text that stand for a value, also where their brackets are escaped or left out.
func (m *Masks) In(text string) (masks []string) {
	m.mu.Lock()
	given := len(m.masked)
	m.mu.Unlock()
	for at := range occurrences(text, maskWord) {
		start := at + len(maskWord)
		number, err := strconv.Atoi(text[start:skip(text, start, alphanumeric)])
		if err == nil && number >= 1 && number <= given {
			masks = append(masks, Mask(number))
		}
	}
	if m.HasUnnumbered && strings.Contains(text, Unnumbered) {
		masks = append(masks, Unnumbered)
	}
	return masks
}
