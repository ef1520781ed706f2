// Package ledger keeps what a session has learnt of its secrets: from its surroundings, from its
// transcript, from its private inputs and from the user.
package ledger

import (
	"maps"
	"slices"
	"sync"

	"workbench/transcript"
	"workbench/transcript/redact"
)

// Surroundings is what is known from outside the transcript.
type Surroundings struct {
	Secrets []redact.Secret
	// Released are the values that the user lets pass in every session of the project.
	Released []redact.Fingerprint
}

// Ledger gathers the values to withhold. It forgets none, also when the session moves to another
// transcript, since the shell and the kernel live on. Any goroutine may use it.
type Ledger struct {
	surroundings func() Surroundings

	mu   sync.Mutex // never held while writing to a log, whose observers may call in
	book *book

	saving sync.Mutex
}

// New returns a Ledger that looks at its surroundings each time that it is asked.
func New(surroundings func() Surroundings) *Ledger {
	return &Ledger{surroundings: surroundings, book: &book{known: map[string]string{}, masks: &redact.Masks{}}}
}

// View is what is withheld at one moment. It never changes.
type View struct {
	// Redactor is for all but what is itself private or hidden.
	*redact.Redactor
	Masks *redact.Masks
	// forWithheld leaves a private input its own text.
	forWithheld  *redact.Redactor
	privateLines map[string]bool
}

// For returns the redactor for a block.
func (v *View) For(b *transcript.Block) *redact.Redactor {
	if b.Withheld {
		return v.forWithheld
	}
	return v.Redactor
}

// Passing returns a View like this one that leaves more values alone.
func (v *View) Passing(passes func(value string) bool) *View {
	wider := *v
	wider.Redactor = v.Redactor.Passing(passes)
	wider.forWithheld = v.forWithheld.Passing(passes)
	return &wider
}

// open makes log the session's transcript, and calls use with the lock held.
func (l *Ledger) open(log *transcript.Log, use func(*book)) {
	around := l.surroundings()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.follow(log)
	l.book.update(around)
	use(l.book)
}

// View studies what is new in the session's transcript. It returns the same view until something is learnt.
func (l *Ledger) View(log *transcript.Log) *View { return l.Learn(log, nil) }

// Learn is View after taking in the secrets of a file, which the log may only ever see masked.
func (l *Ledger) Learn(log *transcript.Log, secrets []redact.Secret) (view *View) {
	l.open(log, func(b *book) {
		b.gather(secrets)
		view = b.viewForModel()
	})
	return view
}

// ExportView is for what is written to a file, from any session's log. Another's leaves no trace here.
func (l *Ledger) ExportView(log *transcript.Log) *View {
	around := l.surroundings()
	l.mu.Lock()
	defer l.mu.Unlock()
	b := l.book
	if b.log != log {
		b = l.book.successor(log)
		b.masks = l.book.masks
	}
	b.update(around)
	return b.viewForExport()
}

// Apart returns a Ledger for another session's log. It withholds all that this one does, and what
// it learns or masks stays with it.
func (l *Ledger) Apart(log *transcript.Log) *Ledger {
	l.mu.Lock()
	defer l.mu.Unlock()
	return &Ledger{surroundings: l.surroundings, book: l.book.successor(log)}
}

// Follow makes log the session's transcript, without studying it yet.
func (l *Ledger) Follow(log *transcript.Log) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.follow(log)
}

func (l *Ledger) follow(log *transcript.Log) {
	if l.book.log != log {
		l.book = l.book.successor(log)
	}
}

// Exported notes the values that a command put in the environment. They are withheld while it is private or hidden.
func (l *Ledger) Exported(log *transcript.Log, input transcript.ID, values []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.follow(log)
	l.book.private.exported[input] = values
	l.book.private.stale = true
}

// Add withholds a value of at least redact.Shortest bytes, and returns its mask.
func (l *Ledger) Add(log *transcript.Log, value string) (mask string) {
	l.open(log, func(b *book) {
		seal := redact.SealOf(value)
		delete(b.byModel, value)
		delete(b.released, seal.Fingerprint)
		if !slices.Contains(b.sealed, seal) {
			b.sealed = append(b.sealed, seal)
		}
		b.known[value] = redact.WhyAdded
		b.views = views{}
		mask = b.masks.For(redact.Secret{Value: value, Why: redact.WhyAdded})
	})
	l.Save(log, nil)
	return mask
}

// Release lets a value pass for the rest of the session.
func (l *Ledger) Release(log *transcript.Log, value redact.Fingerprint) {
	l.open(log, func(b *book) {
		b.released[value] = true
		b.views = views{}
	})
	l.Save(log, nil)
}

// Entry is a value that has a mask.
type Entry struct {
	redact.Masked
	Number int
	// Passes is set for one that is no longer withheld.
	Passes bool
}

// List gives every known value a mask, and returns all that have one, by number.
func (l *Ledger) List(log *transcript.Log) (entries []Entry) {
	l.open(log, func(b *book) {
		for _, secret := range slices.Concat(b.secrets(b.known), b.secrets(b.private.values)) {
			b.masks.For(secret)
		}
		for i, masked := range b.masks.After(0) {
			_, isPrivate := b.private.values[masked.Value]
			wasUnhidden := masked.Why == whyPrivate && !isPrivate && b.known[masked.Value] == "" && b.private.everPrivate[masked.Value]
			passes := wasUnhidden || b.released[masked.Fingerprint] || slices.Contains(b.releasedInProject, masked.Fingerprint)
			entries = append(entries, Entry{Masked: masked, Number: i + 1, Passes: passes})
		}
	})
	return entries
}

// Save notes in the log what a resumed session needs. met are the known values that occur in it.
func (l *Ledger) Save(log *transcript.Log, met []string) {
	l.saving.Lock()
	defer l.saving.Unlock()
	l.mu.Lock()
	var facts map[string]string
	if l.book.log == log {
		facts = l.book.facts(met)
	}
	l.mu.Unlock()
	for _, key := range slices.Sorted(maps.Keys(facts)) {
		if log.Fact(key) != facts[key] {
			log.Set(key, facts[key])
		}
	}
}
