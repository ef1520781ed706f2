package apis_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/scripted"
	"workbench/modes/prompt/llm"
	"workbench/modes/prompt/llm/apis"
)

func embedderAt(t *testing.T, api, address string) llm.Embedder {
	provider, err := apis.Connect(llm.Endpoint{Name: "test", API: api, BaseURL: address, Fields: map[string]any{"service_tier": "flex"}})
	require.NoError(t, err)
	require.Implements(t, (*llm.Embedder)(nil), provider)
	return provider.(llm.Embedder)
}

func TestEmbeddingsComeInTheOrderOfTheirTexts(t *testing.T) {
	for _, api := range []string{scripted.Chat, scripted.Responses, scripted.Gemini, scripted.Ollama} {
		server := scripted.Start(t)
		server.Synonyms("car", "automobile")
		server.RefuseField("service_tier", "it is for chats")
		vectors, err := embedderAt(t, api, server.URL).Embed(t.Context(), llm.EmbedRequest{Model: "small", Texts: []string{"car", "automobile", "walrus"}})
		require.NoError(t, err, api)
		assert.Equal(t, vectors[0], vectors[1], api)
		assert.NotEqual(t, vectors[1], vectors[2], api)
	}
}

func TestMalformedEmbeddingsAreAnError(t *testing.T) {
	for answer, want := range map[string]string{
		`{"embeddings":[[1]]}`:         "1 embeddings for 2 texts",
		`{"embeddings":[[1],[1,2]]}`:   "differ in length",
		`{"embeddings":[[1],["a"]]}`:   "not a list of numbers",
		`{"embeddings":[[1],[1e300]]}`: "not a list of numbers",
		`{"error":"no such model"}`:    "no such model",
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, answer) }))
		_, err := embedderAt(t, scripted.Ollama, server.URL).Embed(t.Context(), llm.EmbedRequest{Model: "small", Texts: []string{"a", "b"}})
		assert.ErrorContains(t, err, want)
		server.Close()
	}
}
