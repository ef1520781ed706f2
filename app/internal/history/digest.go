package history

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"workbench/app/slash"
	"workbench/transcript/store"
)

const (
	digestTokens = 12_000
	digestPrompt = `Describe the session that follows. Answer with one JSON object and nothing else:
{"summary": "one or two sentences", "tags": ["up to five short topics"], "type": "work, or meta if it is about the workbench program itself"}`
)

func (h *History) digest(ctx context.Context, _ string) (string, error) {
	text := h.opts.VisibleText(digestTokens)
	if strings.TrimSpace(text) == "" {
		return "", errors.New("there is nothing here that the model may see")
	}
	reply, err := h.opts.AskOnce(ctx, digestPrompt, text)
	if err != nil {
		return "", err
	}
	// Models wrap JSON in a fence or a sentence, and small ones give only the sentence.
	var digest store.Digest
	if json.NewDecoder(strings.NewReader(reply[max(strings.IndexByte(reply, '{'), 0):])).Decode(&digest) != nil || digest.Summary == "" {
		digest = store.Digest{Summary: reply}
	}
	digest.Summary = fmt.Sprintf("%.600s", strings.Join(strings.Fields(digest.Summary), " "))
	digest.Tags = digest.Tags[:min(len(digest.Tags), 5)]
	digest.Type = strings.ToLower(digest.Type)
	if digest.Type != metaSession {
		digest.Type = workSession
	}
	digest.Record(h.opts.Host.Log())
	return digest.Summary + "\n" + slash.Table([][]string{{"tags", strings.Join(digest.Tags, ", ")}, {"type", digest.Type}}), nil
}
