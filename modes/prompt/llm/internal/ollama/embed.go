package ollama

import (
	"context"

	"github.com/tidwall/gjson"

	"workbench/modes/prompt/llm"
)

// Embed implements llm.Embedder. Ollama cuts a text that is too long for the model.
func (p provider) Embed(ctx context.Context, req llm.EmbedRequest) ([][]float32, error) {
	body := map[string]any{"model": req.Model, "input": req.Texts}
	return p.Server.Embed(ctx, p.at("embed"), body, len(req.Texts), func(answer gjson.Result) []gjson.Result {
		return answer.Get("embeddings").Array()
	})
}
