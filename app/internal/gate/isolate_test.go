package gate

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"

	"workbench/modes"
)

// answersCheck says yes to one command, and has no one to ask about "unattended".
type answersCheck string

func (allowed answersCheck) Ask(_ context.Context, q modes.Question) (modes.Answer, error) {
	switch q.Preview {
	case string(allowed):
		return modes.Answer{Key: modes.Yes.Key}, nil
	case "unattended":
		return modes.Answer{}, modes.ErrNoOneToAsk
	}
	return modes.Answer{Key: modes.No.Key}, nil
}

func TestWithoutASandboxACheckRunsOnlyAfterAYes(t *testing.T) {
	p := &pass{Gate: &Gate{Asker: answersCheck("ruff check")}}
	assert.NoError(t, p.askAboutCheck(t.Context(), "ruff check"))
	assert.ErrorContains(t, p.askAboutCheck(t.Context(), "eslint"), "refused")
	assert.ErrorIs(t, p.askAboutCheck(t.Context(), "unattended"), modes.ErrNoOneToAsk)
}
