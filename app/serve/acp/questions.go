package acp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"workbench/modes"
)

// mostItems is the longest list that an editor's row of buttons can stand for.
const mostItems = 12

// ask puts choices to the user as a request for permission, and asks for text with a form.
// The protocol forbids a form for a secret.
func (t *thread) ask(ctx context.Context, q modes.Question) (modes.Answer, error) {
	switch {
	case len(q.Items) > mostItems:
	case len(q.Choices)+len(q.Items) > 0:
		return t.askToChoose(ctx, q)
	case t.hasForms && !q.Masked:
		return t.askForText(ctx, q)
	}
	return modes.Answer{}, modes.ErrNoOneToAsk
}

func (t *thread) askToChoose(ctx context.Context, q modes.Question) (answer modes.Answer, err error) {
	var call sdk.ToolCallUpdate
	if q.Call != nil {
		call = t.feed.describe(q.Call.Block)
		defer func() {
			if slices.ContainsFunc(q.Choices, func(c modes.Choice) bool { return c.Key == answer.Key && c.Kind != modes.Refuse }) {
				t.feed.begin(q.Call.Block)
			}
		}()
	} else {
		call = sdk.ToolCallUpdate{ToolCallId: sdk.ToolCallId(fmt.Sprint("question-", q.ID)), Title: sdk.PatchSet(q.Title)}
		t.feed.aside(sdk.StartToolCall(call.ToolCallId, q.Title))
		defer t.feed.aside(sdk.UpdateToolCall(call.ToolCallId, sdk.WithUpdateStatus(sdk.ToolCallStatusCompleted)))
	}
	var shown view
	shown.addCode(q.Detail, "")
	shown.addPreview(q.Preview, q.Language, t.session.Dir())
	call.Content = sdk.PatchSet(shown.content)
	if len(shown.locations) > 0 {
		call.Locations = sdk.PatchSet(shown.locations)
	}

	options, answers := optionsOf(q)
	response, err := t.conn.RequestPermission(ctx, sdk.RequestPermissionRequest{SessionId: t.id, ToolCall: call, Options: options})
	if err != nil {
		return modes.Answer{}, modes.ErrNoOneToAsk
	}
	if selected := response.Outcome.Selected; selected != nil {
		if chosen, offered := answers[selected.OptionId]; offered {
			return chosen, nil
		}
	}
	return modes.Answer{}, modes.ErrDismissed
}

// optionsOf leaves out the choices that lead to typing. There is always a way to refuse.
func optionsOf(q modes.Question) (options []sdk.PermissionOption, answers map[sdk.PermissionOptionId]modes.Answer) {
	answers = map[sdk.PermissionOptionId]modes.Answer{}
	offer := func(id, label string, kind sdk.PermissionOptionKind, answer modes.Answer) {
		options = append(options, sdk.PermissionOption{OptionId: sdk.PermissionOptionId(id), Name: label, Kind: kind})
		answers[sdk.PermissionOptionId(id)] = answer
	}
	for i, item := range q.Items {
		offer("item-"+strconv.Itoa(i), item.Label, sdk.PermissionOptionKindAllowOnce, modes.Answer{Index: i})
	}
	kinds := map[modes.ChoiceKind]sdk.PermissionOptionKind{
		modes.AcceptAlways: sdk.PermissionOptionKindAllowAlways, modes.Refuse: sdk.PermissionOptionKindRejectOnce,
	}
	for _, choice := range q.Choices {
		if choice.Kind != modes.Edit && choice.Kind != modes.Explain {
			offer(string(choice.Key), choice.Label, cmp.Or(kinds[choice.Kind], sdk.PermissionOptionKindAllowOnce), modes.Answer{Key: choice.Key})
		}
	}
	if _, err := q.Choose(modes.Refuse); err != nil {
		options = append(options, sdk.PermissionOption{OptionId: "dismiss", Name: "dismiss", Kind: sdk.PermissionOptionKindRejectOnce})
	}
	return options, answers
}

func (t *thread) askForText(ctx context.Context, q modes.Question) (modes.Answer, error) {
	const field = "answer"
	response, err := t.conn.CreateElicitation(ctx, sdk.CreateElicitationRequest{Form: &sdk.CreateElicitationForm{
		Message: strings.TrimSpace(q.Title + "\n" + q.Detail),
		Session: &sdk.ElicitationSessionScope{SessionId: t.id},
		RequestedSchema: sdk.ElicitationSchema{Type: "object", Properties: map[string]sdk.ElicitationPropertySchema{
			field: {String: &sdk.ElicitationPropertySchemaString{Title: new("Answer"), Default: &q.Initial}},
		}},
	}})
	switch {
	case err != nil:
		return modes.Answer{}, modes.ErrNoOneToAsk
	case response.Accept == nil:
		return modes.Answer{}, modes.ErrDismissed
	}
	if text := response.Accept.Content[field].String; text != nil {
		return modes.Answer{Text: string(*text)}, nil
	}
	return modes.Answer{}, nil
}
