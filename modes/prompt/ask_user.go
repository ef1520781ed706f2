package prompt

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"workbench/modes"
	"workbench/modes/prompt/tools"
	"workbench/transcript"
)

const (
	askUserName = "ask_user"
	mostOptions = 20
)

type questionArguments struct {
	Question string   `json:"question"`
	Options  []string `json:"options,omitempty"`
}

func (m *Mode) planQuestion(_ context.Context, args questionArguments) (*tools.Action, error) {
	switch {
	case strings.TrimSpace(args.Question) == "":
		return nil, errors.New("the question is empty")
	case len(args.Options) > mostOptions:
		return nil, fmt.Errorf("there are %d options, and the limit is %d", len(args.Options), mostOptions)
	}
	return &tools.Action{Title: transcript.Headline(args.Question), Run: func(ctx context.Context, grant tools.Grant) error {
		answer, err := m.askUser(ctx, args)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, modes.ErrNoOneToAsk):
			grant.Answer("There is no user to ask. Go on with the safest choice and say what you assumed, or end your turn with the question.", "")
		case err != nil || answer == "":
			grant.Answer("The user gave no answer.", "")
		default:
			grant.Answer("The user answers: "+answer, "")
			grant.Out.Log.Describe(grant.Out.Parent, func(meta *transcript.Meta) { meta.Title += " → " + transcript.Headline(answer) })
		}
		return nil
	}}, nil
}

// askUser returns the option that the user picks, or what they type.
func (m *Mode) askUser(ctx context.Context, args questionArguments) (string, error) {
	// The title is workbench's own, so that the model cannot pass a question off as an approval.
	typed := modes.Question{Title: "The model asks", Detail: transcript.Inert(args.Question), Mode: modes.Prompt, Aside: len(args.Options) > 0}
	picked := typed
	picked.Aside = false
	for _, option := range args.Options {
		picked.Items = append(picked.Items, modes.Item{Label: transcript.Inert(strings.Join(strings.Fields(option), " "))})
	}
	picked.Items = append(picked.Items, modes.Item{Label: "Another answer…"})
	for {
		if len(args.Options) > 0 {
			answer, err := m.opts.Host.Ask(ctx, picked)
			if err != nil {
				return "", err
			}
			if answer.Index >= 0 && answer.Index < len(args.Options) {
				return args.Options[answer.Index], nil
			}
		}
		answer, err := m.opts.Host.Ask(ctx, typed)
		if !typed.Aside || !errors.Is(err, modes.ErrDismissed) {
			return strings.TrimSpace(answer.Text), err
		}
	}
}
