package window

import (
	"bytes"
	"encoding/json"
	"html"
	"maps"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"workbench/transcript"
	"workbench/transcript/redact"
)

// formRedactor withholds the secrets in what a block keeps beside its text.
type formRedactor struct {
	*redact.Redactor
	secrets int
	// disguised is set by a secret that HTML's escapes keep from being replaced.
	disguised bool
}

// redactForms is for a copy of a block. Where its text shows a secret, only that text and its picture
// go on: a table's HTML may hold more of the same column, with nothing beside it to give it away.
func redactForms(b *transcript.Block, redactor *redact.Redactor, textHasSecrets bool) (secrets int) {
	r := &formRedactor{Redactor: redactor}
	if forms := b.Meta.Forms; forms != nil {
		b.Meta.Forms = &transcript.Forms{Shown: forms.Shown}
		b.Meta.Forms.Data = r.each(forms.Data)
		b.Meta.Forms.Metadata = r.json("", forms.Metadata)
		if textHasSecrets || r.disguised || !bytes.Equal(forms.Data["text/plain"], b.Meta.Forms.Data["text/plain"]) {
			b.Meta.Forms = nil
		}
	}
	if origin := b.Meta.Origin; origin != nil {
		b.Meta.Origin = &transcript.Origin{Path: origin.Path}
		if !textHasSecrets && r.secrets == 0 {
			b.Meta.Origin.Exact = r.each(origin.Exact)
		}
		if r.disguised {
			b.Meta.Origin.Exact = nil
		}
		b.Meta.Origin.Around = r.json("", origin.Around)
	}
	return r.secrets
}

func (r *formRedactor) each(values map[string]json.RawMessage) map[string]json.RawMessage {
	redacted := maps.Clone(values)
	for _, key := range slices.Sorted(maps.Keys(values)) { // in order, since masks are numbered as they come
		redacted[key] = r.json(key, values[key])
	}
	return redacted
}

func (r *formRedactor) json(key string, data json.RawMessage) json.RawMessage {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if isBinary(key) || decoder.Decode(&value) != nil {
		return data
	}
	before := r.secrets
	value = r.value(key, value)
	if r.secrets == before {
		return data
	}
	return json.RawMessage(encode(value))
}

// isBinary reports whether the value under a key is base64, which a mask could only break.
func isBinary(key string) bool {
	return strings.HasPrefix(key, "image/") && key != "image/svg+xml" || key == "application/pdf" || key == "bdata"
}

func (r *formRedactor) value(key string, value any) any {
	if isBinary(key) {
		return value
	}
	switch value := value.(type) {
	case string:
		return r.text(key, value)
	case []any:
		if text, ok := joinedLines(value); ok {
			if redacted := r.text(key, text); redacted != text {
				return slices.Collect(strings.Lines(redacted))
			}
			return value
		}
		for i, item := range value {
			value[i] = r.value(key, item)
		}
	case map[string]any:
		redacted := make(map[string]any, len(value))
		for _, name := range slices.Sorted(maps.Keys(value)) {
			redacted[r.text("", name)] = r.value(name, value[name])
		}
		return redacted
	}
	return value
}

// joinedLines is the text that a notebook holds as a list of lines.
func joinedLines(items []any) (string, bool) {
	var text strings.Builder
	for i, item := range items {
		line, isText := item.(string)
		if !isText || i < len(items)-1 && !strings.HasSuffix(line, "\n") {
			return "", false
		}
		text.WriteString(line)
	}
	return text.String(), len(items) > 1
}

// text looks at a value beside its key, which may be all that gives it away.
func (r *formRedactor) text(key, text string) string {
	plain := text
	if strings.Contains(text, "\x1b") {
		plain = ansi.Strip(text)
	}
	matches := r.Find(plain)
	if len(matches) == 0 && key != "" && !strings.Contains(plain, "\n") {
		lead := `"` + key + `": "`
		for _, m := range r.Find(lead + plain + `"`) {
			m.Start = max(m.Start-len(lead), 0)
			m.End = min(m.End-len(lead), len(plain))
			if m.Start < m.End {
				matches = append(matches, m)
			}
		}
	}
	if len(matches) > 0 {
		r.secrets += len(matches)
		text = r.Replace(plain, matches)
	}
	if unescaped := html.UnescapeString(text); unescaped != text && len(r.Find(unescaped)) > len(r.Find(text)) {
		r.secrets++
		r.disguised = true
	}
	return text
}
