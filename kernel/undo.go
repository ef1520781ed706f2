package kernel

import (
	"context"
	"fmt"
)

// Look is all that is told of a variable's value. Shape may be empty.
type Look struct {
	Type  string `json:"type"`
	Shape string `json:"shape,omitempty"`
}

// VariableChange is what code did to one variable, or what taking that back does.
type VariableChange struct {
	Name string `json:"name"`
	// Before and After are nil where there is no such variable.
	Before *Look `json:"before,omitempty"`
	After  *Look `json:"after,omitempty"`
	// Kernel and Step say where the way back is kept.
	Kernel string `json:"kernel,omitempty"`
	Step   int    `json:"step,omitempty"`
	// Call is for the caller to note which code it was.
	Call int `json:"call,omitempty"`
	// Lost is why it cannot be put back.
	Lost string `json:"lost,omitempty"`
	// Unsure is set if the code used something whose changes cannot be seen, such as a connection.
	Unsure bool `json:"unsure,omitempty"`
	// Restored and Kept are for a restore: whether any of it went back, and why it was left as it is.
	Restored bool   `json:"restored,omitempty"`
	Kept     string `json:"kept,omitempty"`
	// Doubt is why a variable that went back may not be quite as it was, as when it holds a connection.
	Doubt string `json:"doubt,omitempty"`
}

// CanUndo reports whether the kernel can keep copies of its variables.
func (c *Client) CanUndo() bool { return c.Language == python }

func (c *Client) undoHelper(ctx context.Context, function, arguments string, answer any) error {
	return c.helper(ctx, "undo", fmt.Sprintf("%s(%s, %s)", function, userNames, arguments), answer)
}

// Uncovered lists the variables that code may change, and of which no copy could be kept.
func (c *Client) Uncovered(ctx context.Context, code string) (uncovered []VariableChange, err error) {
	err = c.undoHelper(ctx, "foresee", literal(code), &uncovered)
	return uncovered, err
}

// SaveVariables copies what code can change. VariableChanges must follow once that has run.
func (c *Client) SaveVariables(ctx context.Context, code string) error {
	return c.undoHelper(ctx, "begin", literal(code), nil)
}

// VariableChanges lists what has changed since SaveVariables, and keeps the copies of that alone.
// Successive calls with one exchange share a step, which keeps only the first copy of each variable.
func (c *Client) VariableChanges(ctx context.Context, exchange string) (changes []VariableChange, err error) {
	err = c.undoHelper(ctx, "end", literal(exchange), &changes)
	for i := range changes {
		changes[i].Kernel = c.ID
	}
	return changes, err
}

// UserRan tells of a cell of the user's, so that the copies of what it has taken over are let go.
func (c *Client) UserRan(ctx context.Context, code string) error {
	return c.undoHelper(ctx, "user_ran", literal(code), nil)
}

// Reversal asks for changes to be taken back, or with Redo to be made again.
type Reversal struct {
	Changes []VariableChange `json:"changes"`
	Redo    bool             `json:"redo"`
	// Without Apply, nothing changes.
	Apply bool `json:"apply"`
}

// Reverse returns what happens to each variable. It leaves out those that are already as they should be.
func (c *Client) Reverse(ctx context.Context, r Reversal) (outcomes []VariableChange, err error) {
	err = c.undoHelper(ctx, "restore", literal(literal(r)), &outcomes)
	return outcomes, err
}
