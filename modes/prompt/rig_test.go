package prompt

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"workbench/cmd/testkit/scripted"
	"workbench/modes"
	"workbench/modes/prompt/llm"
	"workbench/modes/prompt/llm/apis"
	"workbench/modes/prompt/tools"
	"workbench/modes/prompt/window"
	"workbench/transcript"
	"workbench/transcript/redact"
	"workbench/transcript/redact/ledger"
)

// rig is the mode with the real adapters, a scripted server, and the least of a session around it.
// A model's id is API/NAME.
type rig struct {
	*Mode
	server   *scripted.Server
	log      *transcript.Log
	settings Settings
	window   int
	secrets  []string
	notes    window.Notes
	// extra are tools beside echo and the mode's own.
	extra []tools.Tool
	// call stands in for the gate, and stopHook is what a Stop hook says the first time.
	call     func(context.Context, tools.Tool, *transcript.Block, *transcript.Log) transcript.Outcome
	stopHook string
	// answers are the keys that answer questions, in order.
	answers   string
	questions []modes.Question
	changed   chan struct{}
}

func newRig(t testing.TB) *rig { return rigOn(scripted.Start(t)) }

func rigOn(server *scripted.Server) *rig {
	r := &rig{
		call: callUngated, server: server, log: transcript.NewLog(), window: 100_000, changed: make(chan struct{}, 1),
		settings: Settings{Model: "chat/main", Think: "m", MaxSteps: 50, MaxOutputLines: 400, CompactAt: 80},
	}
	r.restart()
	return r
}

// restart forgets all that is not in the log.
func (r *rig) restart() {
	r.Mode = New(Options{Host: r, Window: window.New(ledger.New(r.surroundings)), Models: r, Tools: r, Gate: r, Hooks: r, Surroundings: r})
}

func (r *rig) Notes(context.Context, *transcript.Snapshot) window.Notes    { return r.notes }
func (r *rig) Changes(context.Context) transcript.Block                    { return transcript.Block{} }
func (r *rig) Instructions([]string, func(string) bool) []transcript.Block { return nil }

func (r *rig) ID() string                         { return "session" }
func (r *rig) Settings() Settings                 { return r.settings }
func (r *rig) SystemPrompt(builtin string) string { return builtin }
func (r *rig) PromptWaiting() bool                { return false }
func (r *rig) EnsureModel(context.Context) error  { return nil }

func (r *rig) Model(_ context.Context, id string) (llm.Model, error) {
	api, _, _ := strings.Cut(id, "/")
	provider, err := apis.Connect(llm.Endpoint{Name: api, API: api, BaseURL: r.server.URL, Key: "key"})
	return llm.Model{Provider: provider, ID: id, Facts: r.KnownFacts(id)}, err
}

func (r *rig) Table(context.Context) []tools.Tool {
	return slices.Concat(r.OwnTools(), r.extra, []tools.Tool{echoTool()})
}

func (r *rig) Call(ctx context.Context, tool tools.Tool, call *transcript.Block, log *transcript.Log) transcript.Outcome {
	return r.call(ctx, tool, call, log)
}

func (r *rig) ReadsUnasked(_ context.Context, tool tools.Tool, _ string) bool {
	return tool.Category == tools.Read
}

func (r *rig) BeforePrompt(context.Context, transcript.Scope, string) (string, error) { return "", nil }

func (r *rig) BeforeStop(_ context.Context, _ transcript.Scope, again bool) string {
	if again {
		return ""
	}
	return r.stopHook
}

func (r *rig) KnownFacts(id string) llm.Facts {
	_, name, _ := strings.Cut(id, "/")
	return llm.Facts{Name: name, Window: r.window, Thinks: true, NoTools: name == "plain", NoVision: name == "plain"}
}

func (r *rig) Log() *transcript.Log { return r.log }

func (r *rig) Notify() {
	select {
	case r.changed <- struct{}{}:
	default:
	}
}

