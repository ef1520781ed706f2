package prompt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"workbench/modes/prompt/tools"
	"workbench/modes/prompt/window"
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
		tools.Define(subagentName, "session", "Hand a self-contained task to an agent with your tools and an empty context. Returns its report. Several run side by side while they only read.", m.planSubagent),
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

type subagentArguments struct {
	Task string `json:"task"`
}

func (m *Mode) planSubagent(_ context.Context, args subagentArguments) (*tools.Action, error) {
	if strings.TrimSpace(args.Task) == "" {
		return nil, errors.New("the task is empty")
	}
	task := transcript.Block{Kind: transcript.Task, Text: args.Task, Outcome: transcript.Outcome{State: transcript.Running}}
	return &tools.Action{
		Title: task.Headline(), Preview: args.Task, Language: "markdown",
		Run: func(ctx context.Context, grant tools.Grant) error { return m.runSubagent(ctx, task, grant.Out) },
	}, nil
}

func (m *Mode) runSubagent(ctx context.Context, task transcript.Block, out transcript.Scope) error {
	table := slices.DeleteFunc(m.opts.Tools.Table(ctx), func(tool tools.Tool) bool { return tool.Name == subagentName || tool.Name == askUserName })
	id := out.Add(task)
	err := m.newTurn(out.Under(id), m.system()+subagentSystem, table).run(ctx)
	out.Log.Finish(id, transcript.Outcome{State: stateAfter(ctx, err)})
	for _, b := range slices.Backward(out.Log.Snapshot().Group(id)) {
		if b.Kind == transcript.Reply && !b.Hidden {
			out.Add(transcript.Block{Kind: transcript.Result, Text: b.Text, Meta: window.CopyOf(b, transcript.Meta{Language: "markdown"})})
			break
		}
	}
	return err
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
