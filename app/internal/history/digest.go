package history

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"workbench/app/slash"
	"workbench/modes/prompt/llm"
	"workbench/modes/prompt/window"
	"workbench/transcript/store"
)

const (
	digestTokens = 12_000
	// mostAutoDigests bounds what one start spends.
	mostAutoDigests = 10
	digestPrompt    = `Describe the session that follows. Answer with one JSON object and nothing else:
{"summary": "one or two sentences", "tags": ["up to five short topics"], "type": "work, or meta if it is about the workbench program itself"}`
)

var errNothingVisible = errors.New("there is nothing here that the model may see")

func (h *History) digest(ctx context.Context, prefix string) (string, error) {
	var digest store.Digest
	var err error
	if strings.HasPrefix(h.opts.Host.ID(), strings.ToLower(prefix)) {
		digest, err = h.digestCurrent(ctx)
	} else {
		digest, err = h.digestByID(ctx, prefix)
	}
	if err != nil {
		return "", err
	}
	return digest.Summary + "\n" + slash.Table([][]string{{"tags", strings.Join(digest.Tags, ", ")}, {"type", digest.Type}}), nil
}

func (h *History) digestCurrent(ctx context.Context) (store.Digest, error) {
	log := h.opts.Host.Log()
	digest, err := h.askForDigest(ctx, h.opts.VisibleText(digestTokens))
	if err == nil {
		digest.Record(log)
	}
	return digest, err
}

func (h *History) digestByID(ctx context.Context, prefix string) (store.Digest, error) {
	entry, err := h.opts.Store.Find(h.opts.Dir, prefix)
	if err != nil {
		return store.Digest{}, err
	}
	return h.digestPast(ctx, entry)
}

func (h *History) digestPast(ctx context.Context, entry store.Entry) (store.Digest, error) {
	if store.IsOpen(entry) {
		return store.Digest{}, fmt.Errorf("session %s %w: type /digest there", entry.ID, store.ErrInUse)
	}
	past, err := store.Read(entry.Path)
	if err != nil {
		return store.Digest{}, err
	}
	text := h.opts.WindowOn(past.Log).Text(past.Log, window.Spec{
		Model: llm.Model{Facts: llm.Facts{Window: 4 * digestTokens}}, Budget: digestTokens,
		Dir: past.Header.Dir, MaxLines: h.opts.Config.Get().Agent.MaxOutputLines,
	})
	digest, err := h.askForDigest(ctx, text)
	if err != nil {
		return digest, err
	}
	return digest, digest.AddTo(entry, past)
}

// DigestEnded is digest.auto. It keeps to this directory, since another's project may have chosen another model.
func (h *History) DigestEnded(ctx context.Context) {
	settings := h.opts.Config.Get()
	if !settings.Digest.Auto || settings.Model == "" && settings.SuggestModel == "" {
		return
	}
	entries, _ := h.others() // /sessions reports the fault
	done := 0
	for i, card := range store.Cards(entries) {
		if card.Digest.Summary != "" || card.Exchanges == 0 {
			continue
		}
		_, err := h.digestPast(ctx, entries[i])
		switch {
		case ctx.Err() != nil:
			return
		case errors.Is(err, errNothingVisible), errors.Is(err, store.ErrInUse):
			continue
		case err != nil:
			h.opts.Host.Warn(fmt.Errorf("digest.auto stopped: %w", err))
			return
		}
		done++
		if done == mostAutoDigests {
			return
		}
	}
}

func (h *History) askForDigest(ctx context.Context, text string) (store.Digest, error) {
	if strings.TrimSpace(text) == "" {
		return store.Digest{}, errNothingVisible
	}
	reply, err := h.opts.AskOnce(ctx, digestPrompt, text)
	if err != nil {
		return store.Digest{}, err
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
	return digest, nil
}
