package kernel

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"workbench/kernel/tabular"
)

//go:embed grid.R
var gridInR string

const userNames = "__import__('builtins').globals()"

// Table answers a request of the grid, in a Python or R kernel.
func (c *Client) Table(ctx context.Context, request tabular.Request) (tabular.Reply, error) {
	var answer struct {
		tabular.Reply
		Error string
	}
	var err error
	text := literal(literal(request))
	switch c.Language {
	case python:
		err = c.helper(ctx, "grid", fmt.Sprintf("answer(__import__('json').loads(%s), %s)", text, userNames), &answer)
	case "r":
		err = c.tableInR(ctx, text, &answer)
	default:
		err = fmt.Errorf("the grid reads tables in Python and R, and this kernel runs %s", c.Language)
	}
	if answer.Error != "" {
		err = errors.New(answer.Error)
	}
	return answer.Reply, err
}

// tableInR keeps its function among R's options, where it adds no name to the user's.
func (c *Client) tableInR(ctx context.Context, request string, answer any) error {
	code := fmt.Sprintf("base::getOption('workbench.grid')(%s)", request)
	if !c.hasHelpers.Load() {
		code = fmt.Sprintf("base::options(workbench.grid = base::local({\n%s}, base::new.env(parent = base::baseenv())))\n%s", gridInR, code)
	}
	output, err := c.output(ctx, code, maxTableAnswer)
	if err != nil {
		return err
	}
	c.hasHelpers.Store(true)
	if len(output) > maxTableAnswer {
		return fmt.Errorf("those cells are over the limit of %d MB", maxTableAnswer>>20)
	}
	return json.Unmarshal([]byte(output[strings.LastIndexByte(output, '\n')+1:]), answer)
}

const maxTableAnswer = 64 << 20

// CompleteColumn offers the names of columns, if the cursor is in a string that takes one, as in groupby(".
func (c *Client) CompleteColumn(ctx context.Context, code string, cursor int) (Completion, error) {
	var found struct {
		Typed string
		Names []string
	}
	before := code[:cursor]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	if c.Language != python || !strings.ContainsAny(line, `"'`) || !strings.Contains(before, "(") {
		return Completion{}, nil
	}
	err := c.helper(ctx, "column_names", fmt.Sprintf("complete(%s, %s)", literal(before), userNames), &found)
	completion := Completion{Start: max(cursor-len(found.Typed), 0), End: cursor}
	for _, name := range found.Names {
		completion.Matches = append(completion.Matches, Match{Text: name, Type: "column"})
	}
	return completion, err
}
