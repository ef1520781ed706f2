package prompt

import (
	"context"
	"errors"
	"fmt"

	"workbench/modes/prompt/tools"
	"workbench/transcript"
)

const (
	subagentName  = "subagent"
	readBlockName = "read_block"
)

// OwnTools are the tools that work on the transcript and the model.
func (m *Mode) OwnTools() []tools.Tool {
	return []tools.Tool{
		tools.Define(readBlockName, "session", "Read the part of a block that was cut or cleared.", m.planRead),
		m.subagentTool(),
		tools.Define(askUserName, "session", "Ask the user a question. They pick an option or type an answer.", m.planQuestion),
	}
}

type readArguments struct {
	ID     int `json:"id"`
	Offset int `json:"offset,omitempty" help:"In bytes"`
}

func (m *Mode) planRead(_ context.Context, args readArguments) (*tools.Action, error) {
	return &tools.Action{Title: fmt.Sprintf("block %d", args.ID), Run: func(_ context.Context, grant tools.Grant) error {
		spec := m.spec(grant.Out.Log, m.knownModel())
		spec.Turn = grant.Out.Parent
		page, err := m.opts.Window.Read(grant.Out.Log, spec, transcript.ID(args.ID), args.Offset)
		if err == nil {
			grant.Out.Add(page)
		}
		return err
	}}, nil
}

func stateAfter(ctx context.Context, err error) transcript.State {
	switch {
	case err == nil:
		return transcript.Done
	case ctx.Err() != nil || errors.Is(err, errStopped):
		return transcript.Interrupted
	}
	return transcript.Failed
}
