package guest

import (
	"context"

	"workbench/app"
	"workbench/modes"
)

// call runs an agent's call. It ends with the guest, as nobody is left to read its result.
func (t *task) call(call app.AgentCall) Done {
	if t.inside && t.calls.Load() == 0 && t.session.Busy(modes.Prompt) {
		return Done{Error: "a program inside the session cannot call it while a model is at work there: use the session's own tools"}
	}
	t.calls.Add(1)
	defer t.calls.Add(-1)
	defer context.AfterFunc(t.over, t.cancel)()
	client, leave := t.join(call.Name(), t.askApproval)
	defer leave()
	result := client.Call(t.ctx, call)
	return Done{OK: !result.Failed, Result: &result, Session: t.session.ID()}
}

// askApproval lets an agent's program ask only for a yes to one call, in words that hold no secret.
func (t *task) askApproval(ctx context.Context, q modes.Question) (modes.Answer, error) {
	if q.Call == nil {
		return modes.Answer{}, modes.ErrNoOneToAsk
	}
	redact := t.session.Secrets.Redactor().Redact
	answer, err := t.ask(ctx, modes.Question{ID: q.ID, Title: redact(q.Title), Detail: redact(q.Detail), Preview: redact(q.Preview)})
	switch {
	case err != nil:
		return modes.Answer{}, err
	case answer.Key == modes.Yes.Key:
		return q.Choose(modes.Accept)
	}
	return q.Choose(modes.Refuse)
}
