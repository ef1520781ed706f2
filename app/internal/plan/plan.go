// Package plan is the end of plan mode: the model presents a plan, and the user edits, refuses or approves it.
package plan

import (
	"context"
	"errors"
	"slices"
	"strings"

	"workbench/modes"
	"workbench/modes/prompt/tools"
	"workbench/transcript"
)

// Permissions is what a plan needs of the session's.
type Permissions interface {
	Planning() bool
	EditsAsk() bool
	LeavePlan(acceptEdits bool) error
}

// Presenter puts the model's plans before the user.
type Presenter struct {
	Asker       modes.Asker
	Permissions Permissions
}

type arguments struct {
	Plan string `json:"plan" help:"In markdown"`
}

// Tools is present_plan while plan mode is on.
func (p Presenter) Tools() []tools.Tool {
	if !p.Permissions.Planning() {
		return nil
	}
	return []tools.Tool{tools.Define("present_plan", tools.Session, "Show the user your finished plan. Their approval ends plan mode.", p.action)}
}

func (p Presenter) action(_ context.Context, args arguments) (*tools.Action, error) {
	switch {
	case strings.TrimSpace(args.Plan) == "":
		return nil, errors.New("the plan is empty")
	case !p.Permissions.Planning():
		return nil, errors.New("plan mode is over: go on with the work")
	}
	return &tools.Action{
		Title: strings.TrimLeft(transcript.Headline(args.Plan), "# "), Preview: args.Plan, Language: "markdown",
		Run: func(ctx context.Context, grant tools.Grant) error { return p.present(ctx, args.Plan, grant) },
	}, nil
}

func (p Presenter) present(ctx context.Context, proposed string, grant tools.Grant) error {
	log := grant.Out.Log
	beside := transcript.Scope{Log: log, Parent: log.Block(grant.Out.Parent).Parent}
	if log.Block(beside.Parent).Kind == transcript.Task {
		return errors.New("a sub-agent has no user to ask: end with the plan as your report")
	}
	v, err := p.decide(ctx, proposed)
	shown := transcript.Block{Kind: transcript.Notice, Text: v.plan, Meta: transcript.Meta{Language: "markdown"}}
	if !v.goesOn {
		shown.Meta.Extra = map[string]string{refusedMark: "true"}
	}
	// Beside the call and not in it, since a call folds once it is done.
	beside.Add(shown)
	if err != nil {
		return err
	}
	grant.Answer(v.told(proposed), "")
	return nil
}

// refusedMark is the key in Meta.Extra of a plan that was to end its turn.
const refusedMark = "refused"

// verdict is what became of a plan.
type verdict struct {
	// plan is as the user left it, and words are for the model.
	plan, words string
	// goesOn is whether the model has more to do.
	goesOn bool
}

func (v verdict) told(proposed string) string {
	if v.plan == proposed {
		return v.words
	}
	return v.words + "\nThe user edited the plan. It now reads:\n\n" + v.plan
}

func (p Presenter) decide(ctx context.Context, plan string) (verdict, error) {
	const stay = "Plan mode is still on. "
	choices := []modes.Choice{
		{Key: 'y', Label: "approve", Kind: modes.Accept},
		{Key: 'e', Label: "edit", Kind: modes.Edit},
		{Key: 't', Label: "tell it what to change", Kind: modes.Explain},
		modes.No,
	}
	if p.Permissions.EditsAsk() {
		choices = slices.Insert(choices, 1, modes.Choice{Key: 'a', Label: "approve, and accept edits", Kind: modes.AcceptAlways})
	}
	for {
		answer, err := p.Asker.Ask(ctx, modes.Question{Title: "Carry out this plan?", Mode: modes.Prompt, Preview: plan, Language: "markdown", Choices: choices})
		switch {
		case ctx.Err() != nil:
			return verdict{plan: plan}, ctx.Err()
		case errors.Is(err, modes.ErrNoOneToAsk):
			return verdict{plan, stay + "The plan was shown, but nobody is there to approve it. End your turn.", false}, nil
		case answer.Key == 'y' || answer.Key == 'a':
			return verdict{plan, "The user approved the plan. Plan mode is over: carry it out now.", true}, p.Permissions.LeavePlan(answer.Key == 'a')
		case answer.Key == 'e':
			edit := modes.Question{Title: "Edit the plan", Mode: modes.Prompt, Aside: true, Initial: plan, Multiline: true, Language: "markdown"}
			if edited, err := p.Asker.Ask(ctx, edit); err == nil && strings.TrimSpace(edited.Text) != "" {
				plan = edited.Text
			}
		case answer.Key == 't':
			note, err := p.Asker.Ask(ctx, modes.Question{Title: "What should change in the plan?", Mode: modes.Prompt, Aside: true})
			if text := strings.TrimSpace(note.Text); err == nil && text != "" {
				return verdict{plan, stay + "The user wants another plan, and says: " + text, true}, nil
			}
		default:
			return verdict{plan, stay + "The user refused the plan. End your turn, and wait for them.", false}, nil
		}
	}
}
