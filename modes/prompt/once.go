package prompt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"workbench/modes/prompt/llm"
	"workbench/transcript"
)

// Once sends one redacted request with no tools and no history, and returns the reply.
func (m *Mode) Once(ctx context.Context, modelID, system, text string) (string, error) {
	model, err := m.model(ctx, modelID)
	if err != nil {
		return "", err
	}
	ctx, stop := untilCurated(ctx, m.opts.Host.Log())
	defer stop()
	return m.once(ctx, model, system, text, m.opts.Host.Settings().MaxTokens)
}

var (
	errCurated = errors.New("the transcript was changed meanwhile: try again")
	errCutOff  = errors.New("the model's reply was cut off at the output limit")
)

// untilCurated ends with errCurated when the user hides, edits or rewinds anything. Text that was taken
// from the log before then must not go out in a retry or a later part.
func untilCurated(ctx context.Context, log *transcript.Log) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	unobserve := log.Observe(func(op transcript.Op) {
		switch op.Verb {
		case transcript.OpHide, transcript.OpPrivate, transcript.OpEdit, transcript.OpRestore, transcript.OpRewind, transcript.OpSwitch:
			cancel(errCurated)
		}
	})
	return ctx, func() {
		unobserve()
		cancel(nil)
	}
}

func (m *Mode) once(ctx context.Context, model llm.Model, system, text string, maxTokens int) (string, error) {
	log := m.opts.Host.Log()
	redactor := m.opts.Window.Redactor(log)
	clean := func(text string) string { return strings.ToValidUTF8(redactor.Redact(text), "\uFFFD") }
	request := m.withSettings(llm.Request{
		Model: model.Facts, System: clean(system),
		Messages: []llm.Message{{Role: llm.User, Parts: []llm.Part{{Kind: llm.Text, Text: clean(text)}}}},
	})
	request.Think, request.MaxTokens = "l", min(maxTokens, cmp.Or(model.Facts.MaxOutput, maxTokens))
	for retries := m.newRetries(); ; {
		var reply strings.Builder
		response, err := model.Provider.Stream(ctx, request, func(e llm.Event) {
			switch {
			case e.Kind != llm.Text:
			case e.Retracts:
				reply.Reset()
			case e.Delta:
				reply.WriteString(e.Text)
			}
		})
		m.account(log, model, response.Usage, 0)
		if fault, failed := errors.AsType[*llm.Error](err); failed {
			if err = retries.wait(ctx, fault); err == nil {
				continue
			}
		}
		switch {
		case err != nil:
			return "", cmp.Or(context.Cause(ctx), err)
		case response.Stop == llm.Refused:
			return "", refusal(response)
		case response.Stop == llm.Truncated:
			return "", errCutOff
		}
		return reply.String(), nil
	}
}

const suggestSystem = `You complete what the user is typing in a terminal: %s. Reply with only the text that comes next, starting exactly where theirs ends, with a leading space or newline if one is needed. No explanation, no code fence. Keep it short.`

// Suggest returns a model's continuation of what is being typed, which what names, such as "a shell command".
func (m *Mode) Suggest(ctx context.Context, modelID, what, typed string) (string, error) {
	const contextTokens = 2000
	text := m.VisibleText(contextTokens) + "\n\nTyped so far:\n" + typed
	reply, err := m.Once(ctx, modelID, fmt.Sprintf(suggestSystem, what), text)
	return continuation(typed, reply), err
}

// continuation drops what models add in spite of being told: a fence, and the text already typed.
func continuation(typed, reply string) string {
	if fenced, ok := strings.CutPrefix(strings.TrimSpace(reply), "```"); ok {
		_, code, _ := strings.Cut(fenced, "\n")
		reply, _, _ = strings.Cut(code, "```")
	}
	lastLine := strings.TrimLeft(typed[strings.LastIndexByte(typed, '\n')+1:], " \t")
	for _, echo := range []string{typed, lastLine} {
		if rest, ok := strings.CutPrefix(reply, echo); ok && echo != "" {
			return strings.TrimRight(rest, " \n")
		}
	}
	return strings.TrimRight(reply, " \n")
}
