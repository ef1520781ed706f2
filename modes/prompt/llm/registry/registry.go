package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"workbench/modes/prompt/llm"
	"workbench/modes/prompt/llm/catalog"
	"workbench/transcript"
)

// How long a server gets to list its models: before a request, and when the user has asked for the list.
const (
	briefWait = 5 * time.Second
	listWait  = 30 * time.Second
)

// Registry connects to providers, and remembers what it learns of their models. Any goroutine may use it.
type Registry struct {
	Connect llm.Connector
	// Lacks is told when a model turns out not to take a feature.
	Lacks func(id string, feature llm.Feature)

	keys keyCommands

	mu      sync.Mutex
	servers map[string]*server // by their providers' identity
}

// server is one endpoint, and what it has told. Registry.mu guards all but its Provider.
type server struct {
	llm.Provider
	asked   bool // for its list
	first   string
	told    map[string]llm.Facts
	lacking map[string][]llm.Feature
}

func (r *Registry) server(p Provider) (*server, error) {
	if err := p.Ready(); err != nil {
		return nil, err
	}
	if r.Connect == nil {
		return nil, errors.New("this session was opened without a way to reach models")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.servers[p.identity()] == nil {
		endpoint := p.Endpoint
		if p.KeySource == keyCommandSource {
			endpoint.FetchKey = func(ctx context.Context, rejected string) (string, error) {
				return r.keys.key(ctx, p.Section.KeyCommand, rejected)
			}
		}
		provider, err := r.Connect(endpoint)
		if err != nil {
			return nil, err
		}
		if r.servers == nil {
			r.servers = map[string]*server{}
		}
		r.servers[p.identity()] = &server{Provider: provider, told: map[string]llm.Facts{}, lacking: map[string][]llm.Feature{}}
	}
	return r.servers[p.identity()], nil
}

// Check returns what stands in the way of a request to a provider. It sends nothing.
func (r *Registry) Check(p Provider) error {
	_, err := r.server(p)
	return err
}

// Model connects to a model, or with no name to the first that the server lists. It asks the server
// about the model only if neither the settings nor the catalog give its window, and only once.
func (r *Registry) Model(ctx context.Context, p Provider, name string) (llm.Model, error) {
	to, err := r.server(p)
	if err == nil && name == "" {
		name, err = r.firstModel(ctx, p, to)
	}
	if err != nil {
		return llm.Model{}, err
	}
	r.enquire(ctx, p, to, name)
	id := p.Name + "/" + name
	learn := func(feature llm.Feature) {
		r.mu.Lock()
		known := slices.Contains(to.lacking[name], feature)
		if !known {
			to.lacking[name] = append(to.lacking[name], feature)
		}
		r.mu.Unlock()
		if !known && feature != llm.Replays && r.Lacks != nil {
			r.Lacks(id, feature)
		}
	}
	return llm.Model{Provider: llm.Lenient{Provider: to.Provider, Learn: learn}, ID: id, Facts: r.Facts(p, name)}, ctx.Err()
}

func (r *Registry) firstModel(ctx context.Context, p Provider, to *server) (string, error) {
	r.mu.Lock()
	first := to.first
	r.mu.Unlock()
	if first != "" {
		return first, nil
	}
	models, err := r.List(ctx, p)
	if len(models) == 0 {
		return "", cmp.Or(err, fmt.Errorf("%s lists no models: add one to it, or name one as %[1]s/MODEL", p.Name))
	}
	return models[0].Name, nil
}

// enquire reports no failure: if the server is down, the request that follows will say so.
func (r *Registry) enquire(ctx context.Context, p Provider, to *server, name string) {
	r.mu.Lock()
	_, told := to.told[name]
	asked := to.asked
	r.mu.Unlock()
	if told {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, briefWait)
	defer cancel()
	if describer, describes := to.Provider.(llm.Describer); describes {
		if facts, err := describer.Describe(ctx, name); err == nil {
			r.mu.Lock()
			to.told[name] = facts
			r.mu.Unlock()
		}
		return
	}
	// OpenAI's lists hold only names, and a subscription's program is slow to start.
	bare := p.Name == "openai" && p.Section.BaseURL == "" || p.Name == "azure" || p.Program != ""
	if !asked && !bare && p.Section.ContextWindow == 0 && p.fromCatalog(name).Window == 0 {
		_, _ = r.List(ctx, p)
	}
}

// List asks a provider for its models.
func (r *Registry) List(ctx context.Context, p Provider) ([]llm.Facts, error) {
	to, err := r.server(p)
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, listWait)
	defer cancel()
	models, err := to.Models(limited)
	var failure *llm.Error
	mayPass := errors.Is(err, context.Canceled) || errors.As(err, &failure) && failure.Fault == llm.Transient
	r.mu.Lock()
	to.asked = to.asked || !mayPass
	for _, facts := range slices.Backward(models) {
		to.told[facts.Name], to.first = facts, facts.Name
	}
	r.mu.Unlock()
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("%s did not list its models in time", p.Name)
	}
	for i, facts := range models {
		models[i] = r.facts(p, facts.Name)
	}
	return models, err
}

