package window

import (
	"workbench/transcript"
	"workbench/transcript/redact"
	"workbench/transcript/redact/ledger"
)

// Redactor finds the secrets known now, those learnt from the log included.
func (w *Window) Redactor(log *transcript.Log) *redact.Redactor { return w.secrets.View(log).Redactor }

// MarkSecrets sets Meta.Redacted on every finished block, and records the secrets for a resume.
func (w *Window) MarkSecrets(log *transcript.Log) {
	v := w.open(log)
	defer v.close()
	if w.markedWith != v.redactor {
		w.marked = nil
	}
	var met []string
	for _, b := range ledger.ChangedSince(w.marked, v.snapshot.Blocks) {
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
	w.secrets.Save(log, met)
}
