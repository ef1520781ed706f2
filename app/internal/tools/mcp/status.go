package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	protocol "github.com/mark3labs/mcp-go/mcp"
)

// State is how far a server's connection has come.
type State string

// The states.
const (
	Connecting State = "connecting"
	Ready      State = "ready"
	NeedsLogin State = "needs login"
	Failed     State = "failed"
)

// maxItems is the most that is read of each of a server's lists.
const maxItems = 2000

// Status is a server at one moment. Its lists never change.
type Status struct {
	Name  string
	State State
	Err   error
	// Transport and About are known once it is Ready.
	Transport, About string
	// Instructions are what the server has to say to a model.
	Instructions string

	Tools, Resources, Templates, Prompts []Item
	// Warnings say what was left out.
	Warnings []string
}

// Item is a tool, resource, template or prompt.
type Item struct {
	// Name is a resource's URI, and a template's pattern.
	Name, Description string
	// Arguments are a prompt's.
	Arguments []Argument
	schema    []byte
}

// Argument is a blank in a prompt.
type Argument struct {
	Name     string
	Required bool
}

// Summary is what a server offers, or what is wrong with it.
func (s Status) Summary() string {
	if s.Err != nil {
		return s.Err.Error()
	}
	var counts []string
	for i, items := range [][]Item{s.Tools, s.Resources, s.Templates, s.Prompts} {
		noun := []string{"tool", "resource", "template", "prompt"}[i]
		if len(items) == 1 {
			counts = append(counts, "1 "+noun)
		} else if len(items) > 1 {
			counts = append(counts, fmt.Sprintf("%d %ss", len(items), noun))
		}
	}
	return strings.Join(counts, ", ")
}

// list fills in what the server offers. Only a failure to list its tools is an error.
func (l *link) list(ctx context.Context, s Status) (Status, error) {
	ctx, cancel := context.WithTimeout(ctx, connectLimit)
	defer cancel()
	s.Warnings = nil
	offers := l.client.GetServerCapabilities()
	var err error
	if offers.Tools != nil {
		s.Tools, err = collect(&s, "tools", l.client.IterTools(ctx, protocol.ListToolsRequest{}), func(t protocol.Tool) (Item, error) {
			schema, err := adaptSchema(t.InputSchema)
			return Item{Name: t.Name, Description: t.Description, schema: schema}, err
		})
	}
	if offers.Resources != nil {
		s.Resources, _ = collect(&s, "resources", l.client.IterResources(ctx, protocol.ListResourcesRequest{}), func(r protocol.Resource) (Item, error) {
			return Item{Name: r.URI, Description: cmp.Or(r.Description, r.Name)}, nil
		})
		s.Templates, _ = collect(&s, "templates", l.client.IterResourceTemplates(ctx, protocol.ListResourceTemplatesRequest{}), templateItem)
	}
	if offers.Prompts != nil {
		s.Prompts, _ = collect(&s, "prompts", l.client.IterPrompts(ctx, protocol.ListPromptsRequest{}), promptItem)
	}
	return s, err
}

func templateItem(t protocol.ResourceTemplate) (Item, error) {
	if t.URITemplate == nil || t.URITemplate.Template == nil {
		return Item{Name: t.Name}, errors.New("it has no uriTemplate")
	}
	return Item{Name: t.URITemplate.Raw(), Description: cmp.Or(t.Description, t.Name)}, nil
}

func promptItem(p protocol.Prompt) (Item, error) {
	item := Item{Name: p.Name, Description: p.Description}
	for _, argument := range p.Arguments {
		item.Arguments = append(item.Arguments, Argument{argument.Name, argument.Required})
	}
	return item, nil
}

// collect reads a list to its end, and warns of what it leaves out.
func collect[T any](s *Status, kind string, all iter.Seq2[T, error], convert func(T) (Item, error)) ([]Item, error) {
	var items []Item
	seen := 0
	for offered, err := range all {
		if errors.Is(err, protocol.ErrMethodNotFound) {
			break
		} else if err != nil {
			s.Warnings = append(s.Warnings, fmt.Sprintf("its %s cannot be listed: %v", kind, err))
			return items, err
		}
		seen++
		if seen > maxItems {
			s.Warnings = append(s.Warnings, fmt.Sprintf("only the first %d of its %s are listed", maxItems, kind))
			break
		}
		if item, err := convert(offered); err != nil {
			s.Warnings = append(s.Warnings, fmt.Sprintf("%s is left out of its %s: %v", item.Name, kind, err))
		} else {
			items = append(items, item)
		}
	}
	return items, nil
}
