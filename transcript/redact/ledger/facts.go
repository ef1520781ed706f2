package ledger

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"workbench/transcript"
	"workbench/transcript/redact"
)

// The facts of a log. They hold no value that the session file does not hold anyway.
const (
	// metFact keeps values withheld after a resume, when their variables are gone.
	metFact      = "secrets"
	byModelFact  = "secrets_by_model"
	sealedFact   = "secrets_added"
	releasedFact = "secrets_released"
	// merelyTextFact is set once redact.Unnumbered has turned up in a session that never used it as a mask.
	merelyTextFact = "secrets_unnumbered_is_text"
	// masksFact is followed by a page's number. A file's text is stored with its masks, so numbers must last.
	masksFact    = "secrets_masks_"
	masksPerPage = 64
)

const whyEarlier = "known earlier in this session"

// AddsSecret reports whether an operation records a value that the user has named as a secret.
func AddsSecret(op transcript.Op) bool { return op.Verb == transcript.OpSet && op.Key == sealedFact }

func (b *book) load() {
	b.sealed = listIn[redact.Seal](b, sealedFact)
	b.released = setOf(listIn[redact.Fingerprint](b, releasedFact))
	b.byModel = setOf(slices.DeleteFunc(listIn[string](b, byModelFact), b.isSealed))
	b.met = setOf(listIn[string](b, metFact))
	for value := range b.met {
		b.learn([]redact.Secret{{Value: value, Why: whyEarlier}})
	}
	var masked []redact.Fingerprint
	for page := 0; len(masked) == page*masksPerPage; page++ {
		masked = append(masked, listIn[redact.Fingerprint](b, masksFact+strconv.Itoa(page))...)
	}
	b.masks = redact.ResumeMasks(masked)
	b.savedMasks = len(masked)
	b.merelyText = b.log.Fact(merelyTextFact) != ""
	b.masks.HasUnnumbered = !b.merelyText && slices.ContainsFunc(b.log.Snapshot().Blocks, holdsUnnumbered)
}

func holdsUnnumbered(b *transcript.Block) bool { return strings.Contains(b.Text, redact.Unnumbered) }

func listIn[T any](b *book, fact string) (list []T) {
	_ = json.Unmarshal([]byte(b.log.Fact(fact)), &list) // most sessions have none
	return list
}

func setOf[T comparable](list []T) map[T]bool {
	set := make(map[T]bool, len(list))
	for _, item := range list {
		set[item] = true
	}
	return set
}

// facts returns those that the log should have.
func (b *book) facts(met []string) map[string]string {
	for _, value := range met {
		// A private input gives its literals again, unless the user shows it.
		if !b.private.everPrivate[value] || b.private.isExported(value) {
			b.met[value] = true
		}
	}
	facts := map[string]string{
		metFact:      encode(slices.Sorted(maps.Keys(b.met))),
		byModelFact:  encode(slices.Sorted(maps.Keys(b.byModel))),
		releasedFact: encode(slices.Sorted(maps.Keys(b.released))),
		sealedFact:   encode(b.sealed),
	}
	if b.merelyText {
		facts[merelyTextFact] = "true"
	}
	first := b.savedMasks / masksPerPage
	unsaved := b.masks.After(first * masksPerPage)
	b.savedMasks = first*masksPerPage + len(unsaved)
	for i, page := range slices.Collect(slices.Chunk(unsaved, masksPerPage)) {
		var fingerprints []redact.Fingerprint
		for _, masked := range page {
			fingerprints = append(fingerprints, masked.Fingerprint)
		}
		facts[masksFact+strconv.Itoa(first+i)] = encode(fingerprints)
	}
	return facts
}

// encode is empty for an empty list, as a fact that was never set is.
func encode[T any](list []T) string {
	if len(list) == 0 {
		return ""
	}
	text, _ := json.Marshal(list) // strings and numbers cannot fail
	return string(text)
}
