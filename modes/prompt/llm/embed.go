package llm

import "context"

// Embedder is a Provider that turns texts into vectors, which lie close where the texts mean much the same.
type Embedder interface {
	// Embed sends one request, with no retry. It returns a vector for each text, all of one length.
	Embed(ctx context.Context, req EmbedRequest) ([][]float32, error)
}

// EmbedRequest asks a model for the vectors of at most 100 texts.
type EmbedRequest struct {
	Model string
	Texts []string
	// Query says that the texts are questions, and not what is searched.
	Query bool
}
