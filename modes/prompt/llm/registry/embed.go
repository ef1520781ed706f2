package registry

import (
	"fmt"

	"workbench/modes/prompt/llm"
)

// Embedder connects to a provider for embeddings. It sends nothing.
func (r *Registry) Embedder(p Provider) (llm.Embedder, error) {
	to, err := r.server(p)
	if err != nil {
		return nil, err
	}
	embedder, embeds := to.Provider.(llm.Embedder)
	if !embeds {
		return nil, fmt.Errorf("%s makes no embeddings: choose a model of another provider, such as ollama/all-minilm", p.Name)
	}
	return embedder, nil
}
