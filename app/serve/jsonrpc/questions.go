package jsonrpc

import (
	"errors"

	"workbench/modes"
)

func questionOf(q *modes.Question) object {
	choices, items := []object{}, []string{}
	for _, choice := range q.Choices {
		choices = append(choices, object{"key": string(choice.Key), "label": choice.Label, "kind": choice.Kind})
	}
	for _, item := range q.Items {
		items = append(items, item.Label)
	}
	described := object{
		"id": q.ID, "title": q.Title, "detail": q.Detail, "preview": q.Preview, "risky": q.Risky, "masked": q.Masked,
		"choices": choices, "items": items,
	}
	if q.Call != nil {
		described["tool"], described["arguments"] = q.Call.Tool, q.Call.Arguments
	}
	return described
}

// answer has one field, or none to dismiss the question.
type answer struct {
	// Choice is a choice's key or kind.
	Choice *string
	Item   *int
	Text   *string
}

func (a answer) to(q *modes.Question) (modes.Answer, error) {
	switch {
	case a == answer{}:
		return modes.Answer{}, modes.ErrDismissed
	case a.Choice != nil:
		for _, choice := range q.Choices {
			if *a.Choice == string(choice.Key) || choice.Kind != "" && *a.Choice == string(choice.Kind) {
				return modes.Answer{Key: choice.Key}, nil
			}
		}
	case a.Item != nil && 0 <= *a.Item && *a.Item < len(q.Items):
		return modes.Answer{Index: *a.Item}, nil
	case a.Text != nil && len(q.Choices)+len(q.Items) == 0:
		return modes.Answer{Text: *a.Text}, nil
	}
	return modes.Answer{}, errors.New("the question offers no such answer")
}
