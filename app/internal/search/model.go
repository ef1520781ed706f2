package search

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"workbench/app/internal/search/index"
	"workbench/modes/prompt/llm"
)

const (
	// queryWait leaves a local server time to load its model.
	queryWait = 30 * time.Second
	mostTries = 3
	// shortestCut is a length that every model reads, so that a refusal has another cause.
	shortestCut = 128
)

// model is the one that search.model names.
type model struct {
	llm.Embedder
	id, name string
}

func (s *Searcher) model() string { return strings.TrimSpace(s.opts.Config.Get().Search.Model) }

// connect takes no bare name: a change of the chat's provider must not send the sessions elsewhere.
func (s *Searcher) connect() (model, error) {
	id := s.model()
	typed, name, _ := strings.Cut(id, "/")
	if name == "" {
		return model{}, fmt.Errorf("search.model is %q, and must be PROVIDER/MODEL, such as ollama/all-minilm", id)
	}
	providers := s.opts.Models.Providers()
	provider, err := providers.Known(typed)
	if err != nil {
		return model{}, fmt.Errorf("search.model: %w", err)
	}
	embedder, err := s.opts.Models.Registry().Embedder(providers.Provider(provider))
	return model{embedder, id, name}, err
}

func (m model) embedQuery(ctx context.Context, text string) ([]float32, error) {
	ctx, cancel := context.WithTimeout(ctx, queryWait)
	defer cancel()
	vectors, err := m.Embed(ctx, llm.EmbedRequest{Model: m.name, Texts: []string{index.Start(text, index.PassageSize)}, Query: true})
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("%s did not answer within %v", m.id, queryWait)
	}
	if err != nil {
		return nil, err
	}
	return vectors[0], nil
}

// embedPatiently waits out a rate limit, and shortens what is too long for the model.
func (m model) embedPatiently(ctx context.Context, texts []string) ([][]float32, error) {
	for try := 1; ; try++ {
		vectors, err := m.Embed(ctx, llm.EmbedRequest{Model: m.name, Texts: texts})
		fault, failed := errors.AsType[*llm.Error](err)
		switch {
		case !failed || fault.Fault == llm.BadKey || fault.Fault == llm.Transient && try == mostTries:
			return vectors, err
		case fault.Fault == llm.Transient:
			select {
			case <-time.After(max(fault.RetryAfter, time.Duration(try)*time.Second)):
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		case len(texts) > 1:
			first, err := m.embedPatiently(ctx, texts[:len(texts)/2])
			if err != nil {
				return nil, err
			}
			second, err := m.embedPatiently(ctx, texts[len(texts)/2:])
			return slices.Concat(first, second), err
		case len(texts[0]) > shortestCut:
			return m.embedPatiently(ctx, []string{index.Start(texts[0], len(texts[0])/2)})
		default:
			return nil, err
		}
	}
}
