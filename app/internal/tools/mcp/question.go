package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	protocol "github.com/mark3labs/mcp-go/mcp"

	"workbench/modes"
)

// field is one blank in a server's form.
type field struct {
	Type, Title, Description string
	Default                  any
	Enum                     []any
	OneOf                    []struct{ Const any }
}

// Elicit puts a server's form to the user, one field at a time.
func (l *link) Elicit(ctx context.Context, request protocol.ElicitationRequest) (*protocol.ElicitationResult, error) {
	respond := func(action protocol.ElicitationResponseAction, content any) (*protocol.ElicitationResult, error) {
		return &protocol.ElicitationResult{ElicitationResponse: protocol.ElicitationResponse{Action: action, Content: content}}, nil
	}
	var form struct {
		Properties map[string]field
		Required   []string
	}
	data, _ := json.Marshal(request.Params.RequestedSchema) // it came as JSON
	if err := json.Unmarshal(data, &form); err != nil {
		return nil, err
	}
	question := modes.Question{Title: "Answer the MCP server " + l.server.Name + "?", Detail: request.Params.Message, Mode: modes.Prompt}
	if request.Params.URL != "" || !modes.Confirm(ctx, l.opts.Asker, question) {
		return respond(protocol.ElicitationResponseActionDecline, nil)
	}
	content := object{}
	for _, name := range slices.Sorted(maps.Keys(form.Properties)) {
		value, err := form.Properties[name].ask(ctx, l.opts.Asker, l.server.Name, name, slices.Contains(form.Required, name))
		if err != nil {
			return respond(protocol.ElicitationResponseActionCancel, nil)
		}
		if value != nil {
			content[name] = value
		}
	}
	return respond(protocol.ElicitationResponseActionAccept, content)
}

func (f field) ask(ctx context.Context, asker modes.Asker, server, name string, required bool) (any, error) {
	q := modes.Question{Title: server + ": " + cmp.Or(f.Title, name), Detail: f.Description, Mode: modes.Prompt}
	if options := f.options(); len(options) > 0 {
		for _, option := range options {
			q.Items = append(q.Items, modes.Item{Label: fmt.Sprint(option)})
		}
		answer, err := asker.Ask(ctx, q)
		return options[answer.Index], err
	}
	if text, isText := f.Default.(string); isText {
		q.Initial = text
	} else if f.Default != nil {
		encoded, _ := json.Marshal(f.Default) // it came as JSON
		q.Initial = string(encoded)
	}
	for {
		answer, err := asker.Ask(ctx, q)
		var value any
		switch text := strings.TrimSpace(answer.Text); {
		case err != nil || text == "" && !required:
			return f.Default, err
		case text != "" && f.Type == "string":
			return text, nil
		case json.Unmarshal([]byte(text), &value) == nil:
			return value, nil
		}
		q.Detail = fmt.Sprintf("This takes a value of the type %s. %s", f.Type, f.Description)
		q.Initial = answer.Text
	}
}

// options are the values to pick from, the default first.
func (f field) options() []any {
	options := slices.Clone(f.Enum)
	for _, option := range f.OneOf {
		options = append(options, option.Const)
	}
	if f.Type == "boolean" {
		options = []any{false, true}
	}
	if at := slices.IndexFunc(options, func(option any) bool { return fmt.Sprint(option) == fmt.Sprint(f.Default) }); at > 0 {
		options[0], options[at] = options[at], options[0]
	}
	return options
}
