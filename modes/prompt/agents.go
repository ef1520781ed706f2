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

// Agent is a sub-agent that the model can ask for by name.
type Agent struct {
	Name, Description string
	// Brief is called as it starts.
	Brief func() Brief
}

// Brief is how a sub-agent differs from its caller. The zero value is no difference.
type Brief struct {
	// Instructions are added to the system prompt.
	Instructions string
	Model        string
	// Gets, if set, reports whether it has one of the caller's tools.
	Gets func(tools.Tool) bool
}

type subagentArguments struct {
	Task  string `json:"task"`
	Agent string `json:"agent,omitempty"`
}

// subagentTool speaks of named agents only if there are any.
func (m *Mode) subagentTool() tools.Tool {
	description := "Hand a self-contained task to an agent with your tools and an empty context. Returns its report. Several run side by side while they only read."
	agents := m.agents()
	if len(agents) == 0 {
		type arguments struct {
			Task  string `json:"task"`
			Agent string `json:"agent,omitempty" unlisted:"true"`
		}
		return tools.Define(subagentName, tools.Session, description, func(ctx context.Context, args arguments) (*tools.Action, error) {
			return m.planSubagent(ctx, subagentArguments(args))
		})
	}
	description += "\nName one of these as agent where it fits; each has its own instructions and tools."
	for _, agent := range agents {
		description += fmt.Sprintf("\n- %s: %s", agent.Name, agent.Description)
	}
	return tools.Define(subagentName, tools.Session, description, m.planSubagent)
}

func (m *Mode) agents() []Agent {
	if m.opts.Agents == nil {
		return nil
	}
	return m.opts.Agents()
}

// findBrief also knows the agents that Claude Code has built in, which shared skills ask for.
func (m *Mode) findBrief(name string) (Brief, error) {
	for _, agent := range m.agents() {
		if strings.EqualFold(agent.Name, name) {
			return agent.Brief(), nil
		}
	}
	switch strings.ToLower(name) {
	case "", "general-purpose", "general", "default", "worker":
		return Brief{}, nil
	case "explore", "explorer", "plan":
		return Brief{Gets: func(tool tools.Tool) bool { return tool.Category != tools.Edit }}, nil
	}
	return Brief{}, fmt.Errorf("there is no agent named %q; name none for a general one", name)
}

func (m *Mode) planSubagent(_ context.Context, args subagentArguments) (*tools.Action, error) {
	if strings.TrimSpace(args.Task) == "" {
		return nil, errors.New("the task is empty")
	}
	brief, err := m.findBrief(args.Agent)
	if err != nil {
		return nil, err
	}
	task := transcript.Block{Kind: transcript.Task, Text: args.Task, Outcome: transcript.Outcome{State: transcript.Running}}
	title := task.Headline()
	if args.Agent != "" {
		title = args.Agent + ": " + title
	}
	return &tools.Action{
		Title: title, Preview: args.Task, Language: "markdown",
		Run: func(ctx context.Context, grant tools.Grant) error { return m.runSubagent(ctx, task, brief, grant.Out) },
	}, nil
}

func (m *Mode) runSubagent(ctx context.Context, task transcript.Block, brief Brief, out transcript.Scope) error {
	table := slices.DeleteFunc(m.opts.Tools.Table(ctx), func(tool tools.Tool) bool {
		return tool.Name == subagentName || tool.Name == askUserName || brief.Gets != nil && !brief.Gets(tool)
	})
	id := out.Add(task)
	work := m.newTurn(out.Under(id), strings.TrimSpace(m.system()+subagentSystem+"\n\n"+brief.Instructions), table)
	work.ownModel = brief.Model
	err := work.run(ctx)
	out.Log.Finish(id, transcript.Outcome{State: stateAfter(ctx, err)})
	for _, b := range slices.Backward(out.Log.Snapshot().Group(id)) {
		if b.Kind == transcript.Reply && !b.Hidden {
			out.Add(transcript.Block{Kind: transcript.Result, Text: b.Text, Meta: window.CopyOf(b, transcript.Meta{Language: "markdown"})})
			break
		}
	}
	return err
}
