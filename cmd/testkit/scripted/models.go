package scripted

import (
	"cmp"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Model is an entry of the server's list of models.
type Model struct {
	Name   string
	Window int
	// Capabilities are in Ollama's words. Nil is all of them.
	Capabilities []string
}

// Offer replaces the list of models, which at first holds one named "scripted".
func (s *Server) Offer(models ...Model) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.models = models
}

// Lookups returns the requests so far that were not for a reply.
func (s *Server) Lookups() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.lookups)
}

func (s *Server) lookUp(w http.ResponseWriter, request Request) {
	s.mu.Lock()
	s.lookups = append(s.lookups, request)
	models := s.models
	s.mu.Unlock()

	w.Header().Set("Content-Type", "application/json")
	if strings.HasSuffix(request.Path, "/models") || strings.HasSuffix(request.Path, "/api/tags") {
		_, _ = io.WriteString(w, encode(listing(request, models)))
		return
	}
	at := slices.IndexFunc(models, func(m Model) bool { return m.Name == gjson.Get(request.Body, "model").Str })
	if at < 0 || !strings.HasSuffix(request.Path, "/api/show") {
		http.Error(w, `{"error":"not found"}`, http.StatusNotFound)
		return
	}
	model := models[at]
	if model.Capabilities == nil {
		model.Capabilities = []string{"completion", "tools", "vision", "thinking"}
	}
	_, _ = io.WriteString(w, encode(object{
		"capabilities": model.Capabilities,
		"model_info":   object{"general.architecture": "llama", "llama.context_length": cmp.Or(model.Window, 32768)},
	}))
}

func listing(request Request, models []Model) object {
	key, entries := "data", []object{}
	for _, m := range models {
		entry := object{"id": m.Name, "context_length": m.Window}
		switch {
		case strings.HasSuffix(request.Path, "/api/tags"):
			key, entry = "models", object{"name": m.Name}
		case strings.Contains(request.Path, "/v1beta"):
			key, entry = "models", object{"name": "models/" + m.Name, "inputTokenLimit": m.Window, "supportedGenerationMethods": []string{"generateContent"}}
		case request.Header.Get("Anthropic-Version") != "":
			entry = object{"id": m.Name, "max_input_tokens": m.Window}
		}
		entries = append(entries, entry)
	}
	return object{key: entries}
}
