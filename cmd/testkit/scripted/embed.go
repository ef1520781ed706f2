package scripted

import (
	"hash/crc32"
	"io"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

const dimensions = 384

// Synonyms makes words mean the same to the embeddings. Otherwise texts are as close as the words they share.
func (s *Server) Synonyms(words ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.synonyms = append(s.synonyms, words)
}

// Embedded returns every text that the server was asked to embed, oldest first.
func (s *Server) Embedded() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.embedded)
}

// embed answers a request if it is one for embeddings.
func (s *Server) embed(w http.ResponseWriter, request Request) (answered bool) {
	var api, textsAt string
	switch {
	case strings.HasSuffix(request.Path, "/embeddings"):
		api, textsAt = Chat, "input"
	case strings.HasSuffix(request.Path, "/api/embed"):
		api, textsAt = Ollama, "input"
	case strings.HasSuffix(request.Path, ":batchEmbedContents"):
		api, textsAt = Gemini, "requests.#.content.parts.0.text"
	default:
		return false
	}
	texts := gjson.Get(request.Body, textsAt).Array()
	objection := s.objection(request)
	if len(texts) == 0 || len(texts) > 100 || slices.ContainsFunc(texts, func(text gjson.Result) bool { return text.Str == "" }) {
		objection = "a request has 1 to 100 texts, and none is empty"
		s.t.Errorf("%s:\n%.4000s", objection, request.Body)
	}
	w.Header().Set("Content-Type", "application/json")
	if objection != "" {
		w.WriteHeader(http.StatusBadRequest)
		_, _ = io.WriteString(w, encode(errorBody(api, http.StatusBadRequest, objection)))
		return true
	}
	var entries []any
	for i, text := range texts {
		vector := s.vectorOf(text.Str)
		entries = append(entries, map[string]any{Chat: object{"index": i, "embedding": vector}, Ollama: vector, Gemini: object{"values": vector}}[api])
	}
	key := "embeddings"
	if api == Chat {
		key = "data"
		slices.Reverse(entries) // only the index gives the order
	}
	_, _ = io.WriteString(w, encode(object{key: entries}))
	return true
}

func (s *Server) vectorOf(text string) []float32 {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.embedded = append(s.embedded, text)
	vector := make([]float32, dimensions)
	for _, word := range strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		for _, same := range s.synonyms {
			if slices.Contains(same, word) {
				word = same[0]
			}
		}
		vector[crc32.ChecksumIEEE([]byte(word))%dimensions]++
	}
	return vector
}
