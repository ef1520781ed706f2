package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	protocol "github.com/mark3labs/mcp-go/mcp"

	"workbench/transcript"
)

// request runs send on a server's connection, within its timeout, which each call of alive starts again.
func (p *Pool) request(ctx context.Context, name string, send func(ctx context.Context, l *link, alive func()) error) error {
	for retried := false; ; retried = true {
		l, err := p.settled(ctx, name)
		if err != nil {
			return err
		}
		if err = l.status.Load().Err; err == nil {
			err = l.attempt(ctx, send)
		}
		// A server that has forgotten the session has not acted on the request.
		if retried || !errors.Is(err, transport.ErrSessionTerminated) {
			return Status{Name: name, Err: l.plain(err)}.Fault()
		}
		p.restart(l)
	}
}

func (l *link) attempt(ctx context.Context, send func(context.Context, *link, func()) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(l.ctx, func() { cancel(context.Cause(l.ctx)) })()
	limit := cmp.Or(l.server.Timeout, math.MaxInt64)
	overdue := time.AfterFunc(limit, func() { cancel(fmt.Errorf("it gave no answer or progress within its timeout of %v", limit)) })
	defer overdue.Stop()
	err := send(ctx, l, func() { overdue.Reset(limit) })
	switch {
	case err == nil:
	case l.ctx.Err() != nil && l.process != nil:
		return l.process.explain(context.Cause(l.ctx))
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case l.process == nil && errors.As(err, new(*transport.Error)) && !errors.As(err, new(loginNeeded)) && !errors.Is(err, transport.ErrSessionTerminated):
		l.end(err) // the next use connects anew
	}
	return err
}

// Call runs a tool with a JSON object of arguments, and returns its result as blocks. They may come with an error.
func (p *Pool) Call(ctx context.Context, server, tool string, arguments json.RawMessage, progress func(string)) ([]transcript.Block, error) {
	var result *protocol.CallToolResult
	err := p.request(ctx, server, func(ctx context.Context, l *link, alive func()) (err error) {
		token := rand.Text()
		l.progress.Store(token, func(text string) { alive(); progress(text) })
		defer l.progress.Delete(token)
		result, err = l.client.CallTool(ctx, protocol.CallToolRequest{Params: protocol.CallToolParams{
			Name: tool, Arguments: arguments, Meta: &protocol.Meta{ProgressToken: token},
		}})
		return err
	})
	if err != nil {
		return nil, err
	}
	var blocks []transcript.Block
	for _, content := range result.Content {
		blocks = append(blocks, contentBlock(content))
	}
	if result.StructuredContent != nil && !repeats(blocks, result.StructuredContent) {
		structured, _ := json.Marshal(result.StructuredContent) // it came as JSON
		blocks = append(blocks, textBlock(string(structured)))
	}
	if result.IsError {
		return Images(blocks), errors.New(cmp.Or(Text(blocks), "the tool failed, and did not say why"))
	}
	return blocks, nil
}

// Read returns a resource as blocks.
func (p *Pool) Read(ctx context.Context, server, uri string) (blocks []transcript.Block, err error) {
	err = p.request(ctx, server, func(ctx context.Context, l *link, _ func()) error {
		result, err := l.client.ReadResource(ctx, protocol.ReadResourceRequest{Params: protocol.ReadResourceParams{URI: uri}})
		if err != nil {
			return err
		}
		for _, contents := range result.Contents {
			blocks = append(blocks, resourceBlock(contents))
		}
		return nil
	})
	return blocks, err
}

// Prompt fills in a prompt from words: NAME=VALUE, or values in order, of which the last may be several words.
func (p *Pool) Prompt(ctx context.Context, server string, prompt Item, words []string) (blocks []transcript.Block, err error) {
	arguments, err := prompt.fill(words)
	if err != nil {
		return nil, err
	}
	err = p.request(ctx, server, func(ctx context.Context, l *link, _ func()) error {
		result, err := l.client.GetPrompt(ctx, protocol.GetPromptRequest{Params: protocol.GetPromptParams{Name: prompt.Name, Arguments: arguments}})
		if err != nil {
			return err
		}
		for _, message := range result.Messages {
			block := contentBlock(message.Content)
			if message.Role == protocol.RoleAssistant && block.Kind == transcript.Result {
				block.Text = "Assistant: " + block.Text
			}
			blocks = append(blocks, block)
		}
		return nil
	})
	return blocks, err
}

// Usage shows a prompt's arguments.
func (i Item) Usage() string {
	var words []string
	for _, argument := range i.Arguments {
		word := strings.ToUpper(argument.Name)
		if argument.Required {
			words = append(words, word)
		} else {
			words = append(words, "["+word+"]")
		}
	}
	return strings.Join(words, " ")
}

func (i Item) fill(words []string) (map[string]string, error) {
	values := map[string]string{}
	open := slices.Clone(i.Arguments)
	var unnamed []string
	for _, word := range words {
		name, value, named := strings.Cut(word, "=")
		if at := slices.IndexFunc(open, func(a Argument) bool { return named && strings.EqualFold(a.Name, name) }); at >= 0 {
			values[open[at].Name] = value
			open = slices.Delete(open, at, at+1)
		} else {
			unnamed = append(unnamed, word)
		}
	}
	for at, argument := range open {
		switch {
		case at >= len(unnamed) && argument.Required:
			return nil, fmt.Errorf("%s is missing: the prompt takes %s", strings.ToUpper(argument.Name), i.Usage())
		case at >= len(unnamed):
		case at == len(open)-1:
			values[argument.Name] = strings.Join(unnamed[at:], " ")
		default:
			values[argument.Name] = unnamed[at]
		}
	}
	if len(open) == 0 && len(unnamed) > 0 {
		return nil, fmt.Errorf("the prompt has no place for %q", strings.Join(unnamed, " "))
	}
	return values, nil
}
