package gemini

import (
	"context"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"workbench/modes/prompt/llm"
)

// Embed implements llm.Embedder.
func (p provider) Embed(ctx context.Context, req llm.EmbedRequest) ([][]float32, error) {
	server, err := p.login.authorize(ctx, p.Server)
	if err != nil {
		return nil, err
	}
	name := strings.TrimPrefix(req.Model, "models/")
	task := "RETRIEVAL_DOCUMENT"
	if req.Query {
		task = "RETRIEVAL_QUERY"
	}
	var requests []map[string]any
	for _, text := range req.Texts {
		content := map[string]any{"parts": []map[string]string{{"text": text}}}
		requests = append(requests, map[string]any{"model": "models/" + name, "content": content, "taskType": task})
	}
	address := p.models() + "/" + url.PathEscape(name) + ":batchEmbedContents"
	return server.Embed(ctx, address, map[string]any{"requests": requests}, len(requests), func(answer gjson.Result) []gjson.Result {
		return answer.Get("embeddings.#.values").Array()
	})
}