// Facts is what is known of a model without asking. Its Window is never zero.
func (r *Registry) Facts(p Provider, name string) llm.Facts {
	facts := r.facts(p, name)
	facts.Window = cmp.Or(facts.Window, catalog.UsualWindow)
	return facts
}

func (r *Registry) facts(p Provider, name string) llm.Facts {
	var told llm.Facts
	var lacking []llm.Feature
	r.mu.Lock()
	if to := r.servers[p.identity()]; to != nil {
		name = cmp.Or(name, to.first)
		told, lacking = to.told[name], to.lacking[name]
		if len(to.told) == 1 && told.Name == "" { // a server of one model answers to any name
			told = to.told[to.first]
		}
	}
	r.mu.Unlock()
	facts := catalog.Merge(llm.Facts{Name: name, Window: p.Section.ContextWindow}, told)
	if known := p.fromCatalog(name); known.Window > 0 {
		facts = catalog.Merge(facts, known)
	} else if !p.Builtin.Local {
		facts = catalog.Merge(facts, catalog.Guess(p.API, name))
	}
	for _, feature := range lacking {
		facts = facts.Without(feature)
	}
	return facts
}

// fromCatalog leaves the catalog unread for a server that the settings describe in full.
func (p Provider) fromCatalog(name string) llm.Facts {
	if p.Section.BaseURL != "" && p.Section.ContextWindow > 0 && p.Name != "azure" {
		return llm.Facts{}
	}
	return catalog.Find(p.Name, name)
}

// Describe is a model's name, window and price on one line.
func (r *Registry) Describe(p Provider, name string) string {
	window, price := Summary(r.facts(p, name))
	if window == "" {
		window, _ = Summary(llm.Facts{Window: catalog.UsualWindow})
		window += " assumed"
	}
	if price == "" && p.Section.BaseURL == "" && len(p.Builtin.KeyVariables) > 0 {
		price = "no price known"
	}
	return fmt.Sprintf("%s/%s (%s)", p.Name, name, strings.TrimSuffix(window+"; "+price, "; "))
}

// Summary is a model's window and price in a few words.
func Summary(facts llm.Facts) (window, price string) {
	if facts.Window > 0 {
		window = transcript.Abbreviate(facts.Window) + " tokens"
	}
	if facts.Price.Input > 0 || facts.Price.Output > 0 {
		price = fmt.Sprintf("$%.4g in, $%.4g out per million", facts.Price.Input, facts.Price.Output)
	}
	return window, price
}

// Names lists the models of a provider that are known without asking it.
func (r *Registry) Names(p Provider) (names []string) {
	for _, facts := range catalog.Models(p.Name) {
		names = append(names, facts.Name)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if to := r.servers[p.identity()]; to != nil {
		names = slices.AppendSeq(names, maps.Keys(to.told))
	}
	slices.Sort(names)
	return slices.Compact(names)
}