func (r *rig) Ask(_ context.Context, q modes.Question) (modes.Answer, error) {
	r.questions = append(r.questions, q)
	if len(r.questions) > len(r.answers) {
		return modes.Answer{}, modes.ErrNoOneToAsk
	}
	return modes.Answer{Key: rune(r.answers[len(r.questions)-1])}, nil
}

type words struct {
	Text string `json:"text,omitempty"`
}

func toolThat(name, category string, run func(context.Context, string, tools.Grant) error) tools.Tool {
	return tools.Define(name, tools.Category(category), "A tool.", func(_ context.Context, args words) (*tools.Action, error) {
		return &tools.Action{Run: func(ctx context.Context, grant tools.Grant) error { return run(ctx, args.Text, grant) }}, nil
	})
}

func echoTool() tools.Tool {
	return toolThat("echo", "read", func(_ context.Context, text string, grant tools.Grant) error {
		grant.Answer(strings.ToUpper(text), "")
		return nil
	})
}

func callUngated(ctx context.Context, tool tools.Tool, call *transcript.Block, log *transcript.Log) transcript.Outcome {
	out := transcript.Scope{Log: log, Parent: call.ID}
	action, err := tool.Plan(ctx, []byte(call.Text))
	if err == nil {
		err = action.Run(ctx, tools.Grant{Out: out})
	}
	if err != nil {
		out.Add(transcript.Block{Kind: transcript.Error, Text: err.Error()})
	}
	return transcript.Outcome{State: stateAfter(ctx, err)}
}

func (r *rig) submit(ctx context.Context, input transcript.Block) error {
	input.Kind, input.State = transcript.Prompt, transcript.Running
	id := r.log.Add(input)
	_, err := r.Run(ctx, r.log.Block(id), transcript.Scope{Log: r.log, Parent: id})
	r.log.Finish(id, transcript.Outcome{State: stateAfter(ctx, err)})
	return err
}

func (r *rig) try(text string) error {
	return r.submit(context.Background(), transcript.Block{Text: text})
}

// ask runs a turn that must succeed, and returns its last request.
func (r *rig) ask(t require.TestingT, text string) string {
	require.NoError(t, r.try(text))
	return r.lastRequest()
}

func (r *rig) lastRequest() string { return r.server.Await(len(r.server.Requests())).Body }

// command adds a finished shell exchange, and returns its input and its output.
func (r *rig) command(text, output string) (in, out transcript.ID) {
	in = r.log.Add(transcript.Block{Kind: transcript.Shell, Text: text})
	return in, r.log.Add(transcript.Block{Kind: transcript.Output, Parent: in, Text: output})
}

func (r *rig) all(kind transcript.Kind) []*transcript.Block {
	return slices.DeleteFunc(slices.Clone(r.log.Snapshot().Blocks), func(b *transcript.Block) bool { return b.Kind != kind })
}

// cancelAt returns a context that ends at the first operation that matches.
func (r *rig) cancelAt(match func(transcript.Op) bool) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	unobserve := r.log.Observe(func(op transcript.Op) {
		if match(op) {
			cancel()
		}
	})
	return ctx, func() { unobserve(); cancel() }
}

func calling(name string, args ...string) scripted.Reply {
	var reply scripted.Reply
	for _, arg := range args {
		reply.Calls = append(reply.Calls, scripted.Call{Name: name, Args: arg})
	}
	return reply
}

func isSummaryRequest(request scripted.Request) bool {
	return strings.Contains(request.Body, "You summarise")
}

func returned(err error) bool { return errors.As(err, &modes.Returned{}) }

func plot(t require.TestingT, width, height int) []byte {
	var data bytes.Buffer
	require.NoError(t, png.Encode(&data, image.NewGray(image.Rect(0, 0, width, height))))
	return data.Bytes()
}

func (r *rig) surroundings() (around ledger.Surroundings) {
	for _, value := range r.secrets {
		around.Secrets = append(around.Secrets, redact.Secret{Value: value})
	}
	return around
}

func (r *rig) PresentPlan(context.Context, transcript.Scope) (string, error) { return "", nil }
