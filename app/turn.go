package app

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"workbench/modes"
	"workbench/modes/prompt"
	"workbench/modes/prompt/tools"
)

type turnState struct {
	prompt *prompt.Mode
}

func (s *Session) wireTurn() error {
	s.prompt = prompt.New(prompt.Options{
		Host: s, Window: s.Secrets.Window, Settings: s.turnSettings, Dir: s.opts.Dir, SessionID: s.ID,
		EnsureModel: s.setup.EnsureModel, Model: s.models.Model, KnownFacts: s.models.KnownFacts, System: s.turnSystem,
		Tools: s.toolTable, Call: s.gate.Call, ReadOnly: s.gate.ReadsUnasked,
		BeforePrompt: s.beforePrompt, BeforeStop: s.beforeStop, Waiting: s.queues.promptWaiting,
		Describe: s.describeValue, RunCommand: s.runAside,
	})
	s.modes[modes.Prompt] = s.prompt
	return nil
}

func (s *Session) turnSettings() prompt.Settings {
	all := s.Settings()
	// A name that cannot be resolved stays as it is, and fails with its reason when it is used.
	qualified := func(id string) string {
		if whole, err := s.models.Qualify(id); err == nil {
			return whole
		}
		return id
	}
	return prompt.Settings{
		Model: qualified(all.Model), Fallback: qualified(all.FallbackModel),
		Think: all.Think, Temperature: all.Temperature, MaxTokens: all.MaxTokens,
		MaxSteps: all.Agent.MaxSteps, MaxRetries: all.Agent.MaxRetries, MaxOutputLines: all.Agent.MaxOutputLines, CompactAt: all.Agent.CompactAt,
	}
}

func (s *Session) turnSystem(builtin string) string {
	return strings.TrimSpace(s.systemPrompt(builtin) + "\n\n" + s.gateGuidance())
}

// toolTable is every tool that the model is offered. Of two with one name, the later is kept.
func (s *Session) toolTable(ctx context.Context) []tools.Tool {
	var table []tools.Tool
	for _, tool := range slices.Concat(s.builtinTools(), s.prompt.OwnTools(), s.extensionTools(ctx), s.opts.Tools) {
		if at := slices.IndexFunc(table, func(t tools.Tool) bool { return t.Name == tool.Name }); at >= 0 {
			table[at] = tool
		} else {
			table = append(table, tool)
		}
	}
	return table
}

// askOnce sends one redacted request without tools, outside the transcript, and returns the reply.
// An empty modelID is the suggest model.
func (s *Session) askOnce(ctx context.Context, modelID, system, text string) (string, error) {
	modelID, err := s.asideModel(ctx, modelID)
	if err != nil {
		return "", err
	}
	return s.prompt.Once(ctx, modelID, system, text)
}

func (s *Session) asideModel(ctx context.Context, modelID string) (string, error) {
	if modelID = cmp.Or(modelID, s.Settings().SuggestModel); modelID != "" {
		return modelID, nil
	}
	err := s.setup.EnsureModel(ctx)
	return s.Settings().Model, err
}

// visibleText is the end of what the model may see of the transcript, as text of about maxTokens.
func (s *Session) visibleText(maxTokens int) string { return s.prompt.VisibleText(maxTokens) }

// Suggest returns the suggest model's continuation of an input.
func (s *Session) Suggest(ctx context.Context, typed Input) (string, error) {
	in, command := s.Resolve(typed)
	if in.Private || s.Private() {
		return "", errors.New("this input is private, so no model is asked about it")
	}
	if command != nil {
		return "", nil
	}
	modelID, err := s.asideModel(ctx, "")
	if err != nil {
		return "", err
	}
	what := map[modes.Name]string{modes.Code: s.Language() + " code", modes.Shell: "a shell command", modes.Prompt: "a message to an assistant"}
	return s.prompt.Suggest(ctx, modelID, what[in.Mode], in.Text)
}

// Progress says what the turn is waiting for, such as a retry's countdown, or is empty. It is cheap.
func (s *Session) Progress() string { return s.prompt.Progress() }
