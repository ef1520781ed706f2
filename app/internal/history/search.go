package history

import (
	"context"
	"fmt"
	"strings"

	"workbench/modes"
	"workbench/transcript"
	"workbench/transcript/store"
)

// searchHits is how many exchanges /search lists.
const searchHits = 20

// Search sees only what may leave a session, so the model may call it too.
func (h *History) Search(_ context.Context, query string) (string, error) {
	entries, err := h.opts.Store.All()
	words := strings.Fields(query)
	hits := store.Search(entries, words, searchHits, h.opts.RedactGroups)
	if len(hits) == 0 {
		return "No exchange holds all of those words.", err
	}
	var report strings.Builder
	for _, hit := range hits {
		fmt.Fprintf(&report, "%s #%d  %s  %s%s\n", hit.Session.ID, hit.Input.Exchange, ago(hit.Input.Time), modes.Name(hit.Input.Kind).Mark(), transcript.Brief(hit.Input.Text))
		if line := around(hit.Line, words); !strings.HasPrefix(hit.Input.Headline(), line) {
			fmt.Fprintf(&report, "    %s\n", transcript.Brief(line))
		}
	}
	return report.String() + "/resume ID opens a session, and /extract ID N brings an exchange here.", err
}

// around is a line from a little before the first of the words in it.
func around(line string, words []string) string {
	const lead = 24 // bytes
	b := &transcript.Block{Text: line}
	for _, word := range words {
		if spans := b.Find(strings.ToLower(word)); len(spans) > 0 {
			if start := spans[0].Start - lead; start > lead {
				b.Text = "…" + strings.ToValidUTF8(line[start:], "")
			}
			break
		}
	}
	return b.Headline()
}
