package dialect

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"workbench/modes/prompt/tools"
	"workbench/transcript"
)

const todoName = "todo_list"

// todo has its text under one of several names. The last three fields are only for other harnesses' screens.
type todo struct {
	Content     string `json:"content,omitempty"`
	Step        string `json:"step,omitempty"`
	Description string `json:"description,omitempty"`
	Status      string `json:"status"`
	ActiveForm  string `json:"activeForm,omitempty"`
	Priority    string `json:"priority,omitempty"`
	ID          string `json:"id,omitempty"`
}

type todoArguments struct {
	Todos []todo `json:"todos"`
}

// todoTool shows the user a model's list of steps. It is never offered, since that would cost tokens in
// every request, but skills that were written for other harnesses ask for it.
var todoTool = sync.OnceValue(func() tools.Tool { return tools.Define(todoName, tools.Session, "", planTodos) })

func planTodos(_ context.Context, args todoArguments) (*tools.Action, error) {
	var lines []string
	done, current := 0, ""
	for _, item := range args.Todos {
		text := cmp.Or(item.Content, item.Step, item.Description)
		switch item.Status {
		case "completed":
			done++
		case "in_progress":
			current = cmp.Or(current, ": "+transcript.Headline(text))
		}
		lines = append(lines, fmt.Sprintf("%-11s  %s", strings.ReplaceAll(item.Status, "_", " "), text))
	}
	progress := fmt.Sprintf("%d of %d done%s", done, len(args.Todos), current)
	return &tools.Action{Title: progress, Run: func(_ context.Context, grant tools.Grant) error {
		grant.Out.Add(transcript.Block{Kind: transcript.Notice, Text: transcript.Inert(strings.Join(lines, "\n"))})
		grant.Answer("The user sees the list, with "+progress, "")
		return nil
	}}, nil
}
