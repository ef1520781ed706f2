package curate

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"workbench/app/slash"
	"workbench/modes"
	"workbench/transcript"
)

// stateNote follows every move back in the transcript.
const stateNote = "The kernel and the shell did not go back."

// Rewind ends the transcript before an exchange, and returns what to tell the user.
func (c *Curator) Rewind(root *transcript.Block) string {
	c.opts.Host.Log().Rewind(root.ID)
	c.opts.Moved()
	return fmt.Sprintf("Went back to before exchange %d; /branches has the old line. %s", root.Exchange, stateNote)
}

func (c *Curator) branches(ctx context.Context, argument string) (string, error) {
	branches := c.opts.Host.Log().Branches()
	if len(branches) == 0 {
		return "There are no other branches. A redo or /rewind leaves one.", nil
	}
	if argument == "" {
		return c.pickBranch(ctx, branches)
	}
	number, err := strconv.Atoi(argument)
	if err != nil || number < 1 || number > len(branches) {
		return "", fmt.Errorf("there is no branch %q: they run from 1 to %d", argument, len(branches))
	}
	c.opts.Host.Log().Switch(branches[number-1])
	c.opts.Moved()
	report := fmt.Sprintf("Restored branch %d. %s", number, stateNote)
	if c.opts.FilesUndone() {
		c.opts.Host.Log().Add(transcript.Block{Kind: transcript.Event, Text: "The user has undone file changes, so some that are shown above may not be in the files."})
		report += " Nor did the files: /redo reverses the last undo."
	}
	return report, nil
}

func (c *Curator) pickBranch(ctx context.Context, branches []transcript.Branch) (string, error) {
	current := map[transcript.ID]bool{}
	for group := range c.opts.Host.Log().Snapshot().Groups() {
		current[group.Head().ID] = true
	}
	question := modes.Question{Title: "Restore a branch"}
	var rows [][]string
	for i, branch := range branches {
		var own []string
		for _, b := range branch {
			if b.Kind.IsInput() && !current[b.ID] {
				own = append(own, fmt.Sprintf("%d %s%s", b.Exchange, modes.Name(b.Kind).Mark(), b.Headline()))
			}
		}
		item := modes.Item{Label: "(notices only)", Detail: transcript.Count(len(own), "exchange") + " of its own", Preview: strings.Join(own, "\n")}
		if len(own) > 0 {
			item.Label = own[0]
		}
		question.Items = append(question.Items, item)
		rows = append(rows, []string{fmt.Sprintf("branch %d", i+1), item.Label, item.Detail})
	}
	if !c.opts.Interactive {
		return slash.Table(rows) + "/branches N restores one.", nil
	}
	answer, err := c.opts.Host.Ask(ctx, question)
	if err != nil {
		return "", err
	}
	return c.branches(ctx, strconv.Itoa(answer.Index+1))
}
