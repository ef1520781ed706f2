package prompt

import (
	"strings"

	"workbench/modes/prompt/llm"
	"workbench/transcript"
)

// response records one streamed response as blocks.
type response struct {
	llm.Response
	out   transcript.Scope
	stamp transcript.Meta
	// blocks is all that it added; calls are those of them that still wait to be run.
	blocks, calls []transcript.ID

	kind llm.PartKind  // of the part that is streaming
	open transcript.ID // its block, once it has more than blanks
	lead string        // its blanks until then
}

func (r *response) record(e llm.Event) {
	if e.Delta && e.Kind == r.kind && r.open != 0 {
		r.out.Log.Append(r.open, e.Text)
		return
	}
	if e.Retracts {
		r.retract()
		return
	}
	if e.Kind != r.kind {
		r.endPart(transcript.Done)
		r.kind = e.Kind
	}
	switch {
	case e.Delta:
		r.lead += e.Text
		if strings.TrimSpace(e.Text) != "" {
			r.open = r.add(r.lead, r.stamp)
		}
		return
	case e.Kind == llm.Call:
		meta := r.stamp
		meta.Name = e.Name
		meta.CallID = e.CallID
		meta.Replay = e.Replay
		r.calls = append(r.calls, r.add(e.Text, meta))
	case e.Replay != nil && (r.open != 0 || e.Kind == llm.Thinking):
		if r.open == 0 {
			r.open = r.add(r.lead, r.stamp)
		}
		r.out.Log.Describe(r.open, func(m *transcript.Meta) { m.Replay = e.Replay })
	}
	r.endPart(transcript.Done)
}

func (r *response) add(text string, meta transcript.Meta) transcript.ID {
	kind := map[llm.PartKind]transcript.Kind{llm.Text: transcript.Reply, llm.Thinking: transcript.Thinking, llm.Call: transcript.ToolCall}[r.kind]
	id := r.out.Add(transcript.Block{Kind: kind, Text: text, Meta: meta, Outcome: transcript.Outcome{State: transcript.Running}})
	r.blocks = append(r.blocks, id)
	return id
}

// retract takes back the part that is streaming.
func (r *response) retract() {
	if r.open != 0 {
		r.out.Log.Remove(r.open)
		r.blocks = r.blocks[:len(r.blocks)-1]
	}
	r.open = 0
	r.lead = ""
}

func (r *response) endPart(state transcript.State) {
	if r.open != 0 {
		r.out.Log.Finish(r.open, transcript.Outcome{State: state})
	}
	r.open, r.lead = 0, ""
}

// isLost reports whether the model wrote something that its server did not pass on. Servers of open
// models drop a tool call that they cannot parse.
func (r *response) isLost() bool {
	const shortestCall = 10 // tokens
	return r.Stop == llm.Finished && len(r.blocks) == 0 && r.Usage.Output >= shortestCall
}

// refusal is the error for a response that the provider stopped.
func refusal(response llm.Response) *llm.Error {
	why := response.Reason
	if response.Detail != "" {
		why += ": " + strings.TrimRight(transcript.Headline(response.Detail), ".")
	}
	cause := "the provider stopped the reply (" + why + ")"
	return &llm.Error{Fault: llm.Rejected, Cause: cause, Message: cause + ": reword the prompt, or choose another model with /model"}
}

// withdraw hides a broken response from the request that replaces it. The user can still read it.
func (r *response) withdraw() {
	for _, id := range r.blocks {
		r.out.Log.Hide(id, true)
	}
}
