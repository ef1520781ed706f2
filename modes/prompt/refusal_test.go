package prompt

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"workbench/cmd/testkit/scripted"
	"workbench/transcript"
)

func TestARefusedReplyLeavesTheHistoryAndTheFallbackTakesOver(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.settings.Model = "anthropic/main"
	r.settings.Fallback = "chat/spare"
	r.server.Script(scripted.Reply{Text: "Half a sentence", Refusal: "It may enable harm."})
	assert.NotContains(t, r.ask(t, "go"), "Half a sentence")
	assert.Contains(t, r.server.Await(2).Body, `"spare"`)
	assert.Contains(t, r.all(transcript.Notice)[0].Text, "refusal: It may enable harm")
}
