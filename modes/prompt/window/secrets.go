package window

import (
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"workbench/transcript"
	"workbench/transcript/redact"
)

// secretsFact lists the known values that occur in the transcript. The session file holds them
// anyway; the list keeps them withheld after a resume, when their variables are gone.
const secretsFact = "secrets"

// mostGathered is how many values may be known before outputs and files are no longer searched for more.
const mostGathered = 4000

// secrets gathers the values to withhold. It never forgets one.
type secrets struct {
	outside func() []string

	mu       sync.Mutex
	values   map[string]bool
	redactor *redact.Redactor
	log      *transcript.Log
	scanned  []*transcript.Block
	studied  map[transcript.ID]int // the epoch at which each block was searched, plus one
}

// current returns a redactor for every secret known now. It is the same one until another is learnt.
func (s *secrets) current(log *transcript.Log, more ...string) *redact.Redactor {
	found := slices.Clip(s.outside())
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.values) < mostGathered {
		found = append(found, more...)
	}
	if s.log != log {
		s.log = log
		s.scanned = nil
		s.studied = map[transcript.ID]int{}
		found = append(found, recorded(log)...)
	}
	blocks := log.Snapshot().Blocks
	for _, b := range changedSince(s.scanned, blocks) {
		if s.studied[b.ID] != b.Epoch+1 && (b.State != transcript.Running || b.Kind.IsInput()) {
			s.studied[b.ID] = b.Epoch + 1
			if b.Kind.IsInput() || len(s.values)+len(found) < mostGathered {
				found = append(found, assignedIn(b)...)
			}
		}
	}
	s.scanned = blocks
	before := len(s.values)
	for _, value := range found {
		s.values[value] = true
	}
	if len(s.values) > before || s.redactor == nil {
		s.redactor = redact.New(slices.Sorted(maps.Keys(s.values)))
	}
	return s.redactor
}

// assignedIn lists the secrets that a block names. Hidden blocks count: hiding the command that set
// a key must not expose the key elsewhere.
func assignedIn(b *transcript.Block) []string {
	switch {
	case b.Kind.IsInput():
		return redact.Assigned(b.Text)
	case byModel(b) || b.Kind == transcript.Summary || b.Kind == transcript.Notice:
		return nil
	}
	return redact.Generated(plain(b))
}

func recorded(log *transcript.Log) (values []string) {
	_ = json.Unmarshal([]byte(log.Fact(secretsFact)), &values) // most sessions have none
	return values
}

// record notes in the log that these values occur in it.
func record(log *transcript.Log, values []string) {
	before := recorded(log)
	if all := slices.Compact(slices.Sorted(slices.Values(append(values, before...)))); len(all) > len(before) {
		log.Set(secretsFact, encode(all))
	}
}

// changedSince is the end of blocks, from the first that differs from before.
func changedSince(before, blocks []*transcript.Block) []*transcript.Block {
	if len(before) > 0 && len(blocks) > 0 && &before[0] == &blocks[0] {
		return nil
	}
	same := 0
	for same < min(len(before), len(blocks)) && before[same] == blocks[same] {
		same++
	}
	return blocks[same:]
}

// Redactor finds the secrets known now, those learnt from the log included.
func (w *Window) Redactor(log *transcript.Log) *redact.Redactor { return w.secrets.current(log) }

// SecretSpans lists the parts of text that are secret, in order. It learns the secrets that
// text names, since the log may only ever see them masked.
func (w *Window) SecretSpans(log *transcript.Log, text string) []transcript.Span {
	var spans []transcript.Span
	for _, m := range w.secrets.current(log, redact.Generated(text)...).Find(text) {
		spans = append(spans, transcript.Span{Start: m.Start, End: m.End})
	}
	return spans
}

// MarkSecrets sets Meta.Redacted on every finished block, and records the secrets for a resume.
func (w *Window) MarkSecrets(log *transcript.Log) {
	v := w.open(log)
	defer v.close()
	if w.markedWith != v.redactor {
		w.marked = nil
	}
	var met []string
	for _, b := range changedSince(w.marked, v.snapshot.Blocks) {
		if b.State == transcript.Running && !b.Kind.IsInput() || b.Kind == transcript.Notice {
			continue
		}
		c := v.clean(b)
		met = append(met, c.known...)
		if c.secrets != b.Meta.Redacted {
			log.Describe(b.ID, func(m *transcript.Meta) { m.Redacted = c.secrets })
		}
	}
	w.marked, w.markedWith = v.snapshot.Blocks, v.redactor
	if len(met) > 0 {
		record(log, met)
	}
}
