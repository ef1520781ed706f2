package gate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"workbench/app/internal/gate/hooks"
	"workbench/app/internal/gate/judge"
	"workbench/app/internal/gate/places"
	"workbench/app/internal/undo"
	"workbench/modes"
	"workbench/modes/prompt/tools"
)

// mayWrite reports whether the call can change files without recording that itself, as edits do.
func (p *pass) mayWrite() bool {
	switch p.tool.Category {
	case tools.Shell, tools.Code, tools.MCP:
		return !p.assessment.readOnlyCommand() && !p.action.Remote && !p.assessment.isSealed
	case tools.Edit:
		return false
	}
	return len(p.action.Writes) > 0
}

// watch calls run, and records for undo what that changes. It fails if run was not called.
func (p *pass) watch(ctx context.Context, run func()) error {
	if !p.mayWrite() {
		run()
		return nil
	}
	call := p.undoCall()
	if p.Policy().Mode != Unconfined {
		call.Confirm = func(table string) error { return p.confirmLoss(ctx, table) }
	}
	return p.Watch(ctx, p.out, call, run)
}

func (p *pass) undoCall() undo.Call {
	call := undo.Call{Writes: slices.Clone(p.action.Writes), Dir: p.action.Dir, Skip: p.needsNoUndo}
	switch {
	case p.assessment.command != nil:
		call.Text = p.action.Command
		p.addTargets(&call, p.assessment.command)
	case p.runsCode():
		call.Text, call.Guess = p.action.Preview, true
	case p.tool.Category == tools.MCP:
		call.Text, call.Guess = p.tool.Name+" "+strings.ReplaceAll(string(p.arguments), "\n", " "), true
	}
	return call
}

// needsNoUndo reports whether a path is not copied just because a call mentions it.
func (p *pass) needsNoUndo(path string) bool {
	return p.Places.Disposable(path) || p.Places.System(path) || places.WithinAny(p.Places.Credentials, path)
}

// addTargets adds the paths that a command writes to, moves or removes.
func (p *pass) addTargets(call *undo.Call, command *judge.Report) {
	removed, moved := map[string]bool{}, map[string]bool{}
	for _, part := range command.Parts {
		if len(part.Words) < 2 {
			continue
		}
		switch filepath.Base(part.Words[0]) {
		case "rm", "rmdir":
			for _, word := range part.Words[1:] {
				removed[filepath.Base(word)] = true
			}
		case "mv":
			for _, word := range part.Words[1 : len(part.Words)-1] {
				moved[filepath.Base(word)] = true
			}
		}
	}
	for _, path := range command.Writes {
		name := filepath.Base(path)
		// A file that is moved out of a temp folder must have somewhere to go back to.
		if p.Places.Disposable(path) && !moved[name] {
			continue
		}
		call.Writes = append(call.Writes, path)
		if removed[name] || moved[name] {
			call.Removes = append(call.Removes, path)
		} else if info, err := os.Stat(path); err == nil && info.IsDir() {
			for source := range moved {
				if source != "." && source != ".." {
					call.Writes = append(call.Writes, filepath.Join(path, source))
				}
			}
		}
	}
}

// confirmLoss asks before a call changes files that undo could not restore, whatever else allows it.
func (p *pass) confirmLoss(ctx context.Context, table string) error {
	if table == p.shownLoss {
		return nil
	}
	question := p.question(decision{}, nil, false)
	question.Detail, question.Choices = "", []modes.Choice{modes.Yes, modes.No}
	p.warnOfLoss(&question, table)
	answer, err := p.Asker.Ask(ctx, question)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, modes.ErrNoOneToAsk):
		return p.stop("refused", fmt.Sprintf("it needs the user's approval, and %v. It cannot be undone for:\n%s", err, table))
	case err != nil || answer.Key != modes.Yes.Key:
		return p.stop("refused", "the user refused it, since it cannot be undone")
	}
	return nil
}

func (p *pass) warnOfLoss(q *modes.Question, table string) {
	q.Title = "Allow " + p.tool.Name + "? It cannot be undone"
	q.Detail = strings.TrimSpace(q.Detail + "\n/undo could not restore:\n" + table)
	q.Risky = true
}

// fireWatched is fire, with what the hooks write recorded. One often formats what the call wrote, and
// undo must not take that for the user's edit.
func (p *pass) fireWatched(ctx context.Context, event hooks.Event, extra map[string]any) (said hooks.Outcome) {
	if !p.Hooks().Watches(event, p.tool.Name) {
		return p.fire(ctx, event, extra)
	}
	// It fails only when cancelled, and then the hooks need not run.
	_ = p.Watch(ctx, p.out, undo.Call{Writes: p.action.Writes}, func() { said = p.fire(ctx, event, extra) })
	return said
}
