package window

import "workbench/transcript"

// Redact withholds the secrets in copies of a log's blocks, in place, and returns how many it found.
// A block that holds none keeps its colours.
func (w *Window) Redact(log *transcript.Log, copies []transcript.Group) (secrets int) {
	redactor := w.secrets.ExportView(log)
	for _, group := range copies {
		for _, b := range group {
			c := &cleaned{block: b, redactor: redactor}
			var text string
			if b.Kind == transcript.ToolCall {
				text = c.arguments(b.Content())
			} else {
				text = c.printed(log)
			}
			if c.secrets > 0 {
				b.Text = text
				b.Meta.Pasted = []transcript.Span{{End: len(text)}}
			}
			b.Meta.Name, b.Meta.Title = redactor.Redact(b.Meta.Name), redactor.Redact(b.Meta.Title)
			b.Meta.Ran = redactor.Redact(b.Meta.Ran)
			for i, code := range b.Delegated {
				b.Delegated[i] = redactor.Redact(code)
			}
			secrets += c.secrets
		}
	}
	return secrets
}
