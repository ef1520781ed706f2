package openai

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"workbench/modes/prompt/llm"
)

// Embed implements llm.Embedder.
func (s server) Embed(ctx context.Context, req llm.EmbedRequest) ([][]float32, error) {
	body := map[string]any{"model": req.Model, "input": req.Texts, "encoding_format": "float"}
	vectors, err := s.Server.Embed(ctx, s.root()+"/embeddings", body, len(req.Texts), func(answer gjson.Result) []gjson.Result {
		entries := answer.Get("data").Array()
		slices.SortStableFunc(entries, func(a, b gjson.Result) int { return cmp.Compare(a.Get("index").Int(), b.Get("index").Int()) })
		for i, entry := range entries {
			entries[i] = entry.Get("embedding")
		}
		return entries
	})
	// llama-server reports a long text as its own failure.
	if fault, failed := errors.AsType[*llm.Error](err); failed && strings.Contains(fault.Message, "too large to process") {
		fault.Fault = llm.Overflow
	}
	return vectors, err
}
