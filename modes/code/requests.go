package code

import (
	"errors"
	"strings"

	"workbench/kernel"
)

// Request is what a cell asks of the session: a slash command with %workbench, or a prompt with %%ask.
// Any code that has run in the kernel could have made it.
type Request struct {
	IsPrompt bool
	Text     string
}

// IsWrittenIn is false for a request that a cell does not show, such as one from a hook that earlier code left.
func (r Request) IsWrittenIn(cell string) bool {
	if r.IsPrompt {
		return strings.Contains(cell, "%%ask") || strings.Contains(cell, "run_cell_magic")
	}
	return strings.Contains(cell, "%workbench") || strings.Contains(cell, "run_line_magic")
}

var errNotUsersCell = errors.New("the cell ran, but not its %workbench or %%ask: they work only in the user's own cells")

func requestsIn(reply kernel.Reply) (requests []Request) {
	for _, payload := range reply.Payload {
		if payload.Source == "workbench_command" || payload.Source == "workbench_prompt" {
			requests = append(requests, Request{IsPrompt: payload.Source == "workbench_prompt", Text: payload.Text})
		}
	}
	return requests
}
