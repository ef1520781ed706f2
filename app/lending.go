package app

import (
	"context"

	"workbench/app/internal/lending"
	"workbench/app/slash"
	"workbench/modes"
)

type (
	// AgentCall is a tool call of an agent other than the session's model.
	AgentCall = lending.Call
	// AgentResult is what that agent may see of its outcome.
	AgentResult = lending.Result
)

// Call runs another agent's call, in its turn among the prompts. Cancelling ctx interrupts it.
func (c *Client) Call(ctx context.Context, call AgentCall) AgentResult {
	s := c.session
	result := AgentResult{Text: "Not run: the call was cancelled.", Failed: true}
	command := &Command{Name: "call", Queue: modes.Prompt, Run: func(ctx context.Context, _ string) (string, error) {
		lender := lending.New(lending.Options{
			Host: s, Gate: s.permissions.Gate, Tools: s.toolbox, Window: s.Secrets.Window,
			MaxLines: s.Settings().Agent.MaxOutputLines, Variables: s.code.Variables,
		})
		result = lender.Run(ctx, call, s.addsPrivately(ctx))
		if result.Failed {
			return "", slash.ErrReported
		}
		return "", nil
	}}
	c.enqueue(&Job{Input: Input{Mode: modes.Prompt}, Command: command, Typed: Input{Text: call.Name() + " calls " + call.Tool}}).await(ctx)
	return result
}
