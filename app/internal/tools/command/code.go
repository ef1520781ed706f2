package command

import (
	"context"
	"errors"
	"strings"

	"workbench/kernel"
	"workbench/modes/prompt/tools"
	"workbench/transcript"
)

// Code makes the tool run_code.
type Code struct {
	// Language is the kernel's.
	Language string
	// Run runs code in the user's kernel. Uncovered says which variables undo could not then restore.
	Run       func(ctx context.Context, code string, out transcript.Scope) error
	Uncovered func(ctx context.Context, code string) string
	// Interpreter finds the Python for isolated code, which Shell runs.
	Interpreter func(context.Context) (kernel.Interpreter, error)
	Shell       Shell
}

type codeArguments struct {
	Code     string `json:"code"`
	Isolated bool   `json:"isolated,omitempty" help:"Use a fresh, offline, read-only Python"`
}

// Tool returns the tool.
func (c Code) Tool() tools.Tool {
	description := "Run " + c.Language + " in the user's live kernel, with their variables. Plots come back as images."
	return tools.Define("run_code", "code", description, c.plan)
}

func (c Code) plan(_ context.Context, a codeArguments) (*tools.Action, error) {
	switch {
	case strings.TrimSpace(a.Code) == "":
		return nil, errors.New("the code is empty")
	case a.Isolated:
		return c.planIsolated(a.Code)
	}
	return &tools.Action{
		Effects: tools.Effects{Unconfined: "it runs in your own kernel, which no sandbox confines"},
		Title:   headline(a.Code), Preview: a.Code, Language: c.Language, Editable: "code",
		Caveat: func(ctx context.Context) string { return c.Uncovered(ctx, a.Code) },
		Run: func(ctx context.Context, grant tools.Grant) error {
			grant.Out.Log.Describe(grant.Out.Parent, func(meta *transcript.Meta) { meta.Ran, meta.Language = a.Code, c.Language })
			return c.Run(ctx, a.Code, grant.Out)
		},
	}, nil
}
