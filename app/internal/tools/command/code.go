package command

import (
	"context"
	"errors"
	"strings"

	"workbench/modes/prompt/tools"
	"workbench/transcript"
)

type codeArguments struct {
	Code string `json:"code"`
}

// Code is run_code, for a kernel of some language.
func Code(language string, run func(ctx context.Context, code string, out transcript.Scope) error) tools.Tool {
	description := "Run " + language + " in the user's live kernel, with their variables. Plots come back as images."
	return tools.Define("run_code", "code", description, func(_ context.Context, a codeArguments) (*tools.Action, error) {
		if strings.TrimSpace(a.Code) == "" {
			return nil, errors.New("the code is empty")
		}
		return &tools.Action{
			Effects: tools.Effects{Unconfined: "it runs in your own kernel, which no sandbox confines"},
			Title:   headline(a.Code), Preview: a.Code, Language: language, Editable: "code",
			Run: func(ctx context.Context, grant tools.Grant) error {
				grant.Out.Log.Describe(grant.Out.Parent, func(meta *transcript.Meta) { meta.Ran, meta.Language = a.Code, language })
				return run(ctx, a.Code, grant.Out)
			},
		}, nil
	})
}
