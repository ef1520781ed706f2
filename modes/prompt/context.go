package prompt

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"workbench/modes/prompt/llm"
	"workbench/modes/prompt/window"
)

// Use is what the next request holds, in the model's tokens as well as they are known.
type Use struct {
	window.Size
	Window, Threshold int
	// Measured is set when the counts are scaled to the server's count of the last request.
	Measured bool
	Ledger   Ledger
	// Model is the chosen one, without its Provider.
	Model llm.Model
}

// Use sizes the next request. It asks no server.
func (m *Mode) Use() Use {
	log, spec := m.opts.Host.Log(), m.nextSpec()
	use := Use{Size: m.opts.Window.Measure(log, spec), Window: spec.Model.Facts.Window, Ledger: readLedger(log)}
	scale, measured := use.Ledger.scale(spec.Model.ID)
	scaled := func(tokens int) int { return int(math.Round(float64(tokens) * scale)) }
	use.Tokens, use.Fixed = scaled(use.Tokens), scaled(use.Fixed)
	use.Measured = measured
	use.Model = spec.Model
	use.Threshold = m.windowLimits(spec.Model).threshold
	for i, entry := range use.Entries {
		use.Entries[i].Tokens = scaled(entry.Tokens)
	}
	return use
}

// NextRequest is the JSON body that a prompt would be added to now, laid out for reading and with a
// few words in the place of each image's data.
func (m *Mode) NextRequest(ctx context.Context) (string, error) {
	model, _ := m.model(ctx, m.opts.Host.Settings().Model) // without one, there is still the request itself
	request := m.nextRequest()
	var body any = request
	if encoder, encodes := model.Provider.(llm.Encoder); encodes {
		body = encoder.Body(request)
	}
	readable := []string{`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&"}
	for _, message := range request.Messages {
		for _, part := range message.Parts {
			for _, image := range append([]llm.Part{part}, part.Images...) {
				if len(image.Data) > 0 {
					readable = append(readable, base64.StdEncoding.EncodeToString(image.Data), fmt.Sprintf("[%d bytes]", len(image.Data)))
				}
			}
		}
	}
	text, err := json.MarshalIndent(body, "", "  ")
	return strings.NewReplacer(readable...).Replace(string(text)), err
}

func (m *Mode) nextRequest() llm.Request {
	return m.withSettings(m.opts.Window.Build(m.opts.Host.Log(), m.nextSpec()).Request)
}

// VisibleText is the end of what the model may see of the transcript, as text of about maxTokens.
func (m *Mode) VisibleText(maxTokens int) string {
	spec := window.Spec{Model: llm.Model{Facts: llm.Facts{Window: 4 * maxTokens}}, Dir: m.opts.Dir, MaxLines: m.opts.Host.Settings().MaxOutputLines, Budget: maxTokens}
	return m.opts.Window.Text(m.opts.Host.Log(), spec)
}

func (m *Mode) nextSpec() window.Spec {
	now, cancel := context.WithCancel(context.Background())
	cancel()
	spec := m.spec(m.opts.Host.Log(), m.knownModel())
	spec.System, spec.Tools = m.system(), describe(m.opts.Tools.Table(now), spec.Model)
	return spec
}

// knownModel is the chosen model without its Provider.
func (m *Mode) knownModel() llm.Model {
	id := m.opts.Host.Settings().Model
	return m.corrected(llm.Model{ID: id, Facts: m.opts.Models.KnownFacts(id)})
}
