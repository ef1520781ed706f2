package undo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"workbench/app/internal/surroundings"
	"workbench/app/internal/undo/checkpoint"
	"workbench/app/internal/undo/variables"
	"workbench/app/slash"
	"workbench/kernel"
	"workbench/modes/code"
	"workbench/transcript"
)

// RunCode runs the model's code in the user's kernel, and records and tells what it does to the variables.
func (h *History) RunCode(ctx context.Context, source string, out transcript.Scope) error {
	journal := h.Journal()
	exchange := fmt.Sprint(h.opts.SessionFile(), journal.ExchangeOf(out.Parent))
	changes, err := h.opts.Kernel.ExecUndoably(ctx, source, exchange, out)
	// What the exchange itself has made goes with it, whatever became of it since.
	changes = slices.DeleteFunc(changes, func(c kernel.VariableChange) bool { return c.Unsure && c.Lost == "" })
	journal.RecordVariables(out.Parent, changes)
	tellOfVariables(out, slices.DeleteFunc(changes, func(c kernel.VariableChange) bool { return c.Unsure }))
	return err
}

// tellOfVariables tells the user of all the changes, and the model of those to variables that it may know of.
func tellOfVariables(out transcript.Scope, changes []kernel.VariableChange) {
	if len(changes) == 0 {
		return
	}
	notice := transcript.Block{Kind: transcript.Notice, Text: variables.Line(changes), Meta: transcript.Meta{Name: transcript.VariablesNotice}}
	out.Add(notice)
	if rows := variables.Losses(changes); len(rows) > 0 {
		notice.Text, notice.State = lossTable("/undo cannot restore:", rows), transcript.Failed
		out.Add(notice)
	}
	mayName := surroundings.MayName(out.Log.Snapshot())
	if public := slices.DeleteFunc(changes, func(c kernel.VariableChange) bool { return !mayName(c.Name) }); len(public) > 0 {
		out.Add(transcript.Block{Kind: transcript.Result, Text: "[Variables: " + variables.Line(public) + "]"})
	}
}

func lossTable(heading string, rows [][]string) string {
	return heading + "\n" + strings.TrimRight(slash.Table(rows), "\n")
}

// UncoveredVariables is what an approval says of the variables that code may change for good. It may be empty.
func (h *History) UncoveredVariables(ctx context.Context, source string) string {
	uncovered, err := h.opts.Kernel.Uncovered(ctx, source)
	switch {
	case errors.Is(err, code.ErrBusy):
		return "The kernel is busy, so it is not known yet which variables /undo could restore."
	case len(uncovered) == 0:
		return ""
	}
	return lossTable("If it changes these variables, /undo cannot restore them:", variables.Losses(uncovered))
}

// variableChanges are the rows of Changes for the variables.
func variableChanges(journal checkpoint.Journal) (list []Change) {
	live, _ := journal.Variables()
	for _, c := range variables.Net(live) {
		list = append(list, Change{Path: c.Name, Variable: variables.Describe(c), Lost: c.Lost})
	}
	return list
}

// reverseVariables sets what a plan does to the variables. Without apply it only finds that out.
func (h *History) reverseVariables(ctx context.Context, plan *checkpoint.Restore, apply bool) error {
	var outcomes []kernel.VariableChange
	if len(plan.Variables) > 0 {
		var err error
		outcomes, err = h.opts.Kernel.Reverse(ctx, kernel.Reversal{Changes: plan.Variables, Redo: plan.IsRedo(), Apply: apply})
		if err != nil {
			return err
		}
	}
	unsure := map[string]bool{}
	for _, c := range variables.Net(plan.Variables) {
		unsure[c.Name] = c.Unsure
	}
	for i, c := range outcomes {
		outcomes[i].Unsure = unsure[c.Name]
	}
	plan.Outcomes = outcomes
	if apply && h.opts.Restored != nil {
		h.announceRestored(plan)
	}
	return nil
}

func (h *History) announceRestored(plan *checkpoint.Restore) {
	var names []string
	for _, c := range plan.Outcomes {
		if c.Restored {
			names = append(names, c.Name)
		}
	}
	var calls []transcript.ID
	for _, c := range plan.Variables {
		if slices.Contains(names, c.Name) {
			calls = append(calls, transcript.ID(c.Call))
		}
	}
	if len(names) > 0 {
		h.opts.Restored(slices.Compact(calls), names, plan.IsRedo())
	}
}

// variableRows are the variables' part of the table of a restore.
func variableRows(plan *checkpoint.Restore) (rows [][]string) {
	for _, c := range plan.Outcomes {
		rows = append(rows, variables.Row(c))
	}
	for _, c := range variables.Net(plan.GoneVariables) {
		rows = append(rows, variables.Row(kernel.VariableChange{Name: c.Name, Lost: "its kernel has ended"}))
	}
	return rows
}

func isRestored(c kernel.VariableChange) bool { return c.Restored }

// isLeft reports whether a variable that is known to have changed does not go back in full.
func isLeft(c kernel.VariableChange) bool { return !c.Unsure && (c.Kept != "" || c.Lost != "") }

// restoredVariables tells the model what has become of the variables that it may know of.
func (h *History) restoredVariables(plan *checkpoint.Restore) string {
	mayName := surroundings.MayName(h.opts.Host.Log().Snapshot())
	var restored []kernel.VariableChange
	var left []string
	for _, c := range plan.Outcomes {
		switch {
		case !mayName(c.Name):
		case !c.Restored:
			left = append(left, transcript.Inert(c.Name))
		case c.Before != nil || c.After != nil:
			restored = append(restored, c)
		}
	}
	var news string
	if len(restored) > 0 {
		news += " Variables: " + variables.Line(restored) + "."
	}
	if len(left) > 0 {
		news += " Left as they are: " + strings.Join(left, ", ") + "."
	}
	return news
}

// changesOf says what kinds of change a plan is about.
func changesOf(plan *checkpoint.Restore) string {
	switch {
	case len(plan.Variables) == 0:
		return "file changes"
	case len(plan.Steps)+len(plan.Conflicts) == 0:
		return "variable changes"
	}
	return "file and variable changes"
}

// nothingToUndo explains, if need be, why changes that the transcript shows do not count.
func nothingToUndo(journal checkpoint.Journal) string {
	if _, gone := journal.Variables(); len(gone) > 0 {
		return "There is nothing to undo. The variables that the model changed went with their kernel."
	}
	return "There is nothing to undo."
}
